import { Forward, MessagesSquare } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { Detail } from '#shared/session.ts'
import { Button } from '../ui/button.tsx'
import { showOverlay } from '../window/overlays.ts'
import styles from './row-actions.module.css'

/** What can be done from a message or a turn: pass an answer on, or start a side thread at the end of its turn. */
export function RowActions({
  detail: { row, sections, turnEndSeq: endSeq },
  sessionId,
}: {
  detail: Detail
  sessionId: string
}): ReactNode {
  const { t } = useTranslation()
  const content = row.kind === 'answer' ? sections[0]?.content : undefined
  if (row.kind !== 'turn' && row.kind !== 'prompt' && row.kind !== 'answer') return null
  return (
    <div className={styles.actions}>
      {content?.kind === 'markdown' && (
        <Button icon={Forward} onPress={() => showOverlay({ kind: 'relay', fromId: sessionId, text: content.text })}>
          {t('relay.title')}
        </Button>
      )}
      {endSeq !== undefined && row.turn !== undefined && (
        <Button icon={MessagesSquare} onPress={() => showOverlay({ kind: 'aside', sessionId, turn: row.turn })}>
          {t('aside.fromTurn', { turn: row.turn })}
        </Button>
      )}
    </div>
  )
}
