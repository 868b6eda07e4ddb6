import type { CallRow } from '#shared/rows.ts'
import type { Content, Section } from '#shared/session.ts'
import { head, withoutEscapes } from '#shared/text.ts'
import { textOf, type Action, type Block } from '../log/events/event.ts'
import { prettyJson, type Json } from '../json.ts'
import type { Log } from '../log/log.ts'
import { changesOf, goneBy, DIFF_LINES, type Change } from './changes.ts'
import { callOf, resultOf } from './texts.ts'

const SHOWN_CHARS = 100_000
const DIFF_LINE_CHARS = 2000
const SECTIONS = 50

export const CUT_MARK = '\n⋯\n'

/** Keeps both ends of a long text, because a command's verdict is usually at its end. */
function clip(text: string): { text: string; omittedChars: number } {
  if (text.length <= SHOWN_CHARS) return { text, omittedChars: 0 }
  const kept = `${head(text, SHOWN_CHARS / 2)}${CUT_MARK}${text.slice(-SHOWN_CHARS / 2).toWellFormed()}`
  return { text: kept, omittedChars: text.length - SHOWN_CHARS }
}

export function code(text: string, language: string, firstLine?: number): Content {
  return { kind: 'code', language, firstLine, ...clip(text) }
}

export function blockSections(
  blocks: Block[],
  label: Section['label'],
  kind: 'terminal' | 'markdown' | 'text',
): Section[] {
  const text = withoutEscapes(textOf(blocks))
  const attachments = blocks.flatMap((block): Content[] => {
    if (block.type === 'image') return [{ kind: 'image', attachmentId: block.attachmentId, name: block.name }]
    return block.type === 'other' ? [{ kind: 'text', ...clip(block.label) }] : []
  })
  return [
    ...(text.trim() === '' ? [] : [{ label, content: { kind, ...clip(text) } }]),
    ...attachments.slice(0, SECTIONS).map((content) => ({ label: 'attachment' as const, content })),
  ]
}

/** A call the way a person reads it. */
export function callSections(log: Log, row: CallRow): Section[] {
  const call = callOf(log, row)
  const result = resultOf(log, row)
  const output = (kind: 'terminal' | 'markdown'): Section[] => blockSections(result?.blocks ?? [], 'output', kind)
  if (!call?.args) return output('terminal')
  const { action, args } = call
  if (action.kind === 'shell') {
    return [{ label: 'command', content: code(action.command ?? '', action.language) }, ...output('terminal')]
  }
  if ('code' in action && action.code !== undefined) {
    return [{ label: 'program', content: code(action.code, 'typescript') }, ...output('terminal')]
  }
  if (action.kind === 'delegate' && action.task !== undefined) {
    const task = blockSections([{ type: 'text', text: action.task }], 'task', 'markdown')
    // The result of one that works in the background is only its id.
    return row.work ? task : [...task, ...output('markdown')]
  }
  if (action.kind === 'present' && !row.isError) return [presentedSection(action)]
  if (action.kind === 'todos' && !row.isError) return [todoSection(action)]
  const file = action.kind === 'read' && result ? log.format.tools.fileIn?.(result) : undefined
  const special: Section[] = action.kind === 'edit' ? diffSections(changesOf(log, row)) : []
  if (file) special.push({ label: 'file', content: code(file.text, file.language, file.firstLine) })
  if (special.length > 0)
    return row.isError || row.outcome === 'tool-error' ? [...output('terminal'), ...special] : special
  return [{ label: 'request', content: request(row, args) }, ...output('terminal')]
}

/** Plain arguments read as a list. Nested ones need JSON to keep their shape. */
function request(row: CallRow, args: Json): Content {
  const text = prettyJson(args) ?? row.subject
  const entries = Object.entries(args)
  const isPlain = entries.length > 0 && entries.every(([, value]) => typeof value !== 'object')
  if (!isPlain || entries.length > SECTIONS || text.length > SHOWN_CHARS) return code(text, 'json')
  return { kind: 'fields', fields: entries.map(([name, value]) => [name, String(value)]), text }
}

function diffSections(changes: ReturnType<typeof changesOf>): Section[] {
  return changes.slice(0, SECTIONS).map((change) => ({ label: goneBy(change) ?? 'changes', content: diff(change) }))
}

export function diff({ path, lines, length }: Change): Extract<Content, { kind: 'diff' }> {
  const shown = lines.map(({ sign, text }) => ({
    sign,
    text: text.length > DIFF_LINE_CHARS ? `${head(text, DIFF_LINE_CHARS)}…` : text,
  }))
  return { kind: 'diff', path, lines: shown, omittedLines: length - shown.length }
}

function presentedSection({ files }: Extract<Action, { kind: 'present' }>): Section {
  const named = files
    .slice(0, SECTIONS)
    .map(({ path, description }): [string, string] => [head(path, DIFF_LINE_CHARS), head(description, DIFF_LINE_CHARS)])
  return {
    label: 'presented',
    content: { kind: 'fields', fields: named, text: JSON.stringify(Object.fromEntries(named), null, 2) },
  }
}

function todoSection(action: Extract<Action, { kind: 'todos' }>): Section {
  const todos = action.todos
    .slice(0, DIFF_LINES)
    .map(({ text, status }) => ({ text: head(text, DIFF_LINE_CHARS), status }))
  return { label: 'todos', content: { kind: 'todos', todos } }
}
