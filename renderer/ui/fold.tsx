import { ChevronDown, ChevronRight } from 'lucide-react'
import type { ReactNode } from 'react'
import { useKept } from '../window/kept.ts'
import styles from './fold.module.css'

/** A line that opens. What is inside is not made, and so not asked for, until then. */
export function Fold({
  name,
  line,
  startsOpen = false,
  children,
}: {
  /** Whether it is open is kept with the place, under this name. */
  name: string
  line: ReactNode
  startsOpen?: boolean
  children: ReactNode
}): ReactNode {
  const [isOpen, setOpen] = useKept(`fold ${name}`, startsOpen)
  return (
    <div className={styles.fold}>
      <button aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        {isOpen ? <ChevronDown className="dim" /> : <ChevronRight className="dim" />}
        {line}
      </button>
      {isOpen && <div>{children}</div>}
    </div>
  )
}
