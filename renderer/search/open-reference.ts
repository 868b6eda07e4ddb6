import { t } from 'i18next'
import type { Reference } from '#shared/share.ts'
import { api } from '../engine/api.ts'
import { openSession, selectRow, useNavigation } from '../window/navigation.ts'
import { tell } from '../window/notices.ts'

/** The session opens at once. A long one may take a while to be read as far as the row. */
export async function openReference(key: string, reference: Reference): Promise<void> {
  openSession(key)
  const rowId = await api.referredRow(key, reference)
  if (useNavigation.getState().place.key !== key) return
  if (rowId === undefined) tell(t('share.rowMissing'))
  else selectRow(rowId)
}
