import { useEffect, useRef, type RefObject } from 'react'
import { create } from 'zustand'

/** The key of the session whose message box is to have the keyboard, as soon as it shows. */
const useWanted = create<{ key?: string }>(() => ({}))

export function focusComposer(key: string): void {
  useWanted.setState({ key })
}

/** Gives the ref for a session's message box. */
export function useComposerFocus(key: string): RefObject<HTMLTextAreaElement | null> {
  const box = useRef<HTMLTextAreaElement>(null)
  const isWanted = useWanted((wanted) => wanted.key === key)
  useEffect(() => {
    if (!isWanted) return
    box.current?.focus()
    box.current?.setSelectionRange(box.current.value.length, box.current.value.length)
    useWanted.setState({ key: undefined })
  }, [isWanted])
  return box
}
