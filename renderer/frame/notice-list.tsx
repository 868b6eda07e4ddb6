import { CircleAlert, Info, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { problemText } from '../locales/words.ts'
import { IconButton } from '../ui/button.tsx'
import { dismiss, useNotices } from '../window/notices.ts'
import styles from './notice-list.module.css'

export function NoticeList(): ReactNode {
  const { t } = useTranslation()
  const notices = useNotices((state) => state.notices)
  return (
    <div className={styles.list}>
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
