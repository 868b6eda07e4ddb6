import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { costText, decimalsFor, isPriced, PRICES_DATE } from '#shared/cost.ts'
import { toProblem } from '#shared/errors.ts'
import type { Carried } from '#shared/explain.ts'
import { useCall } from '../engine/queries.ts'
import { compact, joined, percent } from '../locales/format.ts'
import { CostText } from '../ui/cost.tsx'
import { Fold } from '../ui/fold.tsx'
import { Part } from '../ui/part.tsx'
import { Refusal } from '../ui/refusal.tsx'
import { useKept } from '../window/kept.ts'
import { useViewing } from '../window/viewing.ts'
import styles from './carried.module.css'
import { ContextShares, estimate, MessageBody, useMessageName } from './model-context.tsx'

const PAGE = 20

/** What a session cost, and where its log has what the model was given, what that was paid for. */
export function CostView({ hasContext }: { hasContext: boolean }): ReactNode {
  const { t } = useTranslation()
  const { data: paid } = useCall('sessionCost', [useViewing().key])
  const parts = paid && isPriced(paid.subagents) ? (['own', 'subagents', 'total'] as const) : (['total'] as const)
  const decimals = decimalsFor(parts.map((part) => paid?.[part]))
  return (
    <>
      {paid && (
        <Part label={t('usage.cost')}>
          <dl className={styles.totals}>
            {parts.map((part) => (
              <div key={part}>
                <dt>{t(`usage.costOf.${part}`)}</dt>
                <dd data-numeric>{costText(paid[part], decimals) || '–'}</dd>
              </div>
            ))}
          </dl>
          {paid.total.unpricedRequests > 0 && (
            <p data-tone="unsure">{t('usage.unpriced', { count: paid.total.unpricedRequests })}</p>
          )}
          <p className={styles.note}>{t('usage.estimate', { date: PRICES_DATE })}</p>
        </Part>
      )}
      {hasContext && <CarriedContext />}
    </>
  )
}

function CarriedContext(): ReactNode {
  const { t } = useTranslation()
  const nameOf = useMessageName()
  const [count, setCount] = useKept('carried items', PAGE)
  const { data, error } = useCall('carried', [useViewing().key, count])
  if (error) return <Refusal problem={toProblem(error)} />
  if (!data || data.itemCount === 0) return null

  const { requests, reportedTokens, cost, byPart, items, itemCount, tools } = data
  const decimals = decimalsFor(items.map((item) => item.cost))
  return (
    <>
      <Part label={t('usage.carried.title')}>
        <p>
          {joined(
            t('usage.carried.requests', { count: requests }),
            reportedTokens && t('usage.carried.reported', { size: compact(reportedTokens) }),
            costText(cost),
          )}
        </p>
        <ContextShares tokens={byPart} />
        <p className={styles.note}>{t('usage.carried.note')}</p>
      </Part>
      {tools.length > 0 && <Tools {...data} />}
      <Part label={t('usage.carried.largest')}>
        <div>
          {items.map((item) => {
            const { name, preview } =
              item.role === 'tools' || item.role === 'system'
                ? { name: t(`context.parts.${item.role}`), preview: '' }
                : nameOf({ ...item, role: item.role })
            const line = (
              <>
                <span className="clip" title={preview}>
                  {name} <span className="dim">{preview}</span>
                </span>
                <span className={styles.figures} data-numeric>
                  <span className="dim" title={t('counts.tokens', { value: estimate(item.carried) })}>
                    {t('usage.carried.times', { size: estimate(item.tokens), count: item.requests })}
                  </span>
                  <CostText cost={item.cost} decimals={decimals} />
                </span>
              </>
            )
            const id = `carried ${item.role} ${item.position}`
            return (
              <Fold key={id} name={id} line={line}>
                {item.role === 'tools' ? <ToolList tools={tools} /> : <MessageBody {...item} />}
              </Fold>
            )
          })}
          {itemCount > items.length && (
            <button className="link" onClick={() => setCount(count + 5 * PAGE)}>
              {t('usage.carried.more', { count: itemCount - items.length })}
            </button>
          )}
        </div>
      </Part>
    </>
  )
}

function Tools({ tools, unusedCost }: Carried): ReactNode {
  const { t } = useTranslation()
  const now = useCall('modelContext', [useViewing().key, undefined, 1]).data?.tokens
  const unused = tools.filter(({ calls }) => calls === 0)
  const line = (
    <>
      <span className="clip">{t('usage.carried.unused', { count: unused.length })}</span>
      <span className={styles.figures} data-numeric>
        <span className="dim">{estimate(unused.reduce((sum, { carried }) => sum + carried, 0))}</span>
        <CostText cost={unusedCost} />
      </span>
    </>
  )
  return (
    <Part label={t('usage.carried.tools')}>
      <p>
        {t('usage.carried.used', { used: tools.length - unused.length, count: tools.length })}{' '}
        {now &&
          now.tools > 0 &&
          t('usage.carried.now', {
            share: percent(
              now.tools,
              Object.values(now).reduce((sum, size) => sum + size),
            ),
          })}
      </p>
      {unused.length > 0 && (
        <Fold name="unused tools" line={line}>
          <ToolList tools={unused} />
        </Fold>
      )}
    </Part>
  )
}

function ToolList({ tools }: Pick<Carried, 'tools'>): ReactNode {
  const { t } = useTranslation()
  return (
    <dl className={styles.totals}>
      {tools.map(({ name, calls, carried }) => (
        <div key={name}>
          <dt className="clip">
            {name} <span className="dim">{calls > 0 && t('counts.calls', { count: calls })}</span>
          </dt>
          <dd className={styles.note} data-numeric>
            {estimate(carried)}
          </dd>
        </div>
      ))}
    </dl>
  )
}
