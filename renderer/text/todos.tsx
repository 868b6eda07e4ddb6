import { Circle, CircleCheck, CircleDashed, CircleDot } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Todo } from '#shared/conversation.ts'
import { wordFor } from '../locales/words.ts'
import styles from './todos.module.css'

function Mark({ status }: { status: string }): ReactNode {
  if (status === 'completed') return <CircleCheck data-tone="ok" />
  if (status === 'in_progress') return <CircleDot data-tone="busy" />
  return status === 'unfinished' ? <CircleDashed className="dim" /> : <Circle className="dim" />
}

/** An item is in progress only while the turn that wrote the list runs. */
export function Todos({ todos, isAtWork }: { todos: Todo[]; isAtWork: boolean }): ReactNode {
  return (
    <ul className={styles.todos}>
      {todos.map(({ text, status: written }, index) => {
        const status = written === 'in_progress' && !isAtWork ? 'unfinished' : written
        return (
          <li key={index}>
            <Mark status={status} />
            <span className="selectable" data-logged>
              {text}
            </span>
            <span className="dim">{wordFor('todoStates', status)}</span>
          </li>
        )
      })}
    </ul>
  )
}
