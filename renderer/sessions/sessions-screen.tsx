import type { ReactNode } from 'react'
import { Boundary } from '../ui/boundary.tsx'
import { Panes } from '../ui/panes.tsx'
import { SessionView } from '../viewer/session-view.tsx'
import { useNavigation } from '../window/navigation.ts'
import { SessionList } from './session-list.tsx'
import { SessionTable } from './session-table.tsx'

export function SessionsScreen(): ReactNode {
  const key = useNavigation(({ place }) => place.key)
  return (
    <Panes id="sessions" at="start" sizePx={272} side={<SessionList />}>
      <Boundary key={key}>{key === undefined ? <SessionTable /> : <SessionView sessionKey={key} />}</Boundary>
    </Panes>
  )
}
