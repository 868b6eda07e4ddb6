import { RotateCcw } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { api } from '../engine/api.ts'
import { Button } from '../ui/button.tsx'
import { attempt } from '../window/notices.ts'
import { useHasControls } from './use-link.ts'

/** For a session's last turn, once that has failed. */
export function RetryButton({ sessionId, turn }: { sessionId: string; turn: number }): ReactNode {
  const { t } = useTranslation()
  const [isBusy, setBusy] = useState(false)
  function retry(): void {
    setBusy(true)
    attempt(api.retry(sessionId, turn).finally(() => setBusy(false)))
  }
  return (
    useHasControls() && (
      <Button icon={RotateCcw} isPending={isBusy} onPress={retry}>
        {t('failedTurn.retry')}
      </Button>
    )
  )
}
