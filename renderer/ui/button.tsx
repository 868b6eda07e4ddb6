import type { LucideIcon } from 'lucide-react'
import type { ReactNode, RefAttributes } from 'react'
import { Button as AriaButton, Tooltip, TooltipTrigger, type ButtonProps } from 'react-aria-components'
import styles from './controls.module.css'

interface Props extends ButtonProps, RefAttributes<HTMLButtonElement> {
  icon?: LucideIcon
  primary?: boolean
  children: ReactNode
}

export function Button({ icon: Icon, primary, children, ...props }: Props): ReactNode {
  return (
    <AriaButton className={primary ? styles.primary : styles.button} {...props}>
      {Icon && <Icon />}
      {children}
    </AriaButton>
  )
}

export function IconButton({
  icon: Icon,
  label,
  ...props
}: ButtonProps & { icon: LucideIcon; label: string }): ReactNode {
  return (
    <TooltipTrigger delay={500}>
      <AriaButton className={styles.icon} aria-label={label} {...props}>
        <Icon />
      </AriaButton>
      <Tooltip className={styles.tooltip} offset={6}>
        {label}
      </Tooltip>
    </TooltipTrigger>
  )
}
