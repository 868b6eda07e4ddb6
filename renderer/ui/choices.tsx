import { Check, ChevronDown } from 'lucide-react'
import type { ReactNode } from 'react'
import {
  Button,
  ListBox,
  ListBoxItem,
  Popover,
  Select as AriaSelect,
  SelectValue,
  ToggleButton,
  ToggleButtonGroup,
} from 'react-aria-components'
import styles from './controls.module.css'

interface ChoiceProps<T> {
  label: string
  value: T
  options: readonly (readonly [T, ReactNode])[]
  onChange: (value: T) => void
}

/** One of a few, all in view. */
export function Segments<T extends string>({ label, value, options, onChange }: ChoiceProps<T>): ReactNode {
  return (
    <ToggleButtonGroup
      className={styles.segments}
      aria-label={label}
      disallowEmptySelection
      selectedKeys={[value]}
      onSelectionChange={([key]) => onChange(key as T)}
    >
      {options.map(([key, text]) => (
        <ToggleButton key={key} id={key}>
          {text}
        </ToggleButton>
      ))}
    </ToggleButtonGroup>
  )
}

/** One of many, or `any` of them. */
export function Select<T extends string>({
  label,
  any,
  value,
  options,
  onChange,
}: ChoiceProps<T | undefined> & { any: string }): ReactNode {
  const all = [[undefined, any] as const, ...options]
  return (
    <AriaSelect
      aria-label={label}
      value={Math.max(
        0,
        all.findIndex(([key]) => key === value),
      )}
      onChange={(index) => onChange(all[index as number]![0])}
    >
      <Button className={styles.button} data-active={value === undefined ? undefined : ''}>
        <SelectValue className="clip">{({ selectedText }) => selectedText}</SelectValue>
        <ChevronDown />
      </Button>
      <Popover className={styles.popover} placement="bottom start">
        <ListBox>
          {all.map(([key, text], index) => (
            <ListBoxItem key={key ?? ''} id={index} className={styles.item} textValue={text as string}>
              <span className="clip">{text}</span>
              <Check />
            </ListBoxItem>
          ))}
        </ListBox>
      </Popover>
    </AriaSelect>
  )
}

export function Toggle({
  value,
  onChange,
  children,
}: {
  value: boolean
  onChange: (value: boolean) => void
  children: ReactNode
}): ReactNode {
  return (
    <ToggleButton className={styles.button} isSelected={value} onChange={onChange}>
      {value && <Check />}
      {children}
    </ToggleButton>
  )
}
