import { memo, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import ReactMarkdown, { type Components } from 'react-markdown'
import remarkGfm from 'remark-gfm'
import { isWebLink } from '#shared/text.ts'
import { api } from '../engine/api.ts'
import { attempt } from '../frame/notices.ts'
import { Boundary } from '../ui/boundary.tsx'
import { Code } from './code.tsx'
import styles from './markdown.module.css'

/** Parsing runs on the window's own thread, and hostile Markdown costs time by the square of its length. */
const PARSED_CHARS = 20_000
const PLUGINS = [remarkGfm]

/** A link is never an `href`, so nothing but a click can follow it. Any other scheme is shown for what it is. */
function Link({ href = '', children }: { href?: string; children?: ReactNode }): ReactNode {
  if (!isWebLink(href)) {
    return (
      <>
        {children} <span className="dim">({href})</span>
      </>
    )
  }
  return (
    <button role="link" className="link selectable" title={href} onClick={() => attempt(api.openLink(href))}>
      {children}
    </button>
  )
}

function ImageText({ src, alt }: { src?: string; alt?: string }): ReactNode {
  const { t } = useTranslation()
  return (
    <span className="dim">
      [{t('inspector.remoteImage')}: {alt} {src}]
    </span>
  )
}

const COMPONENTS: Components = {
  a: Link,
  img: ImageText,
  pre({ node }) {
    const code = node?.children[0]
    if (code?.type !== 'element') return null
    const language = /language-(\S+)/.exec(String(code.properties.className))?.[1] ?? ''
    const text = code.children.map((child) => (child.type === 'text' ? child.value : '')).join('')
    return <Code text={text.trimEnd()} language={language} />
  },
}

/** A log's prose. HTML in it stays text, and nothing in it is ever loaded. */
export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  const plain = <p className={styles.plain}>{text}</p>
  return (
    <div className={`selectable ${styles.markdown}`}>
      {text.length > PARSED_CHARS ? (
        plain
      ) : (
        <Boundary fallback={plain}>
          <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS} urlTransform={(url) => url}>
            {text}
          </ReactMarkdown>
        </Boundary>
      )}
    </div>
  )
})
