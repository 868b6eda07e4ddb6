import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { create } from 'zustand'
import { persist } from 'zustand/middleware'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { Button, IconButton } from '../ui/button.tsx'
import { attempt } from '../window/notices.ts'
import styles from './folder-offers.module.css'

const useDeclined = create<{ folders: string[] }>()(persist(() => ({ folders: [] as string[] }), { name: 'offers' }))

function decline(folder: string): void {
  useDeclined.setState(({ folders }) => ({ folders: [...folders, folder] }))
}

async function accept(folder: string): Promise<void> {
  await api.watchFolder(folder, true)
  // Whoever takes the folder out again does not want to be asked anew.
  decline(folder)
}

/** Other agents' own folders, which are read only once the user says so. One that is declined stays on offer in Settings. */
export function FolderOffers(): ReactNode {
  const { t } = useTranslation()
  const offers = useCall('status', []).data?.offers ?? []
  const declined = useDeclined(({ folders }) => folders)
  const open = offers.filter(({ folder }) => !declined.includes(folder))
  if (open.length === 0) return null
  return (
    <div className={styles.offers}>
      {open.map(({ agent, folder }) => (
        <section key={folder} aria-label={t('list.offer.title', { agent })} title={folder}>
          <Button onPress={() => attempt(accept(folder))}>{t('list.offer.accept', { agent })}</Button>
          <IconButton icon={X} label={t('list.offer.decline')} onPress={() => decline(folder)} />
        </section>
      ))}
    </div>
  )
}
