import { ChevronDown, ChevronRight } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import styles from './fold.module.css'

/** A line that opens. What is inside is not made, and so not asked for, until then. */
export function Fold({
  line,
  startsOpen = false,
  children,
}: {
  line: ReactNode
  startsOpen?: boolean
  children: ReactNode
}): ReactNode {
  const [isOpen, setOpen] = useState(startsOpen)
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
