import { Maximize2, Minimize2 } from 'lucide-react'
import { lazy, Suspense, useEffect, useRef, useState, type ReactNode, type RefObject } from 'react'
import { useTranslation } from 'react-i18next'
import type { AgentRow } from '#shared/agents.ts'
import { api } from '../engine/api.ts'
import { Button, IconButton } from '../ui/button.tsx'
import { useKeptScroll } from '../ui/use-kept-scroll.ts'
import { showAgent, useNavigation } from '../window/navigation.ts'
import { attempt } from '../window/notices.ts'
import styles from './pane-grid.module.css'
import { AgentStatus } from './status.tsx'
import { useAgents } from './store.ts'

const Terminal = lazy(() => import('./terminal.tsx'))
const KEYS = { up: '↑', down: '↓', enter: 'Enter', esc: 'Esc' }

function endControl(): void {
  useAgents.setState({ controlled: undefined })
}

export function PaneGrid({ agents }: { agents: AgentRow[] }): ReactNode {
  const enlarged = useAgents((state) => agents.find(({ id }) => id === state.enlarged))
  const selected = useNavigation(({ place }) => place.agent)
  const hasSelectedPane = agents.some(({ id }) => id === selected)
  useEffect(() => {
    if (hasSelectedPane) useAgents.setState((state) => ({ enlarged: state.enlarged && selected }))
  }, [selected, hasSelectedPane])
  useEffect(() => endControl, [])
  const scroll = useKeptScroll(enlarged ? 'pane' : 'panes')

  // A tile keeps its place whatever its state, so that a key never goes to an agent that slid under the pointer.
  const inOrder = agents.toSorted((a, b) => (a.createdAt ?? Infinity) - (b.createdAt ?? Infinity) || 0)
  return (
    <div ref={scroll} className={`scroll ${styles.grid}`}>
      {(enlarged ? [enlarged] : inOrder).map((agent) => (
        <Tile key={agent.id} agent={agent} isSelected={agent.id === selected} isEnlarged={agent === enlarged} />
      ))}
    </div>
  )
}

function useIsInView(element: RefObject<Element | null>): boolean {
  const [isInView, setInView] = useState(false)
  const [isPageShown, setPageShown] = useState(!document.hidden)
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => setInView(entries.at(-1)!.isIntersecting))
    const onVisibility = (): void => setPageShown(!document.hidden)
    observer.observe(element.current!)
    document.addEventListener('visibilitychange', onVisibility)
    return () => {
      observer.disconnect()
      document.removeEventListener('visibilitychange', onVisibility)
    }
  }, [element])
  return isInView && isPageShown
}

function Tile({
  agent,
  isSelected,
  isEnlarged,
}: {
  agent: AgentRow
  isSelected: boolean
  isEnlarged: boolean
}): ReactNode {
  const { t } = useTranslation()
  const { id, name, pane, waitsFor } = agent
  const tile = useRef<HTMLElement>(null)
  const controlButton = useRef<HTMLButtonElement>(null)
  const isInView = useIsInView(tile)
  const isOurs = pane?.claim === 'ours'
  const hasControl = useAgents(({ controlled }) => controlled === id) && isOurs
  useEffect(() => {
    if (isSelected) tile.current!.scrollIntoView({ block: 'nearest' })
  }, [isSelected])

  function release(): void {
    endControl()
    controlButton.current?.focus()
  }

  return (
    <section ref={tile} className={styles.tile} aria-label={name} data-selected={isSelected} data-group={agent.group}>
      <header>
        <button className="clip" onClick={() => showAgent(id)}>
          {name}
        </button>
        <AgentStatus agent={agent} />
        <IconButton
          icon={isEnlarged ? Minimize2 : Maximize2}
          label={t(isEnlarged ? 'agents.pane.shrink' : 'agents.pane.enlarge')}
          onPress={() => {
            showAgent(id)
            useAgents.setState({ enlarged: isEnlarged ? undefined : id })
          }}
        />
      </header>
      <div className={styles.screen} role="presentation" onPointerDown={() => showAgent(id)}>
        {isInView && (
          <Suspense>
            <Terminal key={`${pane?.id} ${pane?.claim}`} agentId={id} hasControl={hasControl} onRelease={release} />
          </Suspense>
        )}
      </div>
      {isOurs && (
        <footer>
          {hasControl ? (
            <span className="dim clip">{t('agents.pane.typing')}</span>
          ) : (
            waitsFor &&
            Object.entries(KEYS).map(([key, label]) => (
              <Button key={key} onPress={() => attempt(api.sendKeys(id, [key]))}>
                {label}
              </Button>
            ))
          )}
          <Button ref={controlButton} onPress={() => useAgents.setState({ controlled: hasControl ? undefined : id })}>
            {t(hasControl ? 'agents.pane.release' : 'agents.pane.control')}
          </Button>
        </footer>
      )}
    </section>
  )
}
