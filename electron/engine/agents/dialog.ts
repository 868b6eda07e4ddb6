import { createHash } from 'node:crypto'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import type { Dialog } from '#shared/agents.ts'
import { fail } from '#shared/errors.ts'
import { visible } from '../visible.ts'
import type { Fleet } from './fleet.ts'
import { checkOurs, livePane } from './follow-up.ts'
import type { Agent } from './herdr/records.ts'
import { withKeyboard } from './keyboard.ts'
import { kindOf } from './kinds/kinds.ts'
import { HERE, readText } from './machine.ts'
import type { Task } from './task.ts'
import { waitingCalls } from './waiting-calls.ts'

/** What an agent asks on its screen, and the keys that answer it. Keys go only to what the user has been shown. */

// oxlint-disable-next-line no-control-regex
const STYLE = /(\x1b\[[\d;:]*m)/
/** Spinners, blinking dots and running clocks, which move while the question stays. */
const MOVING = /[\u2801-\u28ff●⏺•◦✢✳✶✻✽]|(?<=\(|Elapsed )(?:\d+[hm] )*[\d.]+s\b/g
/** A line with nothing to read. */
const ORNAMENT = /^[ \u2500-\u259f]*$/
const MOVES = new Set(['up', 'down', 'left', 'right'])
const REPAINT = { looks: 10, pauseMs: 50 }

/** An agent breaks and indents lines to fit its pane. */
function unwrapped(text: string): string {
  return text.replace(/\s/g, '')
}

/** Nothing tells where a dialog begins, and a command can imitate its frame, so it is the whole screen. */
export function dialogIn(
  screen: string,
  agent: Pick<Agent, 'terminal_id' | 'state_change_seq'>,
  calls: string[] = [],
  marked?: string,
): Dialog {
  const parts = screen
    .replaceAll('\r\n', '\n')
    .split(STYLE)
    .map((part) => (STYLE.test(part) ? part : visible(part)))
  const lines = parts
    .filter((part) => !STYLE.test(part))
    .join('')
    .split('\n')
  const text = [...lines, marked ? `Marked: ${marked}` : '']
    .flatMap((line) => (ORNAMENT.test(line) ? [] : line.trimEnd()))
    .join('\n')
  // The counter tells a question from an earlier one in the same words.
  const steady = [agent.terminal_id, agent.state_change_seq, text.replace(MOVING, ' ').replace(/ +/g, ' ')]
  const stamp = createHash('sha256').update(JSON.stringify(steady)).digest('hex')
  const shown = unwrapped(text)
  return { text, styled: parts.join(''), cutOff: calls.filter((call) => !shown.includes(unwrapped(call))), stamp }
}

async function dialogAt(fleet: Fleet, { machine, kind }: Task, agent: Agent, calls?: string[]): Promise<Dialog> {
  const screen = await fleet.herdr(machine).screen(agent.pane_id, 'ansi')
  return dialogIn(screen, agent, calls, kindOf(kind).readScreen?.(screen).marked)
}

export async function readDialog(fleet: Fleet, task: Task): Promise<Dialog> {
  const { agent } = await livePane(fleet, task)
  const calls = agent.agent_status === 'blocked' ? await waitingCalls(fleet.machine(task.machine), task) : []
  return dialogAt(fleet, task, agent, calls)
}

/** Resolves once the agent has repainted, or has had time to. `stamp` is that of the dialog which the user read. */
export async function sendKeys(fleet: Fleet, task: Task, keys: string[], stamp: string | undefined): Promise<void> {
  if (keys.length === 0 || !keys.every((key) => /^(?:[a-z0-9+]+|[^\s-])$/iu.test(key)))
    fail('bad-spawn', { name: 'keys' })
  await withKeyboard(fleet, task, async () => {
    const pane = await livePane(fleet, task)
    checkOurs(pane)
    const isShowing = async (): Promise<boolean> => (await dialogAt(fleet, task, pane.agent)).stamp === stamp
    if (!(await isShowing())) fail('dialog-changed')
    await fleet.herdr(task.machine).sendKeys(pane.pane_id, keys)
    // The keys are sent, so a pane that they have closed is no failure.
    for (let looks = 0; looks < REPAINT.looks && (await isShowing().catch(() => false)); looks++)
      await setTimeout(REPAINT.pauseMs)
  })
}

/** The command line reads in one process and answers in another, so what it printed last is kept in a file. */
function printedPath(fleet: Fleet, task: Task): string {
  return join(fleet.localFolder(task), 'printed-dialog')
}

export async function dialogToPrint(fleet: Fleet, task: Task): Promise<string> {
  const { text, cutOff, stamp } = await readDialog(fleet, task)
  await HERE.write(printedPath(fleet, task), stamp)
  return [text, ...cutOff.map((call) => `Not wholly on its screen. Its transcript has:\n${call}`)].join('\n\n')
}

/** Keys that only move the choice leave the dialog open, and it is returned to be printed again. */
export async function answerPrinted(fleet: Fleet, task: Task, keys: string[]): Promise<string | undefined> {
  await sendKeys(fleet, task, keys, (await readText(HERE, printedPath(fleet, task)))?.text)
  if (keys.every((key) => MOVES.has(key))) return dialogToPrint(fleet, task)
  await HERE.remove(printedPath(fleet, task))
  return undefined
}
