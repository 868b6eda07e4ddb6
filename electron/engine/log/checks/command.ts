import type { Checked } from '#shared/concerns.ts'
import { programOf, purposeOf, unwrapped, type MayCheck } from './programs.ts'
import { stagesOf, type Stage } from './stages.ts'

/** Which tests, or which build. */
export interface Scope {
  checked: Checked
  language: string | undefined
  /** Where the command went before it ran this. */
  folder: string
  targets: string[]
}

export interface Check extends Scope {
  isScript: boolean
  /** A pipe, `||` or a later command keeps its failure from being the command's. */
  isMasked: boolean
  /** No later program could have been the one that failed. */
  isLast: boolean
}

export interface FileChange {
  path: string
  isRemoval: boolean
  /** The same command had run a check before. */
  isAfterCheck: boolean
}

/** What a shell command sets out to do. */
export interface Intent {
  checks: Check[]
  changes: FileChange[]
  /** Set if it also does something that is not understood. */
  other: MayCheck | undefined
  restores: boolean
  waits: boolean
  /** It prints a log that it did not write, so a summary in its output may be an old one. */
  showsOldLog: boolean
  /** It runs a check again, so only the last summary counts. */
  repeats: boolean
}

const SHELLS = /^(?:(?:ba|z|da)?sh|pwsh|powershell)$/
const LOG_FILE = /\.(?:log|txt|out|md|xml|tap)$/i
const CONDITION = /^(?:if|while|until|!)$/
const MAX_STAGES = 1000
const MAX_DEPTH = 3
const MAX_PARTS = 32
const DOUBT: MayCheck[] = ['no', 'perhaps', 'likely']

/** With the commands inside `bash -c` in its place. */
function flatStages(command: string, depth = 0): Stage[] | undefined {
  const stages = stagesOf(command)
  if (!stages) return undefined
  const flat: Stage[] = []
  for (const stage of stages) {
    // A condition's status is not the command's.
    if (CONDITION.test(stage.words[0] ?? '')) stage.next = '||'
    const words = (stage.words = unwrapped(stage.words))
    const isShell = depth < MAX_DEPTH && SHELLS.test(programOf(words[0] ?? ''))
    const flag = isShell ? words.findIndex((word) => /^-(?:[a-z]{0,3}c|Command)$/.test(word)) : -1
    const inner = flag > 0 ? flatStages(words[flag + 1] ?? '', depth + 1) : undefined
    const last = inner?.pop()
    if (last) flat.push(...inner!, { words: last.words, writes: [...last.writes, ...stage.writes], next: stage.next })
    else flat.push(stage)
    if (flat.length > MAX_STAGES) return undefined
  }
  return flat
}

export function noIntent(changes: FileChange[] = []): Intent {
  return { checks: [], changes, other: undefined, restores: false, waits: false, showsOldLog: false, repeats: false }
}

export function intentOf(command: string): Intent {
  const intent = noIntent()
  const stages = flatStages(command)
  if (!stages) return { ...intent, other: 'likely' }
  const { checks, changes } = intent
  const written = new Set<string>()
  let folder = ''
  let stopsAtFailure = false
  let failsWithPipe = false
  /** The checks whose status the next stage can still take the place of. */
  let inPipe: Check[] = []

  for (let at = 0; at < stages.length; at++) {
    const { words, writes, next } = stages[at]!
    const purpose = purposeOf(words)
    const change = (path: string, isRemoval = false): void => {
      written.add(path)
      const full = folder === '' || /^(?:[/$~]|\w:)/.test(path) ? path : `${folder}/${path}`
      if (changes.length < MAX_PARTS) changes.push({ path: full, isRemoval, isAfterCheck: checks.length > 0 })
    }
    if (words[0] === 'cd') folder = words[1] ?? ''
    if (words[0] === 'set') {
      stopsAtFailure ||= words.some((word) => /^-[a-z]{0,5}e/.test(word))
      failsWithPipe ||= words.includes('pipefail')
    }
    if (words[0] !== 'echo') for (const check of checks) check.isLast &&= failsWithPipe && inPipe.includes(check)
    // What a check prints is a report, not an edit.
    for (const path of writes) {
      if (purpose.kind === 'check') written.add(path)
      else change(path)
    }
    switch (purpose.kind) {
      case 'look':
        intent.showsOldLog ||=
          (words[0] === 'git' && /^(?:log|show)$/.test(words[1] ?? '')) ||
          (words[0] !== 'echo' && words.some((word) => LOG_FILE.test(word) && !written.has(word)))
        break
      case 'wait':
        intent.waits = true
        break
      case 'restore':
        // What ran before it has tried code that is no longer there.
        if (checks.splice(0).length > 0) intent.other = 'perhaps'
        intent.other ??= 'no'
        intent.restores = true
        break
      case 'write':
      case 'remove':
        if (purpose.paths.length === 0) intent.other ??= 'no'
        for (const path of purpose.paths) {
          if (inPipe.length > 0) written.add(path)
          else change(path, purpose.kind === 'remove')
        }
        break
      case 'other':
        intent.other = DOUBT[Math.max(DOUBT.indexOf(intent.other ?? 'no'), DOUBT.indexOf(purpose.mayCheck))]
        break
      case 'check':
        for (const checked of checks.length < MAX_PARTS ? purpose.checked : []) {
          const { language, isScript } = purpose
          const targets = purpose.targets.slice(0, MAX_PARTS)
          const check = { checked, language, folder, targets, isScript, isMasked: false, isLast: true }
          const earlier = checks.findIndex((other) => covers(other, check) && covers(check, other))
          if (earlier >= 0) checks.splice(earlier, 1)
          intent.repeats ||= earlier >= 0
          checks.push(check)
          inPipe.push(check)
        }
    }
    const goesOn = next === '&' || next === '||' || (next === ';' && !stopsAtFailure && at < stages.length - 1)
    for (const check of goesOn ? checks : next === '|' && !failsWithPipe ? inPipe : []) check.isMasked = true
    if (next !== '|') inPipe = []
  }
  return intent
}

/** Whether one run takes in all that another did. */
export function covers(wide: Scope, narrow: Scope): boolean {
  const isWithin = (target: string): boolean =>
    wide.targets.some((other) => target === other || target.startsWith(`${other}/`) || target.startsWith(`${other}:`))
  const isNoNarrower =
    wide.targets.every((target) => narrow.targets.includes(target)) ||
    (narrow.targets.length > 0 && narrow.targets.every(isWithin))
  return (
    wide.checked === narrow.checked &&
    wide.folder === narrow.folder &&
    (wide.language === narrow.language || wide.language === undefined || narrow.language === undefined) &&
    isNoNarrower
  )
}
