import { useEffect, useId } from 'react'
import { create } from 'zustand'
import { withoutSent, withRefused } from '#shared/drafts.ts'
import { toProblem, type Problem } from '#shared/errors.ts'
import { api } from '../engine/api.ts'
import { attempt, warn } from '../window/notices.ts'

/** Given the draft's name, the engine takes the text out of the stored draft in the same write as it stores the message. */
export type Send = (text: string, draftName: string) => Promise<unknown>

export interface Draft {
  name: string
  text: string
  isSending: boolean
  refusal: Problem | undefined
  write: (text: string) => void
  /** Hands the text over. It leaves the box once it is stored or sent, and comes back if it is refused. */
  submit: (send: Send) => void
  /** Says beside the box why something that was tried there failed. */
  refuse: (error: unknown) => void
  forgetRefusal: () => void
}

interface Entry {
  /** Undefined until it is read or typed. */
  text?: string
  isSending?: boolean
  refusal?: Problem
  /** A send that was asked for during another. Any change to the text calls it off. */
  next?: Send
  /** How many boxes show it. */
  boxes: number
}

/** The drafts that are on screen or being sent, by name. A send outlives its box, and the next box takes it up. */
const useEntries = create<Record<string, Entry | undefined>>(() => ({}))

function entryOf(key: string): Entry {
  return useEntries.getState()[key] ?? { boxes: 0 }
}

function change(key: string, changes: Partial<Entry>): void {
  const entry = { ...entryOf(key), ...changes }
  const { [key]: _, ...others } = useEntries.getState()
  useEntries.setState(entry.boxes > 0 || entry.isSending ? { ...others, [key]: entry } : others, true)
}

function refuse(key: string, error: unknown): void {
  if (entryOf(key).boxes > 0) change(key, { refusal: toProblem(error) })
  else warn(toProblem(error))
}

function store(name: string, text: string): Promise<void> {
  return api.saveDraft(name, text).catch((error: unknown) => refuse(name, error))
}

/** Does to the window's copy of a draft, if it has one, what the engine has done to the stored one. */
export function giveBack(name: string, text: string): void {
  const shown = entryOf(name).text
  if (shown === undefined) return
  change(name, { text: withRefused(shown, text) })
  void store(name, withRefused(shown, text))
}

/** Writes after whatever a draft holds, whether or not a box shows it. A text that is there already is not added again. */
export async function addToDraft(name: string, text: string): Promise<void> {
  const stored = await api.draft(name)
  const { text: before = stored, boxes } = entryOf(name)
  if (before.includes(text)) return
  const after = before === '' ? text : `${before}\n\n${text}`
  if (boxes > 0) change(name, { text: after, next: undefined })
  await api.saveDraft(name, after)
}

/** Hands what a box holds to the box of a new session, which has just shown. */
export function moveDraft(from: string, to: string): void {
  const { text } = entryOf(from)
  if (!text) return
  change(from, { text: '', next: undefined })
  change(to, { text })
  attempt(api.saveDraft(to, text).then(() => store(from, entryOf(from).text ?? '')))
}

/** For as long as a box shows a draft. Returns what to call when it no longer does. */
export function showDraft(key: string, name: string | undefined): () => void {
  change(key, { boxes: entryOf(key).boxes + 1 })
  const restore = (stored: string): void => change(key, { text: entryOf(key).text ?? (stored || undefined) })
  if (name !== undefined) api.draft(name).then(restore, (error: unknown) => refuse(key, error))
  return () => change(key, { boxes: entryOf(key).boxes - 1 })
}

/** A draft as it is now. One without a name is not stored. */
export function draftOf(key: string, name: string | undefined, initial = ''): Draft {
  const { text = initial, isSending = false, refusal } = entryOf(key)
  const latest = (): string => entryOf(key).text ?? initial

  function write(typed: string): void {
    change(key, { text: typed, refusal: undefined, next: undefined })
    if (name !== undefined) void store(name, typed)
  }

  async function submit(send: Send): Promise<void> {
    if (entryOf(key).isSending) return change(key, { next: send })
    const sent = latest()
    change(key, { isSending: true, refusal: undefined, next: undefined })
    const sending = send(sent, key).then(
      () => undefined,
      (error: unknown) => ({ error }),
    )
    const isTaken = await api.draftTaken(key).catch(() => false)
    if (isTaken) write(withoutSent(latest(), sent))
    const failure = await sending
    if (!failure && !isTaken) write(withoutSent(latest(), sent))
    if (failure && isTaken) write(withRefused(latest(), sent))
    if (failure) refuse(key, failure.error)
    const { next, boxes } = entryOf(key)
    change(key, { isSending: false })
    if (next && boxes > 0 && !failure && latest() !== '') await submit(next)
  }

  const forgetRefusal = (): void => change(key, { refusal: undefined })
  return {
    name: key,
    text,
    isSending,
    refusal,
    write,
    refuse: (error) => refuse(key, error),
    forgetRefusal,
    submit: (send) => void submit(send),
  }
}

/** A text that is being written. With a name it is stored at each keystroke, and outlives the app. */
export function useDraft(name: string | undefined, initial = ''): Draft {
  const unnamed = useId()
  const key = name ?? unnamed
  useEntries((entries) => entries[key])
  useEffect(() => showDraft(key, name), [key, name])
  return draftOf(key, name, initial)
}
