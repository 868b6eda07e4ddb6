import { useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { toProblem, type Problem } from '#shared/errors.ts'
import type { Leftover } from '#shared/landing.ts'
import { discardsWork } from '#shared/worktrees.ts'
import form from '../agents/form.module.css'
import { LossList } from '../agents/loss-list.tsx'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { Button } from '../ui/button.tsx'
import { Checkbox } from '../ui/checkbox.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { Refusal } from '../ui/refusal.tsx'
import { tell } from '../window/notices.ts'
import { closeOverlay } from '../window/overlays.ts'
import styles from './landing.module.css'

/** Closes a task and the attempts that were started with it, and removes their worktrees and branches. */
export function CleanUpDialog({ id }: { id: string }): ReactNode {
  const { t } = useTranslation()
  const { data: all, error, isFetching, refetch } = useCall('leftovers', [id])
  const [ticks, setTicks] = useState<Record<string, boolean>>({})
  const [agreed, setAgreed] = useState<string>()
  const [refusals, setRefusals] = useState<Record<string, Problem>>({})
  const [isBusy, setBusy] = useState(false)

  const isChosen = (one: Leftover): boolean => !one.problem && (ticks[one.id] ?? !one.isAtWork)
  const chosen = all?.filter(isChosen) ?? []
  /** Consent holds for exactly these losses. */
  const stamps = chosen.flatMap(({ loss }) => (loss && discardsWork(loss) ? loss.stamp : [])).join()

  async function remove(): Promise<void> {
    setBusy(true)
    const refused: typeof refusals = {}
    for (const { id: one, isAtWork, loss } of chosen)
      await api.clearAway(one, { force: isAtWork, discardWork: loss?.stamp }).catch((failure: unknown) => {
        refused[one] = toProblem(failure)
      })
    if (Object.keys(refused).length === 0) {
      tell(t('landing.cleanUp.done', { count: chosen.length }))
      return closeOverlay()
    }
    setRefusals(refused)
    await refetch()
    setBusy(false)
  }

  return (
    <Dialog title={t('landing.cleanUp.title')} wide onClose={() => isBusy || closeOverlay()}>
      <div className={styles.body}>
        <div className={form.stack}>
          <p>{t(all?.length === 0 ? 'landing.cleanUp.nothing' : 'landing.cleanUp.hint')}</p>
          {error ? <Refusal problem={toProblem(error)} /> : !all && <p className="dim">{t('agents.loss.looking')}</p>}
          {all?.map((one) => {
            const problem = one.problem ?? refusals[one.id]
            const hasChanged = problem?.reason === 'unmerged-work' || problem?.reason === 'work-changed'
            return (
              <section key={one.id} className={styles.leftover} aria-label={one.name}>
                <Checkbox value={isChosen(one)} onChange={(isOn) => setTicks({ ...ticks, [one.id]: isOn })}>
                  <span>
                    {one.name} {one.isAtWork && <span data-tone="unsure">{t('landing.cleanUp.atWork')}</span>}
                  </span>
                </Checkbox>
                {hasChanged ? (
                  <p role="alert" data-tone="unsure">
                    {t('agents.loss.changed')}
                  </p>
                ) : (
                  problem && <Refusal problem={problem} />
                )}
                {one.loss && isChosen(one) && <LossList loss={one.loss} />}
              </section>
            )
          })}
        </div>
        {stamps !== '' && (
          <Checkbox value={agreed === stamps} onChange={(isOn) => setAgreed(isOn ? stamps : undefined)}>
            {t('agents.close.discard')}
          </Checkbox>
        )}
        <footer>
          <Button isDisabled={isBusy} onPress={closeOverlay}>
            {t('cancel')}
          </Button>
          <Button
            primary
            isDisabled={isBusy || isFetching || chosen.length === 0 || (stamps !== '' && agreed !== stamps)}
            onPress={() => void remove()}
          >
            {t('landing.cleanUp.confirm', { count: chosen.length })}
          </Button>
        </footer>
      </div>
    </Dialog>
  )
}
