import { Folder, House, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { Button, IconButton } from '../ui/button.tsx'
import { TextField } from '../ui/text-field.tsx'
import { attempt } from '../window/notices.ts'
import { saveFolder, type, useDrafts } from './drafts.ts'
import styles from './folder-list.module.css'

export function FolderList({ folders }: { folders: string[] }): ReactNode {
  const { t } = useTranslation()
  const { typed, refusal } = useDrafts((drafts) => drafts.folders) ?? {}
  const { homes = [], offers = [], skipped = [] } = useCall('status', []).data ?? {}

  async function add(path: string | undefined): Promise<void> {
    // Windows puts quotes around a path that is copied from Explorer.
    const folder = path?.trim().replace(/^"(.*)"$/, '$1')
    if (folder) await saveFolder(folder, true, path)
  }

  return (
    <div className={styles.folders}>
      <ul>
        {homes.map((home) => (
          <li key={home}>
            <House className="dim" />
            <span className="mono clip selectable">{home}</span>
            <span className="dim">{t('settings.home')}</span>
          </li>
        ))}
        {folders.map((folder) => (
          <li key={folder}>
            <Folder className="dim" />
            <span className="mono clip selectable">{folder}</span>
            <IconButton
              icon={X}
              label={t('settings.removeFolder', { folder })}
              onPress={() => void saveFolder(folder, false)}
            />
            {skipped
              .filter((other) => other.folder === folder)
              .map(({ files, detail }) => (
                <p key={folder} className="dim clip selectable" title={detail}>
                  {t('settings.skipped', { count: files, detail })}
                </p>
              ))}
          </li>
        ))}
        {offers.map(({ agent, folder }) => (
          <li key={folder}>
            <Folder className="dim" />
            <span className="mono dim clip selectable">{folder}</span>
            <Button onPress={() => void saveFolder(folder, true)}>{t('list.offer.accept', { agent })}</Button>
          </li>
        ))}
      </ul>
      <form
        onSubmit={(event) => {
          event.preventDefault()
          void add(typed)
        }}
      >
        <TextField
          label={t('settings.folderPath')}
          value={typed ?? ''}
          onChange={(text) => type('folders', text)}
          aria-invalid={refusal !== undefined}
        />
        <Button type="submit">{t('settings.add')}</Button>
        <Button onPress={() => attempt(api.pickFolder().then(add))}>{t('settings.browse')}</Button>
      </form>
    </div>
  )
}
