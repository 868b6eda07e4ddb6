import { useSyncExternalStore } from 'react'

function subscribe(onChange: () => void): () => void {
  window.addEventListener('storage', onChange)
  return () => window.removeEventListener('storage', onChange)
}

/** A choice about the layout. It holds for every session and outlives the window, so Back does not undo it. */
export function useRemembered(name: string, initial: boolean): [boolean, (value: boolean) => void] {
  const stored = useSyncExternalStore(subscribe, () => localStorage.getItem(name))
  const set = (value: boolean): void => {
    localStorage.setItem(name, String(value))
    // A window is not told of its own changes.
    window.dispatchEvent(new StorageEvent('storage'))
  }
  return [stored === null ? initial : stored === 'true', set]
}
