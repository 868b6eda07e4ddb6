import { useEffect, useRef, type ReactNode } from 'react'
import type { AgentRow } from '#shared/agents.ts'
import { useKeptScroll } from '../ui/use-kept-scroll.ts'
import { useNavigation } from '../window/navigation.ts'
import styles from './pane-grid.module.css'
import { PaneTile } from './pane-tile.tsx'
import { useAgents } from './store.ts'

export function PaneGrid({ agents }: { agents: AgentRow[] }): ReactNode {
  const selected = useNavigation(({ place }) => place.agent)
  const scroll = useKeptScroll('panes')
  const grid = useRef<HTMLDivElement>(null)
  const blocked = agents.flatMap(({ id, group }) => (group === 'needs-you' ? id : [])).join()
  const hasTile = agents.some(({ id }) => id === selected)
  useEffect(() => {
    const { shown } = useAgents.getState()
    // A user who comes here for one agent is shown that one first.
    if (hasTile && shown?.selected !== selected)
      grid.current!.querySelector(':scope > [data-selected="true"]')!.scrollIntoView({ block: 'nearest' })
    else if (shown?.blocked !== blocked) showBlocked(grid.current!)
    useAgents.setState({ shown: { selected: hasTile ? selected : undefined, blocked } })
  }, [selected, hasTile, blocked])

  // A tile keeps its place whatever its state, so that a key never goes to an agent that slid under the pointer.
  const inOrder = agents.toSorted((a, b) => (a.createdAt ?? Infinity) - (b.createdAt ?? Infinity) || 0)
  return (
    <div ref={scroll} className={`scroll ${styles.grid}`}>
      <div ref={grid} className={styles.tiles}>
        {inOrder.map((agent) => (
          <PaneTile key={agent.id} agent={agent} isSelected={agent.id === selected} />
        ))}
      </div>
    </div>
  )
}

/** A blocked pane that is in view already may be being read, so it is not scrolled away for another. */
function showBlocked(tiles: Element): void {
  const view = tiles.parentElement!.getBoundingClientRect()
  const blocked = [...tiles.querySelectorAll(':scope > [data-group="needs-you"]')]
  const inView = blocked.find((tile) => {
    const { top, bottom } = tile.getBoundingClientRect()
    return (top + bottom) / 2 > view.top && (top + bottom) / 2 < view.bottom
  })
  const wanted = inView ?? blocked[0]
  wanted?.scrollIntoView({ block: 'nearest' })
}
