import { useEffect, useEffectEvent } from 'react'

export const MOD = navigator.userAgent.includes('Mac') ? '⌘' : 'Ctrl'

const OWNS_KEYS = 'input:not([type=radio], [type=checkbox]), textarea, [role=dialog], [role=menu], [role=listbox]'

/** Shortcuts such as `j` and `mod+k`. Those without Ctrl or Cmd give way to whatever the user is typing in. */
export function useKeys(handlers: Record<string, () => void>): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const isMod = event.ctrlKey || event.metaKey
    if (event.isComposing || event.defaultPrevented || (!isMod && (event.target as Element).closest(OWNS_KEYS))) return
    const handler = handlers[`${isMod ? 'mod+' : ''}${event.altKey ? 'alt+' : ''}${event.key.toLowerCase()}`]
    if (!handler) return
    event.preventDefault()
    handler()
  })
  useEffect(() => {
    window.addEventListener('keydown', onKey)
    return () => window.removeEventListener('keydown', onKey)
  }, [])
}
