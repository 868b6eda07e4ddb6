import { useId, useState, type ComponentProps, type KeyboardEvent, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useCall } from '../engine/queries.ts'
import { completionsOf, isCompletable, type Completion } from './completions.ts'
import styles from './prompt-box.module.css'
import type { Draft } from './use-draft.ts'

/** The list of DSH's commands over a message box, which keeps the keyboard. `field` goes on the box. */
export function useCompletion(
  draft: Draft,
  sessionId: string | undefined,
  permissions: string[] | undefined,
): { list: ReactNode; field: ComponentProps<'textarea'> } {
  const { t } = useTranslation()
  const listId = useId()
  const { text } = draft
  // Asking loads the session, which a stored draft that is only shown must not do.
  const [isOpen, setOpen] = useState(false)
  const [index, setIndex] = useState(0)
  const isWanted = isOpen && permissions !== undefined && isCompletable(text)
  const commands = useCall('commands', isWanted ? [sessionId] : undefined).data ?? []
  const options = isWanted ? completionsOf(text, commands, permissions) : []
  const current = options[index]

  function accept({ line, hint }: Completion): void {
    draft.write(hint === undefined ? line : `${line} `)
    setIndex(0)
  }

  function onKeyDown(event: KeyboardEvent): void {
    const { key, shiftKey } = event
    if (!current || shiftKey) return
    if (key === 'ArrowDown' || key === 'ArrowUp')
      setIndex((index + options.length + (key === 'ArrowDown' ? 1 : -1)) % options.length)
    else if (key === 'Escape') setOpen(false)
    else if (key === 'Tab' || (key === 'Enter' && current.line !== text)) accept(current)
    else return setOpen(key !== 'Enter')
    event.preventDefault()
    event.stopPropagation()
  }

  const field: ComponentProps<'textarea'> = {
    'aria-autocomplete': 'list',
    'aria-controls': current && listId,
    'aria-activedescendant': current && `${listId}-${index}`,
    onKeyDown,
    onBlur: () => setOpen(false),
    onInput() {
      setOpen(true)
      setIndex(0)
    },
  }
  const list = current && (
    <ul id={listId} role="listbox" aria-label={t('slash.label')} className={`scroll ${styles.completions}`}>
      {options.map((option, at) => (
        <li
          key={option.line}
          id={`${listId}-${at}`}
          ref={at === index ? (item) => item?.scrollIntoView({ block: 'nearest' }) : undefined}
          role="option"
          aria-selected={at === index}
          onMouseDown={(event) => {
            event.preventDefault()
            accept(option)
          }}
        >
          <span className="mono">{option.line}</span>
          <span className="dim clip" title={option.hint}>
            {option.description}
          </span>
        </li>
      ))}
    </ul>
  )
  return { list, field }
}
