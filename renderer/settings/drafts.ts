import { create } from 'zustand'
import { toProblem, type Problem } from '#shared/errors.ts'
import type { SettingName } from '#shared/settings.ts'
import { api } from '../engine/api.ts'
import { refetch } from '../engine/queries.ts'

/** What was typed into a setting's field and has not been taken, and why not. It outlives the screen. */
interface Draft {
  typed?: string
  refusal?: Problem
}

export const useDrafts = create<Partial<Record<SettingName, Draft>>>(() => ({}))

export function type(name: SettingName, typed: string): void {
  useDrafts.setState({ [name]: { typed } })
}

export function forget(name: SettingName): void {
  useDrafts.setState({ [name]: undefined })
}

/** Resolves to the refusal, if there is one. `typed` is the text that the value was made of. */
export function save(name: SettingName, value: unknown, typed?: string): Promise<Problem | undefined> {
  return settle(name, api.setSetting(name, value), typed)
}

export function saveFolder(folder: string, isWatched: boolean, typed?: string): Promise<Problem | undefined> {
  return settle('folders', api.watchFolder(folder, isWatched), typed)
}

async function settle(name: SettingName, saving: Promise<void>, typed?: string): Promise<Problem | undefined> {
  const refusal = await saving.then(() => undefined, toProblem)
  // The field goes back to showing the setting, which must be the new one by then.
  if (!refusal) await refetch('settings')
  useDrafts.setState((drafts) => {
    const now = drafts[name]?.typed
    return { [name]: { typed: !refusal && now === typed ? undefined : now, refusal } }
  })
  return refusal
}
