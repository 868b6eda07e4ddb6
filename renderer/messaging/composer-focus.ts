import { useEffect, useRef, type RefObject } from 'react'
import { create } from 'zustand'

/** By their sessions' keys: the message boxes on screen, and the one that is to have the keyboard as soon as it shows. */
const useBoxes = create<{ shown: string[]; wanted?: string }>(() => ({ shown: [] }))

export function focusComposer(key: string): void {
  useBoxes.setState({ wanted: key })
}

export function composerShows(key: string): Promise<void> {
  return new Promise((resolve) => {
    const stop = useBoxes.subscribe(look)
    function look(): void {
      if (!useBoxes.getState().shown.includes(key)) return
      stop()
      resolve()
    }
    look()
  })
}

export function useIsWanted(key: string): boolean {
  return useBoxes(({ wanted }) => wanted === key)
}

/** Gives the ref for a session's message box. */
export function useComposerFocus(key: string): RefObject<HTMLTextAreaElement | null> {
  const box = useRef<HTMLTextAreaElement>(null)
  const isWanted = useIsWanted(key)
  useEffect(() => {
    useBoxes.setState(({ shown }) => ({ shown: [...shown, key] }))
    return () => useBoxes.setState(({ shown }) => ({ shown: shown.toSpliced(shown.indexOf(key), 1) }))
  }, [key])
  useEffect(() => {
    if (!isWanted) return
    box.current?.focus()
    box.current?.setSelectionRange(box.current.value.length, box.current.value.length)
    useBoxes.setState({ wanted: undefined })
  }, [isWanted])
  return box
}
