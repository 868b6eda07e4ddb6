import { useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { AgentRow } from '#shared/agents.ts'
import { DRAFTS } from '#shared/drafts.ts'
import { toProblem, type Problem } from '#shared/errors.ts'
import { makesCommit, type Landed, type LandingPlan } from '#shared/landing.ts'
import { Field } from '../agents/form.tsx'
import form from '../agents/form.module.css'
import { LandedText, UndoButton } from '../agents/landed.tsx'
import { useFleet } from '../agents/store.ts'
import { api } from '../engine/api.ts'
import { refetch, useCall } from '../engine/queries.ts'
import { useDraft } from '../messaging/use-draft.ts'
import { Button } from '../ui/button.tsx'
import { Checkbox } from '../ui/checkbox.tsx'
import { Segments } from '../ui/choices.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { LinesField } from '../ui/text-field.tsx'
import { useKept } from '../window/kept.ts'
import { closeOverlay, showOverlay } from '../window/overlays.ts'
import styles from './landing.module.css'
import { AskAgent, Obstacle } from './obstacle.tsx'
import { PlanFacts } from './plan-facts.tsx'

/** `reviewed` is the snapshot that the user has seen. */
export function LandDialog({ id, reviewed }: { id: string; reviewed: string }): ReactNode {
  const agent = useFleet()?.agents.find((row) => row.id === id)
  const [landed, setLanded] = useState<Landed>()
  if (!agent) return null
  return landed ? (
    <Outcome agent={agent} landed={landed} />
  ) : (
    <Landing agent={agent} reviewed={reviewed} onLanded={setLanded} />
  )
}

function Landing({
  agent,
  reviewed,
  onLanded,
}: {
  agent: AgentRow
  reviewed: string
  onLanded: (landed: Landed) => void
}): ReactNode {
  const { t } = useTranslation()
  const { id, from: branch } = agent
  const { data, error, isFetching, refetch: lookAgain } = useCall('landingPlan', [id, reviewed])
  const [way, setWay] = useKept<'merge' | 'squash'>('way of landing', 'merge')
  const { text: message, write } = useDraft(DRAFTS.landing(id), data?.message)
  const [acceptedStamp, setAcceptedStamp] = useState<string>()
  const [running, setRunning] = useState<AbortController>()
  const [refusal, setRefusal] = useState<Problem>()

  const plan = error ? undefined : data
  // A hook may change files as it fails, and what it said is the cause.
  const problem = error && refusal?.code !== 'LAND_HOOK_FAILED' ? toProblem(error) : refusal
  const squash = way === 'squash' || plan?.mustSquash === true
  const needsMessage = plan !== undefined && makesCommit(plan, squash)
  const acceptHooks = plan !== undefined && acceptedStamp === plan.stamp
  const isReady = !isFetching && (acceptHooks || !plan?.changedHooks.length) && (!needsMessage || message.trim() !== '')

  async function land({ stamp }: LandingPlan): Promise<void> {
    const stop = new AbortController()
    setRunning(stop)
    setRefusal(undefined)
    try {
      const landed = await api.land(id, { reviewed, stamp, squash, message, acceptHooks }, stop.signal)
      await refetch('fleet')
      write('')
      onLanded(landed)
    } catch (failure) {
      if (!stop.signal.aborted) setRefusal(toProblem(failure))
      setRunning(undefined)
      await lookAgain()
    }
  }

  return (
    // A stray click beside the dialog must not stop the hooks.
    <Dialog title={t('landing.title', { branch })} wide onClose={() => running ?? closeOverlay()}>
      <div className={styles.body}>
        <div className={form.stack}>
          {problem && <Obstacle problem={problem} />}
          {!plan && !error && <p className="dim">{t('landing.looking')}</p>}
          {plan && <PlanFacts name={agent.name} plan={plan} squash={squash} />}
        </div>
        {needsMessage && (
          <Field label={t('landing.messageBy', { author: plan.author })}>
            <LinesField
              label={t('landing.message')}
              maxLength={30_000}
              value={message}
              readOnly={running !== undefined}
              onChange={({ target }) => write(target.value)}
            />
          </Field>
        )}
        {plan && plan.changedHooks.length > 0 && (
          <Checkbox value={acceptHooks} onChange={(isOn) => setAcceptedStamp(isOn ? plan.stamp : undefined)}>
            {t('landing.acceptHooks')}
          </Checkbox>
        )}
        <footer>
          <div className="dim">
            {running
              ? t('landing.running')
              : plan &&
                !plan.mustSquash && (
                  <Segments
                    label={t('landing.way')}
                    value={way}
                    options={(['merge', 'squash'] as const).map((one) => [one, t(`landing.ways.${one}`)])}
                    onChange={setWay}
                  />
                )}
          </div>
          {problem && <AskAgent agent={agent} problem={problem} />}
          <Button onPress={() => (running ? running.abort() : closeOverlay())}>
            {t(running ? 'landing.stop' : 'cancel')}
          </Button>
          {error ? (
            <Button isPending={isFetching} onPress={() => (setRefusal(undefined), void lookAgain())}>
              {t('landing.lookAgain')}
            </Button>
          ) : (
            <Button primary isDisabled={!plan || !isReady || running !== undefined} onPress={() => void land(plan!)}>
              {t('landing.confirm')}
            </Button>
          )}
        </footer>
      </div>
    </Dialog>
  )
}

function Outcome({ agent, landed }: { agent: AgentRow; landed: Landed }): ReactNode {
  const { t } = useTranslation()
  return (
    <Dialog title={t('landing.done')} wide onClose={closeOverlay}>
      <div className={styles.body}>
        <div className={form.stack}>
          <p className="selectable">
            <LandedText landed={landed} /> {t('landing.notPushed')}
          </p>
          {landed.warning && (
            <>
              <p data-tone="unsure">{t('landing.laterHook')}</p>
              <pre className={`mono selectable ${styles.output}`}>{landed.warning}</pre>
            </>
          )}
          <p>{t(agent.attempt ? 'landing.offerAll' : 'landing.offerOne')}</p>
        </div>
        <footer>
          <div>
            <UndoButton id={agent.id} />
          </div>
          <Button autoFocus onPress={closeOverlay}>
            {t('landing.notNow')}
          </Button>
          <Button primary onPress={() => showOverlay({ kind: 'clean-up', id: agent.id })}>
            {t('landing.cleanUp.open')}
          </Button>
        </footer>
      </div>
    </Dialog>
  )
}
