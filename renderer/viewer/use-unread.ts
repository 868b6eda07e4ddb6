import { useEffect, useState } from 'react'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { attempt } from '../window/notices.ts'

/** Marks a session as read while it shows. Returns the row of the turn that was its first unread one as it opened. */
export function useUnread(key: string): number | undefined {
  const { data: unread } = useCall('unread', [key])
  // A turn that ends while the user watches must not move the view.
  const [atFirst, setAtFirst] = useState<{ rowId: number | undefined }>()
  if (!atFirst && unread !== undefined) setAtFirst({ rowId: unread?.rowId })

  const mark = atFirst && unread?.mark
  useEffect(() => {
    // A window in the background has shown nobody anything.
    const see = (): void => {
      if (mark && document.hasFocus()) attempt(api.markRead([mark], false))
    }
    see()
    window.addEventListener('focus', see)
    return () => window.removeEventListener('focus', see)
  }, [mark])
  return atFirst?.rowId
}
