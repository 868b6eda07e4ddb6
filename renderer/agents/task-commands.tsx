import { useLayoutEffect, useRef, useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { AgentRow } from '#shared/agents.ts'
import { isPending, type CommandName, type RunView } from '#shared/attempts.ts'
import { toProblem } from '#shared/errors.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { duration, joined } from '../locales/format.ts'
import { LongText } from '../text/lines.tsx'
import { Fold } from '../ui/fold.tsx'
import { Part } from '../ui/part.tsx'
import { Refusal } from '../ui/refusal.tsx'
import { ActionButton } from './action-button.tsx'
import { CommandsDialog } from './commands-dialog.tsx'
import { CheckWord, MergeWord, RUN_TONES } from './evidence-words.tsx'
import { useEvidence, type Evidence } from './evidence.ts'
import styles from './task-commands.module.css'

/** A task's set-up and check, with their output, and whether its work merges. */
export function TaskCommands({ agent }: { agent: AgentRow }): ReactNode {
  const { t } = useTranslation()
  const { setUp, status, role, baseline, hasFolder, canStartAgain } = agent
  const evidence = useEvidence(agent)
  const { check, merge } = evidence
  const [isChanging, setChanging] = useState(false)
  const isOpen = status !== 'closed' && (hasFolder || canStartAgain)
  const change = (label: string): ReactNode => (
    <button className="link" onClick={() => setChanging(true)}>
      {label}
    </button>
  )
  return (
    <>
      {setUp && (
        <Part label={t('attempts.run.setUp')} action={canStartAgain && change(t('attempts.run.change'))}>
          <SetUp id={agent.id} run={setUp} />
        </Part>
      )}
      {check && (
        <Part label={t('attempts.run.check')} action={isOpen && change(t('attempts.run.change'))}>
          <Check agent={agent} evidence={evidence} />
        </Part>
      )}
      {!check && isOpen && baseline !== undefined && role !== 'reviewer' && (
        <Part label={t('attempts.run.check')} action={change(t('attempts.run.add'))}>
          {null}
        </Part>
      )}
      {merge && (
        <Part label={t('attempts.columns.merge')}>
          <p className="selectable">
            <span className="mono">{agent.from}</span> · <MergeWord merge={merge} />{' '}
            {merge.kind === 'failed' && merge.detail}
          </p>
          {merge.kind === 'conflicts' && <p className="mono dim selectable">{merge.paths.join(', ')}</p>}
        </Part>
      )}
      {isChanging && <CommandsDialog agent={agent} onDone={() => setChanging(false)} />}
    </>
  )
}

function SetUp({ id, run }: { id: string; run: RunView }): ReactNode {
  const { t } = useTranslation()
  const word = run.status === 'passed' ? t('attempts.run.done') : t(`attempts.words.${run.status}`)
  return <Run id={id} name="setUp" run={run} word={<span data-tone={RUN_TONES[run.status]}>{word}</span>} />
}

function Check({ agent, evidence }: { agent: AgentRow; evidence: Evidence }): ReactNode {
  const { t } = useTranslation()
  const { id, group, waitsFor, hasFolder, canStartAgain } = agent
  const { checkState, isOnlyTests, problem } = evidence
  const check = evidence.check!
  const { status, stale, line } = check
  const canRun = (group === 'finished' || waitsFor === 'answer') && hasFolder && !canStartAgain
  const again = canRun && (
    <ActionButton act={() => api.runCheck(id)}>
      {t(status === 'not-yet' ? 'attempts.run.now' : 'attempts.run.again')}
    </ActionButton>
  )
  return (
    <Run id={id} name="check" run={check} word={<CheckWord bare evidence={evidence} />} action={again}>
      {stale && (status === 'passed' || status === 'failed') && <p>{t(`attempts.run.stale.${status}`)}</p>}
      {stale && stale.paths.length > 0 && (
        <p className="dim selectable">{t('attempts.run.changed', { paths: stale.paths.join(', ') })}</p>
      )}
      {line && !stale && (
        <p className="mono selectable" data-tone="failed">
          {line}
        </p>
      )}
      {isOnlyTests && checkState === 'passed' && <p data-tone="unsure">{t('attempts.onlyTests')}</p>}
      {status === 'not-yet' && group !== 'finished' && group !== 'closed' && (
        <p className="dim">{t('attempts.run.afterRound')}</p>
      )}
      {status === 'waiting' && <p className="dim">{t('attempts.run.inTurn')}</p>}
      {problem && <Refusal problem={problem} />}
    </Run>
  )
}

interface RunProps {
  id: string
  name: CommandName
  run: RunView
  word: ReactNode
  /** Offered while there is nothing to stop. */
  action?: ReactNode
  children?: ReactNode
}

function Run({ id, name, run, word, action, children }: RunProps): ReactNode {
  const { t } = useTranslation()
  const { command, status, startedAt, durationMs, exitCode } = run
  const hasRun = status === 'running' || status === 'cut-short' || durationMs !== undefined
  const facts = joined(duration(durationMs), !!exitCode && t('attempts.run.exit', { exitCode }))
  return (
    <>
      <div className={styles.run}>
        <p className="selectable">
          <span className="mono">{command}</span> {word}
        </p>
        {isPending(run) ? (
          <ActionButton key="stop" act={() => api.stopCommand(id)}>
            {t('attempts.run.stop')}
          </ActionButton>
        ) : (
          action
        )}
      </div>
      {status === 'cut-short' && <p className="dim">{t('attempts.run.cutShort')}</p>}
      {children}
      {hasRun && (
        <Fold name={`${name} ${id}`} line={<span className="dim">{joined(t('attempts.run.output'), facts)}</span>}>
          <Output key={startedAt} id={id} name={name} command={command} />
        </Fold>
      )}
    </>
  )
}

/** It follows its end until the user scrolls away. */
function Output({ id, name, command }: { id: string; name: CommandName; command: string }): ReactNode {
  const { t } = useTranslation()
  const { data: output, error } = useCall('commandOutput', [id, name])
  const box = useRef<HTMLPreElement>(null)
  const isFollowing = useRef(true)
  useLayoutEffect(() => {
    if (output && isFollowing.current) box.current?.scrollTo({ top: box.current.scrollHeight })
  }, [output])
  if (error) return <Refusal problem={toProblem(error)} />
  if (!output) return output === '' && <p className="dim">{t('attempts.run.silent')}</p>
  return (
    <pre
      ref={box}
      role="log"
      aria-live="off"
      aria-label={t('attempts.run.outputOf', { command })}
      tabIndex={0}
      className={`mono scroll selectable ${styles.output}`}
      onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) =>
        (isFollowing.current = scrollHeight - scrollTop - clientHeight < 8)
      }
    >
      <LongText text={output} />
    </pre>
  )
}
