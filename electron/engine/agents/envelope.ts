import type { FollowUp } from '#shared/agents.ts'
import { kindOf } from './kinds/kinds.ts'
import type { Task } from './task.ts'

/** What agents are told. The headings and tags are dsh-herdr's, so that habits made for it keep working. */

const OBJECTIVE = '## Objective'
const DELIVERABLE = '## Deliverable (required)'

export const FOLLOW_UP_TAG = '<agent-message'

const SCOPES: Record<string, string> = {
  worker: 'Do the work, test it, and leave alone whatever the objective does not concern.',
  reviewer: 'Only read and judge. Change no file in the working folder.',
}

const REPORT_IN_ANSWER = `Your last reply is your report: a line of summary, then what you changed and how you tested it. Begin it with BLOCKED: if you need a decision or a review, and with FAILED: if the objective cannot be met. Edit only inside cwd.`

/** How a round went, where an answer says so in the words that it was asked for. */
export function declaredInAnswer(answer: string): 'blocked' | 'failed' | undefined {
  const word = /^[\s*#]*(BLOCKED|FAILED)\**:/.exec(answer)?.[1]
  return word?.toLowerCase() as 'blocked' | 'failed' | undefined
}

interface ReportPaths {
  result: string
  inbox: string
}

function reportInFiles(paths: ReportPaths): string {
  return `When you stop, write ${paths.result} in this form, each field on one line:

---
status: completed, blocked or failed
summary: one sentence
tests: what you ran, and how it went
files: the paths that you changed, separated by commas, or none
---
Anything else that the reader should know.

End your reply with a short summary, and then the line: COMPLETE ${paths.result}

## Reporting back to DSH
If you need a decision or a review, add one line such as {"type":"BLOCKED","text":"..."} to ${paths.inbox}, write the result with the status blocked, and stop. The other types are REVIEW_REQUEST and NOTE. Apart from these two files, edit only inside cwd.`
}

export function envelope(task: Task, paths: ReportPaths, deadline: number): string {
  return typable(`${tagOf(task)}
role: ${task.role}
from: dsh:orchestrator
cwd: ${task.cwd}
deadline: ${new Date(deadline).toISOString()}

${OBJECTIVE}
${task.objective}

${DELIVERABLE}
${kindOf(task.kind).reportsIn === 'files' ? reportInFiles(paths) : REPORT_IN_ANSWER}

## Scope
${SCOPES[task.role]}

## Review format (when role=reviewer)
Give each finding one line: [BLOCKER], [MAJOR], [MINOR] or [NIT], then path:line, the problem, why it matters, and your evidence. Add UNSURE where you are in doubt.`)
}

export function tagOf({ taskId }: Task): string {
  return `[DSH-HERDR TASK ${taskId}]`
}

/** Whether a prompt in a transcript is this task or a follow-up, and not something that was typed in the pane. */
export function isOurPrompt(task: Task, prompt: string): boolean {
  return prompt.includes(tagOf(task)) || prompt.includes('<agent-message from="dsh:orchestrator"')
}

export function objectiveIn(prompt: string): string {
  const start = prompt.indexOf(`${OBJECTIVE}\n`)
  const end = prompt.lastIndexOf(DELIVERABLE)
  return (start >= 0 && end > start ? prompt.slice(start + OBJECTIVE.length, end) : prompt).trim()
}

export function followUp(to: Pick<Task, 'name' | 'kind'>, { text, kind, round = 1 }: FollowUp): string {
  const report = kindOf(to.kind).reportsIn === 'files' ? 'update result.md, and report COMPLETE' : 'and report'
  const findings = `REVIEW_FINDINGS round ${round}
Fix every BLOCKER and MAJOR finding. Fix the others or say why not. Then test again, ${report}.`
  const heading = kind === 'REVIEW_FINDINGS' ? [findings] : kind === undefined || kind === 'ANSWER' ? [] : [kind]
  return [`${FOLLOW_UP_TAG} from="dsh:orchestrator" to="${to.name}">`, ...heading, text, '</agent-message>'].join('\n')
}

/** A prompt is typed into a terminal, where an escape could end the paste and run the rest as keys. */
export function typable(text: string): string {
  return text
    .replace(/\r\n?/g, '\n')
    .replace(/(?![\n\t])\p{Cc}/gu, '')
    .trim()
}
