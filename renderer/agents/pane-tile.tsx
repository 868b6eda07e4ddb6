import { Keyboard, Maximize2, Minimize2, SquareTerminal, TextAlignStart } from 'lucide-react'
import { lazy, Suspense, useEffect, useRef, useState, type ReactNode, type RefObject } from 'react'
import { useTranslation } from 'react-i18next'
import type { AgentRow } from '#shared/agents.ts'
import { Button, IconButton } from '../ui/button.tsx'
import { useKept } from '../window/kept.ts'
import { showAgent } from '../window/navigation.ts'
import styles from './pane-grid.module.css'
import { PaneResult } from './pane-result.tsx'
import { AgentStatus } from './status.tsx'
import { useAgents, useControl } from './store.ts'

const AgentDialog = lazy(() => import('./agent-dialog.tsx'))
const LivePane = lazy(() => import('./live-pane.tsx'))
const Terminal = lazy(() => import('./terminal.tsx'))

const TAKES_KEYS = new Set<string | undefined>(['dialog', 'unconfirmed', 'unrecognised'])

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

interface Props {
  agent: AgentRow
  isSelected?: boolean
  isEnlarged?: boolean
}

/** One agent's pane: watched, asking something, or under the user's control. Once its task is completed, the result. */
export function PaneTile({ agent, isSelected = false, isEnlarged = false }: Props): ReactNode {
  const { t } = useTranslation()
  const { id, name, pane, waitsFor } = agent
  const tile = useRef<HTMLElement>(null)
  const controlButton = useRef<HTMLButtonElement>(null)
  const isInView = useIsInView(tile)
  const isOurs = pane?.claim === 'ours'
  const hasControl = useControl() && isEnlarged && isOurs
  const hasResult = agent.status === 'completed' && !isEnlarged
  const [wantsTerminal, setWantsTerminal] = useKept(`terminal ${id}`, false)

  function enlarge(withControl: boolean): void {
    showAgent(id)
    useAgents.setState({ enlarged: id })
    useControl.setState(withControl)
  }

  function release(): void {
    useControl.setState(false)
    controlButton.current?.focus()
  }

  function body(): ReactNode {
    if (hasControl) return <Terminal agentId={id} onRelease={release} />
    if (hasResult && !wantsTerminal) return <PaneResult agent={agent} />
    return TAKES_KEYS.has(waitsFor) ? <AgentDialog agent={agent} /> : <LivePane agentId={id} />
  }

  return (
    <section
      ref={tile}
      className={isEnlarged ? styles.enlarged : styles.tile}
      aria-label={name}
      data-selected={isSelected}
      data-group={agent.group}
    >
      <header>
        <button className="clip" onClick={() => showAgent(id)}>
          {name}
        </button>
        {hasControl && <span className="dim clip">{t('agents.pane.typing')}</span>}
        <AgentStatus agent={agent} />
        {isOurs && isEnlarged && (
          <Button ref={controlButton} onPress={hasControl ? release : () => enlarge(true)}>
            {t(hasControl ? 'agents.pane.release' : 'agents.pane.control')}
          </Button>
        )}
        {hasResult && (
          <IconButton
            icon={wantsTerminal ? TextAlignStart : SquareTerminal}
            label={t(wantsTerminal ? 'attempts.showResult' : 'attempts.showTerminal')}
            onPress={() => setWantsTerminal(!wantsTerminal)}
          />
        )}
        {isOurs && !isEnlarged && (
          <IconButton icon={Keyboard} label={t('agents.pane.control')} onPress={() => enlarge(true)} />
        )}
        {isEnlarged ? (
          <Button icon={Minimize2} autoFocus onPress={() => useAgents.setState({ enlarged: undefined })}>
            {t('agents.pane.shrink')}
          </Button>
        ) : (
          <IconButton icon={Maximize2} label={t('agents.pane.enlarge')} onPress={() => enlarge(false)} />
        )}
      </header>
      <div className={styles.body} role="presentation" onPointerDown={() => showAgent(id)}>
        {isInView && <Suspense key={`${pane?.id} ${pane?.claim}`}>{body()}</Suspense>}
      </div>
    </section>
  )
}
