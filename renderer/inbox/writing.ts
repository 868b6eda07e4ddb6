import { useEffect, useState } from 'react'
import { create } from 'zustand'
import { inOrder, type InboxItem } from '#shared/inbox.ts'
import { useCall } from '../engine/queries.ts'
import { useDraft } from '../messaging/use-draft.ts'

/** An item can leave at any moment. While a reply to it is being written it stays, or the next keys would be lost. */

const useWrittenTo = create<Record<string, InboxItem>>(() => ({}))

/** For an item's open box, from its first character until that is sent. */
export function useStayWhileWriting(item: InboxItem, draftName: string): void {
  const { text, isSending } = useDraft(draftName)
  const [hasBegun, setBegun] = useState(false)
  const isWriting = text !== '' || (hasBegun && !isSending)
  if (hasBegun !== (isWriting && !isSending)) setBegun(!hasBegun)
  useEffect(() => {
    if (!isWriting) return undefined
    useWrittenTo.setState({ [item.id]: item })
    return () => {
      const { [item.id]: _, ...others } = useWrittenTo.getState()
      useWrittenTo.setState(others, true)
    }
  }, [isWriting, item])
}

export function useWithStaying(items: InboxItem[]): InboxItem[] {
  const staying = Object.values(useWrittenTo()).filter(({ id }) => items.every((item) => item.id !== id))
  return inOrder([...items, ...staying])
}

/** Whether it is there only for its box. What it said may no longer be true. */
export function useHasLeft({ id }: InboxItem): boolean {
  return useCall('inbox', []).data?.items.every((item) => item.id !== id) ?? false
}
