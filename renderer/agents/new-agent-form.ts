import { useEffect, useState } from 'react'
import { create } from 'zustand'
import { persist } from 'zustand/middleware'
import type { SpawnRequest } from '#shared/agents.ts'
import type { AgentChoice, Project, ProjectCommands } from '#shared/attempts.ts'
import { useCall } from '../engine/queries.ts'

export interface Form extends Partial<Omit<SpawnRequest, keyof AgentChoice>> {
  choices: AgentChoice[]
  /** Those that the user has changed here. */
  commands?: ProjectCommands
}

type Usual = Pick<Form, 'cwd' | 'machine' | 'isolated' | 'from' | 'choices'>

const useUsual = create<Usual>()(persist((): Usual => ({ choices: [{}] }), { name: 'new agent' }))

/** What New agent holds besides its prompt. It opens as it was left, unless it is opened for one purpose with a preset. */
export function useForm(preset: Partial<SpawnRequest> | undefined): [Form, (change: Partial<Form>) => void] {
  const [form, setForm] = useState<Form>(() => ({
    ...(preset ? { choices: [{}], ...preset } : useUsual.getState()),
    // With the key, a second press of Start gives the first agent.
    clientTaskId: crypto.randomUUID(),
  }))
  const { cwd, machine, isolated, from, choices } = form
  useEffect(() => {
    if (!preset) useUsual.setState({ cwd, machine, isolated, from, choices })
  }, [preset, cwd, machine, isolated, from, choices])

  function set(change: Partial<Form>): void {
    setForm((now) => {
      const next = { ...now, ...change }
      // A branch and commands are one folder's.
      const isSameFolder = next.cwd === now.cwd && next.machine === now.machine
      return isSameFolder ? next : { ...now, from: undefined, commands: undefined, ...change }
    })
  }
  return [form, set]
}

const TYPING_MS = 200

/** Undefined until it is known, and null outside a repository. A path that is being typed is not asked about. */
export function useProject(folder: string, machine: string | undefined): Project | null | undefined {
  const [settled, setSettled] = useState(folder)
  useEffect(() => {
    const timer = setTimeout(setSettled, TYPING_MS, folder)
    return () => clearTimeout(timer)
  }, [folder])
  const isAsked = settled === folder && folder.trim() !== ''
  const { data, isPlaceholderData } = useCall('project', isAsked ? [folder, machine ?? null] : undefined)
  return isPlaceholderData ? undefined : data
}
