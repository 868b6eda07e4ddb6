import { useEffect, useRef } from 'react'
import type { ListWindow } from '../engine/use-window.ts'
import { useKept } from '../window/kept.ts'

/** The index of the row that the keyboard is at in the list of this name, or -1. */
export function useCursor(name: string): [number, (index: number) => void] {
  return useKept(`${name} cursor`, -1)
}

/** The cursor is a place in the list. It goes along when its row moves, and to each row that becomes the selected one. */
export function useCursorWithRow<T>(
  name: string,
  { start, items }: ListWindow<T>,
  idOf: ((item: T) => string) | undefined,
  selectedId: string | undefined,
): void {
  const [cursor, setCursor] = useCursor(name)
  const known = useRef<{ cursor: number; id: string }>(undefined)
  const reached = useRef<string>(undefined)
  useEffect(() => {
    if (!idOf) return
    const find = (id: string | undefined): number => items.findIndex((item) => idOf(item) === id)
    const selectedAt = selectedId === reached.current ? -1 : find(selectedId)
    if (selectedId !== reached.current) reached.current = selectedAt < 0 ? undefined : selectedId
    const at = selectedAt < 0 && known.current?.cursor === cursor ? find(known.current.id) : selectedAt
    const index = at < 0 ? cursor : start + at
    const item = items[index - start]
    known.current = item === undefined ? undefined : { cursor: index, id: idOf(item) }
    if (index !== cursor) setCursor(index)
  })
}
