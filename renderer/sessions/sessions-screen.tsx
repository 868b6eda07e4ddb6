import type { ReactNode } from 'react'
import { useNavigation } from '../frame/navigation.ts'
import { SessionView } from '../session/session-view.tsx'
import { Boundary } from '../ui/boundary.tsx'
import { Panes } from '../ui/panes.tsx'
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
