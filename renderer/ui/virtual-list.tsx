import { useVirtualizer } from '@tanstack/react-virtual'
import { ArrowDown } from 'lucide-react'
import {
  useEffect,
  useEffectEvent,
  useId,
  useRef,
  useState,
  type AriaAttributes,
  type FocusEvent,
  type KeyboardEvent,
  type ReactNode,
} from 'react'
import { useTranslation } from 'react-i18next'
import type { ListWindow } from '../engine/use-window.ts'
import { Button } from './button.tsx'
import { useCursor, useCursorWithRow } from './use-cursor.ts'
import { useListPosition } from './use-list-position.ts'
import styles from './virtual-list.module.css'

/** Chromium caps an element's height near 33 million pixels, so a longer list is shown a part at a time. */
const PART_ROWS = 250_000

export interface Target {
  index: number
  /** It is to be read from its start. */
  atTop?: boolean
  /** The part of the row that must show, if the row is too tall to show whole. */
  spot?: (row: Element) => DOMRect | undefined
}

interface Props<T> {
  /** Its scroll position and its cursor are kept with the place, under this name. */
  name: string
  label: string
  role: 'grid' | 'treegrid' | 'tree'
  window: ListWindow<T>
  rowHeight: number
  render: (item: T) => ReactNode
  rowProps: (item: T) => AriaAttributes
  /** A click, or an arrow key onto a row that does not fold. */
  onPick?: (item: T) => void
  /** Enter, or a double click. In a list where nothing is picked, a single click. */
  onOpen?: (item: T) => void
  /** For a list whose rows change places: the cursor goes with its row, and a click never reaches one that moved in. */
  idOf?: (item: T) => string
  /** The `idOf` the row that is open beside the list. */
  selectedId?: string
  /** A right click, or the key for a context menu. */
  onMenu?: (item: T, at: DOMRect) => void
  /** A row to bring into view. A new object does so again. */
  target?: Target
  /** Each new value takes the list to its end. */
  toEnd?: string
  /** Its rows are text to read, and may be taller than the list. Keys scroll through them, and a marker leads to the end. */
  isProse?: boolean
  /** Whether the list keeps to its end as it grows, until the user scrolls away. */
  follows?: boolean
  startsAtEnd?: boolean
  header?: ReactNode
}

/** A list of any length that renders only what is in view, and works with the keyboard. */
export function VirtualList<T>(props: Props<T>): ReactNode {
  const {
    name,
    label,
    role,
    window: { start, total, items, onRange },
    rowHeight,
    render,
    rowProps,
    onPick,
    onOpen,
    onMenu,
    idOf,
    selectedId,
    target,
    toEnd,
    isProse = false,
    follows = false,
    startsAtEnd = false,
    header,
  } = props
  const { t } = useTranslation()
  const id = useId()
  const scroller = useRef<HTMLDivElement>(null)
  const [cursor, setCursor] = useCursor(name)
  const [part, setPart] = useState(0)
  const base = Math.min(part, Math.max(0, Math.ceil(total / PART_ROWS) - 1)) * PART_ROWS
  const count = Math.min(PART_ROWS, total - base)
  const virtualizer = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 8,
    paddingEnd: isProse ? 4 : 16,
    scrollPaddingStart: rowHeight,
    scrollPaddingEnd: rowHeight,
    useFlushSync: false,
  })
  const rows = virtualizer.getVirtualItems()
  const first = base + (rows[0]?.index ?? 0)
  const last = base + (rows.at(-1)?.index ?? 0)
  const itemAt = (index: number): T | undefined => items[index - start]
  // Until the first rows have come there is no range, and asking for another would throw them away.
  const hasRows = rows.length > 0
  useEffect(() => {
    if (hasRows) onRange?.(first, last)
  }, [onRange, hasRows, first, last])

  // Rows have their true heights only once they are loaded, so a jump is made again when its row arrives.
  const [jump, setJump] = useState<Target & { align: 'auto' | 'center'; pick?: boolean }>()
  const showPartOf = (index: number): void => setPart(Math.floor(index / PART_ROWS))
  const position = useListPosition({ name, virtualizer, base, showPartOf, follows, startsAtEnd })
  const moveTo = (index: number, how: Partial<Target> & { pick?: boolean } = {}): void => {
    setCursor(index)
    showPartOf(index)
    // The first row to be shown is kept clear of the edges, since the parts around the list may still be loading.
    const isNear = cursor >= 0 && index >= first && index <= last
    setJump({ ...how, index, align: isNear ? 'auto' : 'center' })
  }
  const onTarget = useEffectEvent((wanted: Target) => moveTo(wanted.index, wanted))
  useEffect(() => target && onTarget(target), [target])
  const onEnd = useEffectEvent(position.toEnd)
  useEffect(() => (toEnd === undefined ? undefined : onEnd()), [toEnd])

  const elementAt = (index: number): HTMLElement | null => document.getElementById(`${id}-${index}`)
  const landed = jump && itemAt(jump.index)
  const land = useEffectEvent(() => {
    if (!jump || jump.index < base || jump.index >= base + count) return
    const element = isProse ? elementAt(jump.index) : null
    const roomPx = scroller.current!.clientHeight
    if (element && element.offsetHeight > roomPx - 2 * rowHeight) {
      const spotPx = (jump.spot?.(element)?.top ?? -Infinity) - element.getBoundingClientRect().top
      position.show(jump.index, 'start', Math.max(0, spotPx - roomPx / 3))
    } else position.show(jump.index, jump.atTop ? 'start' : jump.align)
    if (landed === undefined || (isProse && !element)) return
    setJump(undefined)
    if (jump.pick && rowProps(landed)['aria-expanded'] === undefined) onPick?.(landed)
  })
  const isDrawn = isProse && jump !== undefined && jump.index >= first && jump.index <= last
  useEffect(() => land(), [jump, landed, total, isDrawn])

  function pick(item: T): void {
    if (isProse && rowProps(item)['aria-expanded'] === false) position.stay()
    onPick?.(item)
  }

  /** Whether a key is for reading on, which the browser does. */
  function scrolls(key: string): boolean {
    const [row, list] = [elementAt(cursor)?.getBoundingClientRect(), scroller.current!.getBoundingClientRect()]
    const isInView = row !== undefined && row.bottom > list.top && row.top < list.bottom
    if (key === 'ArrowDown') return isInView && row.bottom > list.bottom + 1
    if (key === 'ArrowUp') return isInView && row.top < list.top - 1
    return key === 'PageDown' || key === 'PageUp'
  }

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.target !== event.currentTarget || event.altKey || total === 0) return
    if (isProse && scrolls(event.key)) return
    const pageRows = Math.max(1, Math.floor(scroller.current!.clientHeight / rowHeight) - 2)
    const moves: Record<string, number> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: pageRows,
      PageUp: -pageRows,
      Home: -total,
      End: total,
    }
    const item = itemAt(cursor)
    const expanded = item && rowProps(item)['aria-expanded']
    const box = elementAt(cursor)?.getBoundingClientRect()
    const isMenuKey = event.key === 'ContextMenu' || (event.key === 'F10' && event.shiftKey)
    if (event.key in moves) moveTo(Math.max(0, Math.min(total - 1, cursor + moves[event.key]!)), { pick: true })
    else if (item && onMenu && box && isMenuKey) onMenu(item, new DOMRect(box.left + 16, box.bottom))
    else if (item && event.key === 'Enter' && isProse && expanded !== undefined) pick(item)
    else if (item && event.key === 'Enter') (onOpen ?? onPick)?.(item)
    else if (item && (event.key === ' ' || event.key === (expanded ? 'ArrowLeft' : expanded === false && 'ArrowRight')))
      pick(item)
    else return
    event.preventDefault()
  }

  /** The arrow keys start from what is in view. */
  function takeCursor({ target: focused, currentTarget: list }: FocusEvent): void {
    const row = virtualizer.getVirtualItemForOffset(list.scrollTop)
    if (focused === list && row && (cursor < first || cursor > last)) setCursor(base + row.index)
  }

  useCursorWithRow(name, props.window, idOf, selectedId)

  /** The button goes away, and would take the keyboard with it. */
  function readOn(): void {
    scroller.current!.focus()
    setCursor(total - 1)
    position.toEnd()
  }

  const partButton = (step: 1 | -1, index: number): ReactNode => (
    <button className={`link ${styles.part}`} onClick={() => moveTo(index)}>
      {t(step > 0 ? 'laterRows' : 'earlierRows')}
    </button>
  )
  return (
    <>
      {base > 0 && partButton(-1, base - 1)}
      <div
        ref={scroller}
        className={`scroll ${styles.list}`}
        role={role}
        aria-label={label}
        aria-rowcount={role === 'tree' ? undefined : total}
        aria-activedescendant={cursor >= first && cursor <= last && itemAt(cursor) ? `${id}-${cursor}` : undefined}
        tabIndex={0}
        onKeyDown={onKeyDown}
        onScroll={position.onScroll}
        onFocus={isProse ? takeCursor : undefined}
      >
        {header}
        <div role="presentation" style={{ height: virtualizer.getTotalSize(), paddingTop: rows[0]?.start }}>
          {rows.map(({ index: inPart, size }) => {
            const index = base + inPart
            const item = itemAt(index)
            if (item === undefined) return <div key={`gap ${index}`} role="presentation" style={{ height: size }} />
            return (
              <div
                key={`${index} ${idOf?.(item)}`}
                ref={virtualizer.measureElement}
                id={`${id}-${index}`}
                className={isProse ? styles.prose : styles.row}
                role={role === 'tree' ? 'treeitem' : 'row'}
                aria-rowindex={role === 'tree' ? undefined : index + 1}
                data-index={inPart}
                data-cursor={index === cursor || undefined}
                onClick={() => {
                  setCursor(index)
                  if (onPick) pick(item)
                  else onOpen?.(item)
                }}
                onContextMenu={({ clientX, clientY }) => onMenu?.(item, new DOMRect(clientX, clientY))}
                onDoubleClick={() => onOpen?.(item)}
                {...rowProps(item)}
              >
                {render(item)}
              </div>
            )
          })}
        </div>
      </div>
      {isProse && position.hasMore && (
        <div className={styles.more}>
          <Button icon={ArrowDown} onPress={readOn}>
            {t('conversation.moreBelow')}
          </Button>
        </div>
      )}
      {base + count < total && partButton(1, base + count)}
    </>
  )
}
