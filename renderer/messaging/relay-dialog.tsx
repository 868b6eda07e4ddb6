import { useState, type ReactNode } from 'react'
import { ListBox, ListBoxItem } from 'react-aria-components'
import { useTranslation } from 'react-i18next'
import { DRAFTS } from '#shared/drafts.ts'
import { isAtWork } from '#shared/messaging.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { lastPart } from '../locales/format.ts'
import { Dialog } from '../ui/dialog.tsx'
import { TextField } from '../ui/text-field.tsx'
import { closeOverlay, type Overlay } from '../window/overlays.ts'
import { useSendMode } from './composer.tsx'
import styles from './dialogs.module.css'
import { Effect, MessageBox, ModeChoice } from './message-box.tsx'
import { openWhenSent } from './open-when-sent.ts'
import { SessionOutcome } from './session-outcome.tsx'
import { useDraft } from './use-draft.ts'

/** Passes an answer on to another session, in a frame that names where it came from. */
export function RelayDialog({ fromId, text }: Extract<Overlay, { kind: 'relay' }>): ReactNode {
  const { t } = useTranslation()
  const draft = useDraft(DRAFTS.relay(fromId, text), text)
  const [search, setSearch] = useState('')
  const [chosenKey, setChosenKey] = useState<string>()
  const choices = useCall('recipients', [search]).data?.filter(({ id }) => id !== fromId) ?? []
  const recipient = choices.find(({ key }) => key === chosenKey)
  // A recipient that the filter hides is no longer chosen, and does not come back chosen.
  if (chosenKey !== undefined && !recipient) setChosenKey(undefined)
  const parked = useCall('overview', recipient && [recipient.key]).data?.parked ?? []
  const { presence, refusal } = useCall('target', recipient?.id === undefined ? undefined : [recipient.id]).data ?? {}
  const [mode, setMode] = useSendMode(presence)

  return (
    <Dialog wide title={t('relay.title')} onClose={closeOverlay}>
      <TextField autoFocus type="search" label={t('relay.find')} value={search} onChange={setSearch} />
      <ListBox
        className={`scroll ${styles.recipients}`}
        aria-label={t('relay.to')}
        selectionMode="single"
        selectedKeys={recipient ? [recipient.key] : []}
        onSelectionChange={([key]) => setChosenKey(key as string | undefined)}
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
          action={t('relay.sendTo', { title: recipient.title ?? t('untitled') })}
          hint={presence && <Effect presence={presence} mode={mode} parked={parked} />}
          refusal={refusal}
          draft={draft}
          send={(body, name) =>
            openWhenSent(
              api.send({ sessionId: recipient.id!, text: body, mode, fromId }, name).then(() => recipient.key),
            )
          }
        >
          {isAtWork(presence) && <ModeChoice mode={mode} onChange={setMode} />}
        </MessageBox>
      )}
    </Dialog>
  )
}
