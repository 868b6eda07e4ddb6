import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useCall } from '../engine/queries.ts'
import { problemLine } from '../locales/words.ts'
import { LinkStatus } from '../messaging/link-status.tsx'
import { Button } from '../ui/button.tsx'
import { TextField } from '../ui/text-field.tsx'
import { save, type, useDrafts } from './drafts.ts'
import styles from './folder-list.module.css'

/** Once it is saved, only the origin is shown again. The token stays in the engine. */
export function AddressField({ origin }: { origin: string }): ReactNode {
  const { t } = useTranslation()
  const { typed, refusal } = useDrafts((drafts) => drafts.dshUrl) ?? {}
  const { data: link } = useCall('link', [])
  return (
    <div className={styles.folders}>
      <form
        onSubmit={(event) => {
          event.preventDefault()
          void save('dshUrl', typed ?? origin, typed)
        }}
      >
        <TextField
          label={t('settings.dshUrl.label')}
          placeholder={link?.origin}
          value={typed ?? origin}
          onChange={(text) => type('dshUrl', text)}
          aria-invalid={refusal !== undefined}
        />
        <Button type="submit">{t('settings.connect')}</Button>
      </form>
      <p className="selectable">
        <LinkStatus />
        <span className="dim"> · </span>
        {link?.problem ? problemLine(link.problem) : <span className="mono dim">{link?.origin}</span>}
      </p>
      {link?.source === 'environment' && (
        <p className="dim">{t('settings.fromEnvironment', { origin: link.origin })}</p>
      )}
    </div>
  )
}
