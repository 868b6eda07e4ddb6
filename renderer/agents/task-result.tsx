import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { AgentRow, TaskDetail } from '#shared/agents.ts'
import { api } from '../engine/api.ts'
import { Code } from '../text/code.tsx'
import { Markdown } from '../text/markdown.tsx'
import { Button } from '../ui/button.tsx'
import { Part } from '../ui/part.tsx'
import { attempt, tell } from '../window/notices.ts'
import { showOverlay } from '../window/overlays.ts'
import { reviewRequest, reviewSummary } from './review.ts'
import styles from './task.module.css'

export function TaskResult({ agent, detail }: { agent: AgentRow; detail: TaskDetail }): ReactNode {
  const { t } = useTranslation()
  const { answer, result } = detail
  const copy = (): void => attempt(api.copy(reviewSummary(agent, detail)).then(() => tell(t('copied'))))
  return (
    <>
      <div className={`${styles.actions} ${styles.none}`}>
        <Button
          isDisabled={!agent.hasFolder}
          onPress={() => showOverlay({ kind: 'new-agent', preset: reviewRequest(agent, detail) })}
        >
          {t('agents.result.review')}
        </Button>
        <Button onPress={copy}>{t('agents.result.copy')}</Button>
      </div>
      {!answer && !result && <p className={`dim ${styles.none}`}>{t('agents.result.none')}</p>}
      {answer && answer.source !== 'result' && (
        <Part label={t(`agents.result.${answer.source}`)}>
          {answer.source === 'pane' ? <Code text={answer.text} language="text" /> : <Markdown text={answer.text} />}
        </Part>
      )}
      {result && (
        <Part label={t(result.isEarlier ? 'agents.result.earlier' : 'agents.result.file')}>
          {Object.entries(result.meta).map(([name, value]) => (
            <p key={name} className="selectable">
              <span className="mono dim">{name}:</span> {value}
            </p>
          ))}
          <Markdown text={result.body} />
        </Part>
      )}
    </>
  )
}
