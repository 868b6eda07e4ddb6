import { Share } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { FailureFilter, FailureGroup } from '#shared/library.ts'
import { useCall } from '../engine/queries.ts'
import { dateAndTime, joined, when } from '../locales/format.ts'
import { outcomeText, outcomeTone } from '../locales/words.ts'
import { IconButton } from '../ui/button.tsx'
import { VirtualList } from '../ui/virtual-list.tsx'
import { openSession } from '../window/navigation.ts'
import { showOverlay } from '../window/overlays.ts'
import { MemberLines } from './cells.tsx'
import styles from './occurrences.module.css'

/** Where one cause happened, the latest first. */
export function Occurrences({ filter, group }: { filter: FailureFilter; group: FailureGroup }): ReactNode {
  const { t } = useTranslation()
  const { tool, kind, cause, count, sessions } = group
  const { items = [], total = 0 } = useCall('occurrences', [filter, { tool, kind, cause }]).data ?? {}
  return (
    <aside className={styles.pane} aria-label={t('failures.occurrences')}>
      <header>
        <h2>
          {tool} <span data-tone={outcomeTone(kind)}>{outcomeText(kind)}</span>
        </h2>
        <IconButton
          icon={Share}
          label={t('share.group')}
          onPress={() =>
            showOverlay({ kind: 'share', subject: { what: 'cause', filter, cause: { tool, kind, cause } } })
          }
        />
        <p className="mono selectable">{cause}</p>
        <p className="dim">
          {joined(
            t('inspector.seen', {
              times: t('counts.times', { count }),
              sessions: t('counts.sessions', { count: sessions }),
            }),
            total > items.length && t('failures.shown', { shown: items.length, total }),
          )}
        </p>
      </header>
      <VirtualList
        name={`occurrences ${tool} ${kind} ${cause}`}
        label={t('failures.occurrences')}
        role="grid"
        window={{ start: 0, total: items.length, items }}
        rowHeight={items.some(({ subject, tellingLine }) => subject && tellingLine) ? 90 : 72}
        idOf={({ key, rowId }) => `${key} ${rowId}`}
        rowProps={() => ({})}
        onOpen={({ key, rowId }) => openSession(key, rowId)}
        render={({ title, turn, time, subject, tellingLine, detail, passedLater, afterTestEdit }) => (
          <div role="gridcell" className={styles.occurrence}>
            <span className="clip">{title ?? t('untitled')}</span>
            <time className="dim" title={dateAndTime(time)}>
              {when(time)}
            </time>
            <MemberLines subject={subject} tellingLine={tellingLine} />
            <span className="dim clip">
              {joined(turn !== undefined && t('ledger.turn', { turn }), outcomeText(kind, detail))}
              {(passedLater || afterTestEdit) && ' · '}
              {afterTestEdit && <span data-tone="unsure">{t('concerns.afterTestEdit')}</span>}
              {passedLater && <span data-tone="ok">{t('ledger.passedLater')}</span>}
            </span>
          </div>
        )}
      />
    </aside>
  )
}
