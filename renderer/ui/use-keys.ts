import { useEffect, useEffectEvent } from 'react'

export const MOD = navigator.userAgent.includes('Mac') ? '⌘' : 'Ctrl'

const OWNS_KEYS = 'input:not([type=radio], [type=checkbox]), textarea, [role=dialog], [role=menu], [role=listbox]'

/** Shortcuts such as `j` and `mod+k`. But for F6, those without Ctrl or Cmd give way to whatever the user is typing in. */
export function useKeys(handlers: Record<string, (event: KeyboardEvent) => void>): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const isMod = event.ctrlKey || event.metaKey
    const owner = (event.target as Element).closest(event.key === 'F6' ? '[role=dialog]' : OWNS_KEYS)
    if (event.isComposing || event.defaultPrevented || (!isMod && owner)) return
    const handler = handlers[`${isMod ? 'mod+' : ''}${event.altKey ? 'alt+' : ''}${event.key.toLowerCase()}`]
    if (!handler) return
    event.preventDefault()
    handler(event)
  })
  useEffect(() => {
    window.addEventListener('keydown', onKey)
    return () => window.removeEventListener('keydown', onKey)
  }, [])
}
