import { Fragment, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { Todo } from '#shared/conversation.ts'
import { patternOf } from '#shared/search.ts'
import type { Content } from '#shared/session.ts'
import { useCall } from '../engine/queries.ts'
import box from '../text/code.module.css'
import { Code } from '../text/code.tsx'
import { Diff } from '../text/diff.tsx'
import { LongText } from '../text/lines.tsx'
import { Markdown } from '../text/markdown.tsx'
import { Todos } from '../text/todos.tsx'
import { useViewing } from '../window/viewing.ts'
import styles from './content.module.css'

/** What Copy copies. */
export function plainText(content: Content): string | undefined {
  if (content.kind === 'diff')
    return content.lines.map(({ sign, text }) => (sign === 'gap' ? '@@' : sign + text)).join('\n')
  return 'text' in content ? content.text : undefined
}

export function ContentView({
  content,
  tellingLine,
}: {
  content: Content
  tellingLine: string | undefined
}): ReactNode {
  const { t } = useTranslation()
  return (
    <>
      <Body content={content} tellingLine={tellingLine} />
      {'omittedChars' in content && content.omittedChars > 0 && (
        <p data-tone="unsure">{t('inspector.omittedChars', { count: content.omittedChars })}</p>
      )}
      {'omittedLines' in content && content.omittedLines > 0 && (
        <p data-tone="unsure">{t('inspector.omittedLines', { count: content.omittedLines })}</p>
      )}
    </>
  )
}

function Body({ content, tellingLine }: { content: Content; tellingLine: string | undefined }): ReactNode {
  switch (content.kind) {
    case 'terminal':
      return <Terminal text={content.text.trimEnd()} tellingLine={tellingLine} />
    case 'markdown':
      return <Markdown text={content.text} />
    case 'text':
      return (
        <p className={`selectable ${styles.text}`} data-logged>
          <LongText text={content.text} />
        </p>
      )
    case 'code':
      return <Code text={content.text} language={content.language} firstLine={content.firstLine} />
    case 'fields':
      return <Fields fields={content.fields} />
    case 'diff':
      return <Diff path={content.path} lines={content.lines} />
    case 'image':
      return <Picture attachmentId={content.attachmentId} name={content.name} />
    case 'todos':
      return <WrittenTodos todos={content.todos} />
  }
}

/** The telling line was shortened and had its spaces joined, so it is looked for by its words. */
function findLine(text: string, tellingLine: string | undefined): [number, number] | undefined {
  const words = tellingLine?.replace(/…$/, '').split(' ').filter(Boolean)
  if (!words?.length) return undefined
  const find = (some: string[]): number => text.search(patternOf([some.join(' ')]))
  // It may be put together from several lines, and then its opening words find the first.
  const start = find(words) < 0 ? find(words.slice(0, 2)) : find(words)
  const end = text.indexOf('\n', start)
  return start < 0 ? undefined : [start, end < 0 ? text.length : end]
}

function Terminal({ text, tellingLine }: { text: string; tellingLine: string | undefined }): ReactNode {
  const [start, end] = findLine(text, tellingLine) ?? [text.length, text.length]
  return (
    <pre className={`mono scroll selectable ${box.box} ${styles.terminal}`} tabIndex={0} data-logged>
      <LongText text={text.slice(0, start)} />
      {end > start && (
        <strong ref={scrollPastPreamble} className={styles.telling}>
          <LongText text={text.slice(start, end)} />
        </strong>
      )}
      <LongText text={text.slice(end)} />
    </pre>
  )
}

function scrollPastPreamble(line: HTMLElement | null): void {
  const terminal = line?.parentElement
  if (terminal && line.offsetTop > terminal.clientHeight / 2)
    terminal.scrollTop = line.offsetTop - terminal.clientHeight / 4
}

function Fields({ fields }: { fields: [string, string][] }): ReactNode {
  return (
    <dl className={`mono selectable ${box.box} ${styles.fields}`} data-logged>
      {fields.map(([name, value]) => (
        <Fragment key={name}>
          <dt className="dim">{name}</dt>
          <dd>
            <LongText text={value} />
          </dd>
        </Fragment>
      ))}
    </dl>
  )
}

function Picture({ attachmentId, name }: { attachmentId: string; name: string | undefined }): ReactNode {
  const { t } = useTranslation()
  const { data: url, isPending } = useCall('image', [useViewing().key, attachmentId])
  if (url) return <img className={styles.image} src={url} alt={name ?? t('inspector.image')} />
  return !isPending && <p className="dim">{t('inspector.noImage')}</p>
}

function WrittenTodos({ todos }: { todos: Todo[] }): ReactNode {
  const { atWork, rowId = -1 } = useViewing()
  return <Todos todos={todos} isAtWork={atWork !== undefined && rowId >= atWork.fromRow} />
}
