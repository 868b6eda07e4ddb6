import { createContext, use, useEffect, useEffectEvent, type RefObject } from 'react'

export const MOD = navigator.userAgent.includes('Mac') ? '⌘' : 'Ctrl'

const OWNS_KEYS = 'input:not([type=radio], [type=checkbox]), textarea, [role=dialog], [role=menu], [role=listbox]'

type View = RefObject<HTMLElement | null>

/** The view that the shortcuts inside it belong to. Of several on screen, only the one that was used last has them. */
export const KeyScope = createContext<View | undefined>(undefined)

/** The views on screen, the one that was used last at the end. */
const views = new Set<View>()

export function useKeyScope(view: View): void {
  useEffect(() => {
    const listening = new AbortController()
    const raise = (): void => {
      views.delete(view)
      views.add(view)
    }
    raise()
    for (const type of ['focusin', 'pointerdown'])
      view.current!.addEventListener(type, raise, { signal: listening.signal, capture: true })
    return () => {
      listening.abort()
      views.delete(view)
    }
  }, [view])
}

/** Shortcuts such as `j` and `mod+k`. But for F2 and F6, those without Ctrl or Cmd give way to whatever the user is typing in. */
export function useKeys(handlers: Record<string, (event: KeyboardEvent) => void>): void {
  const view = use(KeyScope)
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (view && view !== [...views].at(-1)) return
    const isMod = event.ctrlKey || event.metaKey
    const owner = (event.target as Element).closest(
      event.key === 'F2' || event.key === 'F6' ? '[role=dialog]' : OWNS_KEYS,
    )
    if (event.isComposing || event.defaultPrevented || (!isMod && owner)) return
    const name = `${isMod ? 'mod+' : ''}${event.altKey ? 'alt+' : ''}${event.key.toLowerCase()}`
    const handler = (event.shiftKey && handlers[`shift+${name}`]) || handlers[name]
    if (!handler) return
    event.preventDefault()
    handler(event)
  })
  useEffect(() => {
    window.addEventListener('keydown', onKey)
    return () => window.removeEventListener('keydown', onKey)
  }, [])
}
