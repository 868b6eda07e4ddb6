import { ChevronDown, ChevronRight } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { AGENT_GROUPS, type AgentRow, type FleetView } from '#shared/agents.ts'
import { hasFailedItsCheck } from '#shared/attempts.ts'
import { dateAndTime, joined, lastPart, when } from '../locales/format.ts'
import { Button } from '../ui/button.tsx'
import rows from '../ui/list-row.module.css'
import { VirtualList } from '../ui/virtual-list.tsx'
import { COMMANDS } from '../window/commands.ts'
import { useKept } from '../window/kept.ts'
import { showAgent, useNavigation } from '../window/navigation.ts'
import styles from './agent-list.module.css'
import { CheckWord } from './evidence-words.tsx'
import { useEvidence } from './evidence.ts'
import { AgentStatus, ChangeCounts } from './status.tsx'
import { byNeed } from './store.ts'

type Group = AgentRow['group']
type Item = AgentRow | { heading: Group; count: number; isOpen: boolean }

export function AgentList({ fleet: { agents, slots } }: { fleet: FleetView }): ReactNode {
  const { t } = useTranslation()
  const selected = useNavigation(({ place }) => place.agent)
  const [folded, setFolded] = useKept<Partial<Record<Group, boolean>>>('folded', { closed: true })
  const items = AGENT_GROUPS.flatMap((heading): Item[] => {
    const members = byNeed(agents.filter(({ group }) => group === heading))
    const isOpen = !folded[heading]
    return members.length === 0 ? [] : [{ heading, count: members.length, isOpen }, ...(isOpen ? members : [])]
  })
  return (
    <aside className={styles.pane} aria-label={t('screens.agents')}>
      <header>
        <NewAgent slots={slots} />
      </header>
      {items.length > 0 && (
        <VirtualList
          name="list"
          label={t('screens.agents')}
          role="tree"
          window={{ start: 0, total: items.length, items }}
          rowHeight={48}
          idOf={(item) => ('heading' in item ? `group ${item.heading}` : item.id)}
          selectedId={selected}
          rowProps={(item) =>
            'heading' in item
              ? { 'aria-level': 1, 'aria-expanded': item.isOpen }
              : { 'aria-level': 2, 'aria-selected': item.id === selected }
          }
          onPick={(item) =>
            'heading' in item ? setFolded({ ...folded, [item.heading]: item.isOpen }) : showAgent(item.id)
          }
          render={(item) =>
            'heading' in item ? (
              <div className={`caption ${rows.project}`}>
                <span className="clip">{t(`agents.groups.${item.heading}`)}</span>
                {item.isOpen ? <ChevronDown /> : <ChevronRight />}
                <span>{item.count}</span>
              </div>
            ) : (
              <Row agent={item} />
            )
          }
        />
      )}
    </aside>
  )
}

export function NewAgent({ slots }: Pick<FleetView, 'slots'>): ReactNode {
  const { t } = useTranslation()
  return (
    <>
      <Button primary onPress={COMMANDS['new-agent']}>
        {t('agents.new.title')}
      </Button>
      <span className="dim">{joined(t('agents.slots', slots), slots.queued > 0 && t('agents.queued', slots))}</span>
    </>
  )
}

/** "Completed" is the agent's word. Where our check says otherwise, the row says that. */
function FailedCheck({ agent }: { agent: AgentRow }): ReactNode {
  return <CheckWord evidence={useEvidence(agent)} />
}

function Row({ agent }: { agent: AgentRow }): ReactNode {
  const { t } = useTranslation()
  const { name, kind, group, machine, worktree, folder = '', changes, createdAt, unseen, status, check } = agent
  const isRefuted = status === 'completed' && hasFailedItsCheck(check)
  const place =
    group === 'foreign'
      ? t('agents.viewOnly')
      : worktree === 'present'
        ? t('agents.worktree')
        : lastPart(agent.project ?? folder)
  return (
    <div className={rows.session}>
      <span className={`clip ${unseen ? styles.unseen : ''}`} title={name}>
        {name}
      </span>
      {isRefuted ? <FailedCheck agent={agent} /> : <AgentStatus agent={agent} />}
      <span className="dim clip">
        {joined(kind, machine)} · {changes?.files ? <ChangeCounts agent={agent} /> : place}
      </span>
      <time className="dim" title={dateAndTime(createdAt)}>
        {when(createdAt)}
      </time>
    </div>
  )
}
