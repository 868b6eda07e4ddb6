import { CircleAlert, Info, X } from 'lucide-react'
import { useEffect, useRef, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useCall } from '../engine/queries.ts'
import { problemText } from '../locales/words.ts'
import { IconButton } from '../ui/button.tsx'
import { age, dismiss, useNotices, withdraw } from '../window/notices.ts'
import styles from './notice-list.module.css'

const TICK_MS = 1000

/** What failed because herdr or DSH was away is no longer true once it is back. */
function useWithdrawals(): void {
  const herdr = useCall('fleet', []).data?.herdr
  const herdrReason = herdr && 'problem' in herdr ? herdr.problem.reason : undefined
  const dshReason = useCall('link', []).data?.problem?.reason
  useEffect(() => () => withdraw(({ reason }) => reason === herdrReason), [herdrReason])
  useEffect(() => () => withdraw(({ reason }) => reason === dshReason), [dshReason])
}

/** It has a row of its own in the frame, so that it covers nothing. */
export function NoticeList(): ReactNode {
  const { t } = useTranslation()
  const notices = useNotices((state) => state.notices)
  const list = useRef<HTMLDivElement>(null)
  const hasAny = notices.length > 0
  useWithdrawals()
  useEffect(() => {
    if (!hasAny) return undefined
    const timer = setInterval(() => {
      if (!list.current?.matches(':hover, :focus-within')) age(TICK_MS, document.hasFocus())
    }, TICK_MS)
    return () => clearInterval(timer)
  }, [hasAny])
  return (
    <div ref={list} className={styles.list}>
      {notices.map((notice) => {
        const { message, fix } = 'problem' in notice ? problemText(notice.problem) : { message: notice.text, fix: '' }
        return (
          <div key={notice.id} className={styles.notice} role={'problem' in notice ? 'alert' : 'status'}>
            {'problem' in notice ? <CircleAlert data-tone="failed" /> : <Info className="dim" />}
            <div className="selectable">
              <p>{message}</p>
              {'problem' in notice && (
                <p className="dim">
                  {fix} <span className="mono">{notice.problem.code}</span>
                </p>
              )}
            </div>
            <IconButton icon={X} label={t('dismiss')} onPress={() => dismiss(notice.id)} />
          </div>
        )
      })}
    </div>
  )
}
