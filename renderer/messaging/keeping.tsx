import { Archive, ArchiveRestore, Pencil, Pin, PinOff } from 'lucide-react'
import { useState, type FormEvent, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { toProblem, type Problem } from '#shared/errors.ts'
import type { SessionEntry } from '#shared/library.ts'
import { can } from '#shared/origin.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { Button } from '../ui/button.tsx'
import { Dialog } from '../ui/dialog.tsx'
import type { MenuAction } from '../ui/menu.tsx'
import { Refusal } from '../ui/refusal.tsx'
import { TextField } from '../ui/text-field.tsx'
import { attempt, tell } from '../window/notices.ts'
import { closeOverlay, closeWhenDone, showOverlay } from '../window/overlays.ts'
import styles from './keeping.module.css'
import { isAtWork, usePresence } from './presence.tsx'

export type Kept = Pick<SessionEntry, 'id' | 'origin' | 'kind' | 'title' | 'inBackground'>

/** Rename, pin and archive. They are DSH's own, so only its sessions have them, and DSH 0.1.0 does not. */
export function useKeepingActions(session: Kept): MenuAction[] {
  const { t } = useTranslation()
  const { protocol } = useCall('link', []).data ?? {}
  const shelves = useCall('shelves', []).data
  const presence = usePresence(session)
  const { id: sessionId, kind, title = '', inBackground } = session
  if (!shelves || sessionId === undefined || kind === 'subagent' || !can(session, 'message') || protocol === 'dotted')
    return []
  const [isPinned, isArchived] = [shelves.pinned.includes(sessionId), shelves.archived.includes(sessionId)]
  const isBusy = isAtWork(presence) || (presence === 'live' && inBackground > 0)
  const name = title || t('untitled')
  const rename: MenuAction = {
    icon: Pencil,
    label: t('keeping.rename'),
    shortcut: 'F2',
    run: () => showOverlay({ kind: 'rename', sessionId, title }),
  }
  if (isArchived) {
    const restore = (): void => attempt(api.unarchive(sessionId))
    return [rename, { icon: ArchiveRestore, label: t('keeping.restore'), shortcut: 'Shift+E', run: restore }]
  }
  return [
    rename,
    {
      icon: isPinned ? PinOff : Pin,
      label: t(isPinned ? 'keeping.unpin' : 'keeping.pin'),
      shortcut: 'Shift+T',
      run: () => attempt(api.pinSession(sessionId, !isPinned)),
    },
    {
      icon: Archive,
      label: t('keeping.archive'),
      shortcut: 'Shift+E',
      run() {
        if (isBusy) showOverlay({ kind: 'archive', sessionId, title: name })
        else attempt(api.archiveSession(sessionId, false).then(() => tell(t('keeping.archived', { name }))))
      },
    },
  ]
}

interface AskingProps {
  title: string
  action: string
  /** Undefined while there is nothing to do. */
  submit: (() => Promise<void>) | undefined
  children: ReactNode
}

/** It stays open, with what was typed, until DSH has agreed. */
function Asking({ title, action, submit, children }: AskingProps): ReactNode {
  const { t } = useTranslation()
  const [problem, setProblem] = useState<Problem>()
  function onSubmit(event: FormEvent): void {
    event.preventDefault()
    if (submit) closeWhenDone(submit()).catch((error: unknown) => setProblem(toProblem(error)))
  }
  return (
    <Dialog title={title} onClose={closeOverlay}>
      <form className={styles.form} onSubmit={onSubmit}>
        {children}
        {problem && <Refusal problem={problem} />}
        <footer>
          <Button onPress={closeOverlay}>{t('cancel')}</Button>
          <Button primary type="submit" isDisabled={!submit}>
            {action}
          </Button>
        </footer>
      </form>
    </Dialog>
  )
}

export function RenameDialog({ sessionId, title }: { sessionId: string; title: string }): ReactNode {
  const { t } = useTranslation()
  const [text, setText] = useState(title)
  const submit = async (): Promise<void> => (text === title ? undefined : api.renameSession(sessionId, text))
  return (
    <Asking title={t('keeping.renameTitle')} action={t('keeping.save')} submit={text.trim() ? submit : undefined}>
      <TextField
        autoFocus
        label={t('keeping.name')}
        value={text}
        onChange={setText}
        onFocus={({ target }) => target.select()}
      />
    </Asking>
  )
}

export function ArchiveDialog({ sessionId, title: name }: { sessionId: string; title: string }): ReactNode {
  const { t } = useTranslation()
  const submit = (): Promise<void> =>
    api.archiveSession(sessionId, true).then(() => tell(t('keeping.archived', { name })))
  return (
    <Asking title={t('keeping.busyTitle')} action={t('keeping.stopAndArchive')} submit={submit}>
      <p>{t('keeping.busy', { name })}</p>
    </Asking>
  )
}
