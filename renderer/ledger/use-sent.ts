import { useState } from 'react'
import { useCall } from '../engine/queries.ts'

/** The id of the latest message that the user has sent to a session since this view of it was opened. */
export function useSent(sessionId: string | undefined): string | undefined {
  const [openedAt] = useState(Date.now)
  const receipts = useCall('receipts', sessionId === undefined ? undefined : [sessionId]).data
  return receipts?.findLast(({ fromId, sentAt }) => fromId === undefined && sentAt >= openedAt)?.id
}
