import { extname } from 'node:path'
import type { CallRow } from '#shared/rows.ts'
import type { Content, Section } from '#shared/session.ts'
import { head, withoutEscapes } from '#shared/text.ts'
import { textOf, type Block, type Result } from '../log/events/event.ts'
import { fields, integer, items, prettyJson, string, type Json } from '../json.ts'
import { isShell, mayEditFiles, startsSubagent } from '../log/tools.ts'
import { changesOf, DIFF_LINES, type Change } from './changes.ts'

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

/** A call the way a person reads it. To give another tool a view of its own, add it here. */
export function callSections(row: CallRow, args: Json | undefined, result: Result | undefined): Section[] {
  const { tool } = row
  const output = (kind: 'terminal' | 'markdown'): Section[] => blockSections(result?.blocks ?? [], 'output', kind)
  if (!args) return output('terminal')
  if (isShell(tool)) {
    const content = code(string(args.command) ?? '', tool === 'pwsh' ? 'powershell' : 'shellscript')
    return [{ label: 'command', content }, ...output('terminal')]
  }
  if (tool === 'run_code') {
    return [{ label: 'program', content: code(string(args.code) ?? '', 'typescript') }, ...output('terminal')]
  }
  if (startsSubagent(tool)) {
    const task = blockSections([{ type: 'text', text: string(args.prompt) ?? '' }], 'task', 'markdown')
    // The result of one that works in the background is only its id.
    return row.work ? task : [...task, ...output('markdown')]
  }
  if (tool === 'workflow' && typeof args.script === 'string') {
    return [{ label: 'program', content: code(args.script, 'typescript') }, ...output('terminal')]
  }
  if (tool === 'present' && !row.isError) return [presentedSection(args)]
  if (tool === 'todo_write' && !row.isError) return [todoSection(args)]
  const special = mayEditFiles(tool) ? diffSections(args, result) : tool === 'read' ? fileSections(result) : []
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

function diffSections(args: Json, result: Result | undefined): Section[] {
  return changesOf(args, result)
    .slice(0, SECTIONS)
    .map((change) => ({ label: 'changes', content: diff(change) }))
}

export function diff({ path, lines, length }: Change): Extract<Content, { kind: 'diff' }> {
  const shown = lines.map(({ sign, text }) => ({
    sign,
    text: text.length > DIFF_LINE_CHARS ? `${head(text, DIFF_LINE_CHARS)}…` : text,
  }))
  return { kind: 'diff', path, lines: shown, omittedLines: length - shown.length }
}

function fileSections(result: Result | undefined): Section[] {
  const lines = items(result?.meta.lines).map(fields)
  if (!result || lines.length === 0) return []
  const text = lines.map((line) => string(line.text) ?? '').join('\n')
  const language = string(result.meta.lang) ?? extname(string(result.meta.path) ?? '').slice(1)
  return [{ label: 'file', content: code(text, language, integer(lines[0]!.number) ?? 1) }]
}

function presentedSection(args: Json): Section {
  const files = items(args.files).slice(0, SECTIONS).map(fields)
  const named = files.map(
    ({ path, description }) =>
      [path, description].map((text) => head(string(text) ?? '', DIFF_LINE_CHARS)) as [string, string],
  )
  return {
    label: 'presented',
    content: { kind: 'fields', fields: named, text: JSON.stringify(Object.fromEntries(named), null, 2) },
  }
}

function todoSection(args: Json): Section {
  const todos = items(args.todos)
    .slice(0, DIFF_LINES)
    .map(fields)
    .map((todo) => ({ text: head(string(todo.content) ?? '', DIFF_LINE_CHARS), status: string(todo.status) ?? '' }))
  return { label: 'todos', content: { kind: 'todos', todos } }
}
