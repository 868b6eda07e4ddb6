import { useState, type ReactNode } from 'react'
import { ListBox, ListBoxItem } from 'react-aria-components'
import { useTranslation } from 'react-i18next'
import type { SessionEntry } from '#shared/library.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { openSession } from '../frame/navigation.ts'
import { closeOverlay, type Overlay } from '../frame/overlays.ts'
import { SessionOutcome } from '../sessions/outcome.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { lastPart } from '../ui/format.ts'
import { TextField } from '../ui/text-field.tsx'
import { useSendMode } from './composer.tsx'
import styles from './dialogs.module.css'
import { Effect, MessageBox, ModeChoice } from './message-box.tsx'
import { useDraft } from './use-draft.ts'

/** Passes an answer on to another session, in a frame that names where it came from. */
export function RelayDialog({ fromId, text }: Extract<Overlay, { kind: 'relay' }>): ReactNode {
  const { t } = useTranslation()
  const draft = useDraft(undefined, text)
  const [mode, setMode] = useSendMode()
  const [search, setSearch] = useState('')
  const [recipient, setRecipient] = useState<SessionEntry>()
  const choices = useCall('recipients', [search]).data?.filter(({ id }) => id !== fromId) ?? []
  const presence = useCall('target', recipient?.id === undefined ? undefined : [recipient.id]).data?.presence

  async function send(body: string): Promise<void> {
    await api.send({ sessionId: recipient!.id!, text: body, mode, fromId })
    closeOverlay()
    openSession(recipient!.key)
  }

  return (
    <Dialog wide title={t('relay.title')} onClose={closeOverlay}>
      <TextField autoFocus type="search" label={t('relay.find')} value={search} onChange={setSearch} />
      <ListBox
        className={`scroll ${styles.recipients}`}
        aria-label={t('relay.to')}
        selectionMode="single"
        selectedKeys={recipient ? [recipient.key] : []}
        onSelectionChange={([key]) => setRecipient(choices.find((entry) => entry.key === key))}
        renderEmptyState={() => <p className="dim">{t('list.noMatch')}</p>}
      >
        {choices.map((entry) => (
          <ListBoxItem key={entry.key} id={entry.key} textValue={entry.title ?? t('untitled')}>
            <span className="clip">
              {entry.title ?? t('untitled')} <span className="dim">{lastPart(entry.project ?? '')}</span>
            </span>
            <SessionOutcome entry={entry} quiet />
          </ListBoxItem>
        ))}
      </ListBox>
      {recipient && (
        <MessageBox
          inDialog
          label={t('relay.text')}
          action={t('composer.send')}
          hint={presence && <Effect presence={presence} mode={mode} />}
          draft={draft}
          send={send}
        >
          <ModeChoice mode={mode} onChange={setMode} />
        </MessageBox>
      )}
    </Dialog>
  )
}
