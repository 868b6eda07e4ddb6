import {
  ChevronDown,
  ChevronUp,
  CirclePlay,
  CircleStop,
  Flag,
  ListChecks,
  Map as MapIcon,
  type LucideIcon,
} from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { Button as AriaButton, Dialog, DialogTrigger, Popover } from 'react-aria-components'
import { useTranslation } from 'react-i18next'
import type { Agenda, OpenWork } from '#shared/conversation.ts'
import type { Overview } from '#shared/session.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { ChildName } from '../ledger/attempt-lines.tsx'
import { wordFor } from '../locales/words.ts'
import { Dot } from '../messaging/presence.tsx'
import { useHasControls } from '../messaging/use-link.ts'
import { Markdown } from '../text/markdown.tsx'
import { Todos } from '../text/todos.tsx'
import { Button, IconButton } from '../ui/button.tsx'
import { followMedia } from '../window/media.ts'
import { attempt } from '../window/notices.ts'
import { useViewing } from '../window/viewing.ts'
import styles from './agenda.module.css'

const useIsLow = followMedia('(height < 720px)')
/** More are folded into one line. */
const WORK_IN_VIEW = 3

/** Above the message box: what the session is working towards, and what it has left running. */
export function AgendaBar({ overview }: { overview: Overview }): ReactNode {
  const { t } = useTranslation()
  const { key, atWork, isLoaded } = useViewing()
  const isLow = useIsLow()
  // A side thread has a copy of its parent's list and plan, and does not work on them.
  const isAside = overview.kind === 'side-thread'
  const { data } = useCall('agenda', overview.reading || isAside ? undefined : [key])
  // In a low window, what the session asks needs the room.
  if (!data || (isLow && atWork?.presence === 'waiting')) return null
  const { todos, plan, isPlanning, goal } = data
  const work = isLoaded ? data.work : []
  if (!todos && plan === undefined && !isPlanning && !goal && work.length === 0) return null
  const list = <WorkList work={work} sessionId={overview.liveId} />
  const isWorkFolded = isLow || work.length > WORK_IN_VIEW
  return (
    <section className={styles.agenda} aria-label={t('agenda.label')}>
      <div className={styles.parts}>
        {goal && (
          <Part
            icon={Flag}
            name={t('agenda.goal')}
            state={
              goal.phase !== 'active' && (
                <span data-tone={goal.phase === 'blocked' ? 'unsure' : undefined}>
                  {wordFor('goalPhases', goal.phase)}
                </span>
              )
            }
            gist={goal.objective}
          >
            <p className="selectable">{goal.objective}</p>
          </Part>
        )}
        {goal && overview.liveId !== undefined && <GoalButton sessionId={overview.liveId} phase={goal.phase} />}
        {plan !== undefined && (
          <Part
            icon={MapIcon}
            name={t('agenda.plan')}
            gist={plan
              .trim()
              .split('\n', 1)[0]!
              .replace(/^#+\s*/, '')}
          >
            <Markdown text={plan} />
          </Part>
        )}
        {isPlanning && plan === undefined && (
          <Part icon={MapIcon} name={t('agenda.planning')}>
            {t('agenda.planningHint')}
          </Part>
        )}
        {todos && <TodoPart items={todos.items} isAtWork={todos.isCurrent && atWork !== undefined} />}
        {work.length > 0 && isWorkFolded && (
          <Part
            name={t('agenda.running', { count: work.length })}
            isBusy
            gist={work.map(({ row }) => row.subject).join(' · ')}
          >
            {list}
          </Part>
        )}
      </div>
      {work.length > 0 && !isWorkFolded && list}
    </section>
  )
}

interface PartProps {
  icon?: LucideIcon
  name: string
  isBusy?: boolean
  state?: ReactNode
  gist?: string
  children: ReactNode
}

/** It opens over the conversation, which so keeps its room. */
function Part({ icon: Icon, name, isBusy, state, gist, children }: PartProps): ReactNode {
  const [isOpen, setOpen] = useState(false)
  return (
    <DialogTrigger isOpen={isOpen} onOpenChange={setOpen}>
      <AriaButton className={styles.part}>
        {Icon && <Icon />}
        <strong>{isBusy ? <Dot tone="busy">{name}</Dot> : name}</strong>
        {state}
        {gist && <span className="clip">{gist}</span>}
        {isOpen ? <ChevronDown /> : <ChevronUp />}
      </AriaButton>
      <Popover className={`scroll ${styles.details}`} placement="top start" offset={6}>
        <Dialog aria-label={name}>{children}</Dialog>
      </Popover>
    </DialogTrigger>
  )
}

/** A goal begins one round after another, which cancelling a single turn is too slow for. */
function GoalButton({ sessionId, phase }: { sessionId: string; phase: string }): ReactNode {
  const { t } = useTranslation()
  const [isBusy, setBusy] = useState(false)
  const step = phase === 'active' ? 'pause' : 'resume'
  function steer(): void {
    setBusy(true)
    attempt(api.steerGoal(sessionId, step).finally(() => setBusy(false)))
  }
  if (!useHasControls() || (phase !== 'active' && phase !== 'paused')) return null
  return (
    <span className={styles.steer}>
      <IconButton
        icon={step === 'pause' ? CircleStop : CirclePlay}
        label={t(`agenda.${step}Goal`)}
        isPending={isBusy}
        onPress={steer}
      />
    </span>
  )
}

function TodoPart({ items, isAtWork }: Pick<NonNullable<Agenda['todos']>, 'items'> & { isAtWork: boolean }): ReactNode {
  const { t } = useTranslation()
  const left = items.filter(({ status }) => status !== 'completed')
  const next = left.find(({ status }) => status === 'in_progress') ?? left[0]
  const progress = t('agenda.progress', { done: items.length - left.length, count: items.length })
  return (
    <Part
      icon={ListChecks}
      name={t('agenda.todos')}
      state={<span data-numeric>{next && !isAtWork ? `${progress} · ${t('todoStates.unfinished')}` : progress}</span>}
      gist={next?.text}
    >
      <Todos todos={items} isAtWork={isAtWork} />
    </Part>
  )
}

function WorkList({ work, sessionId }: { work: OpenWork[]; sessionId: string | undefined }): ReactNode {
  const { t } = useTranslation()
  const canStop = useHasControls() && sessionId !== undefined
  return (
    <div className={styles.work}>
      <ul>
        {work.map((each) => (
          <Work key={each.row.id} work={each} sessionId={canStop ? sessionId : undefined} />
        ))}
      </ul>
      {canStop && <p>{t('agenda.stopHint')}</p>}
    </div>
  )
}

function Work({ work: { row, workId }, sessionId }: { work: OpenWork; sessionId: string | undefined }): ReactNode {
  const { t } = useTranslation()
  const { jump } = useViewing()
  const [isStopping, setStopping] = useState(false)
  const { kind } = row.work!
  const child = kind === 'subagent' ? row.children?.[0] : undefined
  function stop(): void {
    setStopping(true)
    attempt(api.stopWork(sessionId!, workId!).finally(() => setStopping(false)))
  }
  return (
    <li>
      <Dot tone="busy">{t(`agenda.${kind}`)}</Dot>
      {child ? (
        <ChildName child={child} />
      ) : (
        <button className="mono clip" title={row.subject} onClick={() => jump(row.id)}>
          {row.subject}
        </button>
      )}
      {sessionId !== undefined && workId !== undefined && (
        <Button
          icon={CircleStop}
          aria-label={t('agenda.stopNamed', { name: child?.title ?? row.subject })}
          isPending={isStopping}
          onPress={stop}
        >
          {t('agenda.stop')}
        </Button>
      )}
    </li>
  )
}
