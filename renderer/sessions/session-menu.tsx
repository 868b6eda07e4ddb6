import { FolderSearch, Share } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { SessionEntry } from '#shared/library.ts'
import { can } from '#shared/origin.ts'
import { api } from '../engine/api.ts'
import { useKeepingActions } from '../messaging/keeping.tsx'
import { ContextMenu } from '../ui/menu.tsx'
import { share } from '../window/commands.ts'
import { attempt } from '../window/notices.ts'

export function SessionMenu({
  entry,
  at,
  onClose,
}: {
  entry: SessionEntry
  at: DOMRect
  onClose: () => void
}): ReactNode {
  const { t } = useTranslation()
  const { key, title = t('untitled') } = entry
  const actions = useKeepingActions(entry)
  if (!entry.problem)
    actions.push({ icon: Share, label: t('commands.share-session'), run: () => share('session', key) })
  if (can(entry, 'reveal'))
    actions.push({ icon: FolderSearch, label: t('session.reveal'), run: () => attempt(api.reveal(key)) })
  return actions.length > 0 && <ContextMenu label={title} at={at} actions={actions} onClose={onClose} />
}
