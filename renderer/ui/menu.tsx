import { Ellipsis, type LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import { Menu, MenuItem, MenuTrigger, Popover } from 'react-aria-components'
import { IconButton } from './button.tsx'
import styles from './controls.module.css'

export interface MenuAction {
  icon: LucideIcon
  label: string
  shortcut?: string
  run: () => void
}

export function ActionMenu({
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
