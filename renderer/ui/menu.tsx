import { Ellipsis, type LucideIcon } from 'lucide-react'
import { useRef, type ReactNode } from 'react'
import { Menu, MenuItem, MenuTrigger, Popover } from 'react-aria-components'
import { createPortal } from 'react-dom'
import { IconButton } from './button.tsx'
import styles from './controls.module.css'

export interface MenuAction {
  icon: LucideIcon
  label: string
  shortcut?: string
  run: () => void
}

function ActionMenu({
  label,
  actions,
  onClose,
}: {
  label: string
  actions: MenuAction[]
  onClose?: () => void
}): ReactNode {
  return (
    <Menu aria-label={label} autoFocus="first" onClose={onClose}>
      {actions.map(({ icon: Icon, label: name, shortcut, run }) => (
        <MenuItem key={name} className={styles.action} textValue={name} aria-keyshortcuts={shortcut} onAction={run}>
          <Icon className="dim" />
          {name}
          {shortcut && <kbd aria-hidden>{shortcut}</kbd>}
        </MenuItem>
      ))}
    </Menu>
  )
}

/** Opens at a point, or under a row. */
export function ContextMenu({
  label,
  at,
  actions,
  onClose,
}: {
  label: string
  at: DOMRect
  actions: MenuAction[]
  onClose: () => void
}): ReactNode {
  const anchor = useRef<HTMLSpanElement>(null)
  return (
    <>
      {createPortal(<span ref={anchor} style={{ position: 'fixed', left: at.left, top: at.bottom }} />, document.body)}
      <Popover
        className={styles.popover}
        aria-label={label}
        triggerRef={anchor}
        placement="bottom start"
        offset={2}
        isOpen
        onOpenChange={onClose}
      >
        <ActionMenu label={label} actions={actions} onClose={onClose} />
      </Popover>
    </>
  )
}

/** The actions that are not worth a button each. */
export function MoreMenu({ label, actions }: { label: string; actions: MenuAction[] }): ReactNode {
  return (
    <MenuTrigger>
      <IconButton icon={Ellipsis} label={label} />
      <Popover className={styles.popover} placement="bottom end">
        <ActionMenu label={label} actions={actions} />
      </Popover>
    </MenuTrigger>
  )
}
