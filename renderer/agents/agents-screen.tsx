import { LayoutGrid } from 'lucide-react'
import { useEffect, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { FleetView } from '#shared/agents.ts'
import { AppError } from '#shared/errors.ts'
import { api } from '../engine/api.ts'
import { Bar } from '../ui/bar.tsx'
import { Boundary } from '../ui/boundary.tsx'
import { Button } from '../ui/button.tsx'
import { Segments } from '../ui/choices.tsx'
import { Broken, Empty } from '../ui/empty.tsx'
import { Panes, SideHint } from '../ui/panes.tsx'
import { Refusal } from '../ui/refusal.tsx'
import { COMMANDS } from '../window/commands.ts'
import { showSettings, useNavigation } from '../window/navigation.ts'
import { attempt } from '../window/notices.ts'
import { AgentList, NewAgent } from './agent-list.tsx'
import { AgentTable } from './agent-table.tsx'
import styles from './agents-screen.module.css'
import { PaneGrid } from './pane-grid.tsx'
import { PaneTile } from './pane-tile.tsx'
import { useAgents, useControl, useFleet, useUsualLayout } from './store.ts'
import { TaskInspector } from './task-inspector.tsx'

const HERDR_URL = 'https://github.com/herdrdev/herdr'

export function AgentsScreen(): ReactNode {
  const { t } = useTranslation()
  const fleet = useFleet()
  const selectedId = useNavigation(({ place }) => place.agent)
  useEffect(() => attempt(api.refreshFleet()), [])
  const selected = fleet?.agents.find(({ id }) => id === selectedId)
  const { enlarged, layout = useUsualLayout.getState().layout } = useAgents()
  useEffect(() => useAgents.setState({ layout }), [layout])
  const isEnlarged = selected?.pane !== undefined && enlarged === selected.id
  const isStale = fleet !== undefined && enlarged !== undefined && !isEnlarged
  useEffect(() => {
    if (isStale) useAgents.setState({ enlarged: undefined })
  }, [isStale])
  useEffect(() => (isEnlarged ? () => useControl.setState(false) : undefined), [isEnlarged])
  if (!fleet) return <main />
  if (selected && isEnlarged)
    return (
      <main className={styles.fleet}>
        <Bar title={t('screens.agents')} />
        <PaneTile agent={selected} isEnlarged />
      </main>
    )

  const inspector = selected && (
    <Boundary key={selected.id}>
      <TaskInspector agent={selected} />
    </Boundary>
  )
  // The table has all that the list has, and needs the room.
  const showsTable = layout === 'table' && fleet.agents.length > 0
  const hint = !showsTable && <SideHint>{t('agents.selectOne')}</SideHint>
  return (
    <Panes id="agents" at="start" sizePx={272} side={!showsTable && <AgentList fleet={fleet} />}>
      {fleet.agents.length === 0 ? (
        <Fleet fleet={fleet} showsTable={false} />
      ) : (
        <Panes id="agent" at="end" sizePx={360} side={inspector ?? hint}>
          <Fleet fleet={fleet} showsTable={showsTable} />
        </Panes>
      )}
    </Panes>
  )
}

function Fleet({
  fleet: { agents, problems, herdr, slots },
  showsTable,
}: {
  fleet: FleetView
  showsTable: boolean
}): ReactNode {
  const { t } = useTranslation()
  const trouble = herdr && 'problem' in herdr ? herdr.problem : undefined
  const withPanes = agents.filter(({ pane }) => pane)
  const isFilled = showsTable || withPanes.length > 0
  const isStarting = agents.some(({ status }) => status === 'starting' || status === 'queued')
  const notes = [...(trouble && isFilled ? [trouble] : []), ...problems]
  const switcher = (
    <Segments
      label={t('agents.layout')}
      value={showsTable ? 'table' : 'panes'}
      options={(['panes', 'table'] as const).map((name) => [name, t(`agents.layouts.${name}`)])}
      onChange={(next) => {
        useAgents.setState({ layout: next })
        useUsualLayout.setState({ layout: next })
      }}
    />
  )
  return (
    <main className={styles.fleet}>
      <Bar title={t('screens.agents')} end={agents.length > 0 && switcher}>
        {showsTable && <NewAgent slots={slots} />}
      </Bar>
      {notes.length > 0 && (
        <div className={styles.problems}>
          {notes.map((problem) => (
            <Refusal key={problem.message} problem={problem} />
          ))}
        </div>
      )}
      {showsTable ? <AgentTable agents={agents} /> : isFilled && <PaneGrid agents={withPanes} />}
      {!isFilled && trouble && (
        <Broken error={new AppError(trouble)}>
          {trouble.reason === 'herdr-missing' && (
            <Button primary onPress={() => attempt(api.openLink(HERDR_URL))}>
              {t('agents.getHerdr')}
            </Button>
          )}
          <Button onPress={() => attempt(api.refreshFleet())}>{t('retry')}</Button>
          <Button onPress={() => showSettings('herdr')}>{t('commands.settings')}</Button>
        </Broken>
      )}
      {!isFilled && !trouble && isStarting && (
        <Empty icon={LayoutGrid} title={t('attempts.noPanes')} hint={t('attempts.noPanesHint')} />
      )}
      {!isFilled && herdr && !trouble && !isStarting && (
        <Empty icon={LayoutGrid} title={t('agents.none')} hint={t('agents.noneHint')}>
          <Button primary onPress={COMMANDS['new-agent']}>
            {t('commands.new-agent')}
          </Button>
        </Empty>
      )}
    </main>
  )
}
