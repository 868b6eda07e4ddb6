import { Copy } from 'lucide-react'
import { createElement, memo, useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { parseMarkdown, type MarkdownNode } from '#shared/markdown-tree.ts'
import { isWebLink } from '#shared/text.ts'
import { api } from '../engine/api.ts'
import { Boundary } from '../ui/boundary.tsx'
import { attempt, tell } from '../window/notices.ts'
import { Code } from './code.tsx'
import { LongText } from './lines.tsx'
import styles from './markdown.module.css'

/** A link is never an `href`, so nothing but a click can follow it. Any other scheme is shown for what it is. */
function Link({ href, children }: { href: string; children: ReactNode }): ReactNode {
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

function ImageText({ src, alt }: { src: string; alt: string }): ReactNode {
  const { t } = useTranslation()
  return (
    <span className="dim">
      [{t('inspector.remoteImage')}: {alt} {src}]
    </span>
  )
}

function draw(node: MarkdownNode, key: number): ReactNode {
  if (typeof node === 'string') return <LongText key={key} text={node} />
  if (node.kind === 'code') return <Code key={key} text={node.text} language={node.language} />
  if (node.kind === 'image') return <ImageText key={key} src={node.src} alt={node.alt} />
  const children = node.children.length > 0 ? node.children.map(draw) : undefined
  if (node.kind === 'link') {
    return (
      <Link key={key} href={node.href}>
        {children}
      </Link>
    )
  }
  return createElement(node.tag, { key, start: node.start, style: node.align && { textAlign: node.align } }, children)
}

function Plain({ text }: { text: string }): ReactNode {
  return (
    <div className={styles.plain}>
      <LongText text={text} />
    </div>
  )
}

const Block = memo(function Block({ node }: { node: MarkdownNode }): ReactNode {
  const { t } = useTranslation()
  if (typeof node === 'string' || node.kind !== 'code') return draw(node, 0)
  return (
    <div className={styles.code}>
      {draw(node, 0)}
      <button
        aria-label={t('conversation.copyCode')}
        title={t('conversation.copyCode')}
        onClick={() => attempt(api.copy(node.text).then(() => tell(t('copied'))))}
      >
        <Copy />
      </button>
    </div>
  )
})

/** While a text grows, only its last blocks are parsed and drawn again. */
function Blocks({ text }: { text: string }): ReactNode {
  const [parsed, setParsed] = useState(() => parseMarkdown(text))
  if (parsed.text !== text) setParsed(parseMarkdown(text, parsed))
  return parsed.nodes?.map((node, index) => <Block key={index} node={node} />) ?? <Plain text={text} />
}

/** A log's prose. HTML in it stays text, nothing in it is ever loaded, and past a bound all of it is shown plain. */
export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  return (
    <div className={`selectable ${styles.markdown}`} data-logged>
      <Boundary fallback={<Plain text={text} />}>
        <Blocks text={text} />
      </Boundary>
    </div>
  )
})
