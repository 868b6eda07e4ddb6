import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { toProblem } from '#shared/errors.ts'
import type { ModelContext, SizedMessage } from '#shared/explain.ts'
import { useCall } from '../engine/queries.ts'
import { compact, joined } from '../locales/format.ts'
import { Fold } from '../ui/fold.tsx'
import { Part } from '../ui/part.tsx'
import { Refusal } from '../ui/refusal.tsx'
import { useKept } from '../window/kept.ts'
import { useViewing } from '../window/viewing.ts'
import { ContentView } from './content.tsx'
import styles from './model-context.module.css'
import { Shares } from './shares.tsx'

const PAGE = 100

const COLOURS = {
  system: 'neutral',
  tools: 'subagent',
  injected: 'dim',
  summary: 'model-pale',
  user: 'person',
  assistant: 'model',
  tool: 'tool',
} satisfies Record<keyof ModelContext['tokens'], string>

export function estimate(tokens: number): string {
  return `~${compact(tokens)}`
}

export function ContextShares({ tokens }: Pick<ModelContext, 'tokens'>): ReactNode {
  const { t } = useTranslation()
  const shares = (Object.keys(COLOURS) as (keyof typeof COLOURS)[]).map((part) => ({
    label: t(`context.parts.${part}`),
    value: tokens[part],
    colour: `var(--${COLOURS[part]})`,
  }))
  return <Shares shares={shares} format={estimate} />
}

export function useMessageName(): (message: SizedMessage) => { name: string; preview: string } {
  const { t } = useTranslation()
  return ({ role, source, preview }) => ({
    name: (role === 'tool' && source) || t(`context.roles.${role}`),
    preview: joined(role === 'injected' && source, preview),
  })
}

/** What the model was given at a row's step. Without a row, what it sees now. */
export function ModelContextView({ rowId }: { rowId: number | undefined }): ReactNode {
  const { t } = useTranslation()
  const { key } = useViewing()
  const [count, setCount] = useKept(`context messages ${rowId}`, PAGE)
  const { data, error } = useCall('modelContext', [key, rowId, count])
  if (error) return <Refusal problem={toProblem(error)} />
  if (!data) return null

  const { request, model, system, tools, tokens, messages, messageCount } = data
  const total = Object.values(tokens).reduce((sum, size) => sum + size)
  return (
    <>
      <Part
        label={request ? t('context.request', { number: request.number, turn: request.turn ?? '?' }) : t('context.now')}
      >
        <p>
          {joined(
            t('context.estimated', { size: estimate(total) }),
            request?.reportedTokens && t('context.reported', { size: compact(request.reportedTokens) }),
            model,
          )}
        </p>
        <ContextShares tokens={tokens} />
        <p className={styles.note}>{t('context.note')}</p>
      </Part>
      {(system ?? tools.length > 0) && (
        <Part label={t('context.setUp')}>
          <div>
            {system && (
              <Fold name="system prompt" line={<Line name={t('context.parts.system')} tokens={system.tokens} />}>
                <MessageText position={system.position} />
              </Fold>
            )}
            {tools.length > 0 && (
              <Fold
                name="tools"
                line={<Line name={t('context.tools', { count: tools.length })} tokens={tokens.tools} />}
              >
                <ul className={styles.tools}>
                  {tools.map(({ name, description, tokens: size }, index) => (
                    <li key={index}>
                      <Line name={name} preview={description} tokens={size} />
                    </li>
                  ))}
                </ul>
              </Fold>
            )}
          </div>
        </Part>
      )}
      <Part label={t('context.messages', { count: messageCount })}>
        <Messages messages={messages} total={messageCount} onMore={() => setCount(count + PAGE)} />
      </Part>
    </>
  )
}

/** What a compaction did to the model's context. Its summary is the row's own text. */
export function CompactionView({ rowId, children }: { rowId: number; children: ReactNode }): ReactNode {
  const { t } = useTranslation()
  const { key } = useViewing()
  const [count, setCount] = useKept(`replaced messages ${rowId}`, PAGE)
  const { data } = useCall('compaction', [key, rowId, count])
  if (!data) return children
  const { estimated, reported, replaced, replacedCount, replacedTokens } = data
  return (
    <>
      <Part label={t('compaction.size')}>
        <p>{t('compaction.estimated', { before: estimate(estimated.before), after: estimate(estimated.after) })}</p>
        <p className={styles.note}>
          {joined(
            reported.before && t('compaction.reportedBefore', { size: compact(reported.before) }),
            reported.after && t('compaction.reportedAfter', { size: compact(reported.after) }),
          )}
        </p>
      </Part>
      {children}
      <Part label={t('compaction.replaced', { count: replacedCount, size: estimate(replacedTokens) })}>
        <Messages messages={replaced} total={replacedCount} onMore={() => setCount(count + PAGE)} />
      </Part>
    </>
  )
}

function Messages({
  messages,
  total,
  onMore,
}: {
  messages: SizedMessage[]
  total: number
  onMore: () => void
}): ReactNode {
  const { t } = useTranslation()
  const nameOf = useMessageName()
  return (
    <div>
      {total > messages.length && (
        <button className="link" onClick={onMore}>
          {t('context.earlier', { count: total - messages.length })}
        </button>
      )}
      {messages.map((message) => (
        <Fold
          key={message.position}
          name={`message ${message.position}`}
          line={<Line {...nameOf(message)} tokens={message.tokens} />}
        >
          <MessageBody {...message} />
        </Fold>
      ))}
    </div>
  )
}

export function MessageBody({ position, rowId }: Pick<SizedMessage, 'position' | 'rowId'>): ReactNode {
  const { t } = useTranslation()
  const { jump } = useViewing()
  return (
    <>
      <MessageText position={position} />
      {rowId !== undefined && (
        <button className="link" onClick={() => jump(rowId)}>
          {t('inspector.showInLedger')}
        </button>
      )}
    </>
  )
}

function Line({ name, preview, tokens }: { name: string; preview?: string; tokens: number }): ReactNode {
  return (
    <>
      <span className="clip" title={preview}>
        {name} <span className="dim">{preview}</span>
      </span>
      <span className={styles.note} data-numeric>
        {estimate(tokens)}
      </span>
    </>
  )
}

function MessageText({ position }: { position: number }): ReactNode {
  const { data: sections = [] } = useCall('message', [useViewing().key, position])
  return sections.map(({ label, content }, index) => (
    <div key={index} className={label === 'thinking' ? 'dim' : undefined}>
      <ContentView content={content} tellingLine={undefined} />
    </div>
  ))
}
