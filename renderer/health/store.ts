import { create } from 'zustand'
import type { FileHealth } from '#shared/health.ts'
import { showScreen } from '../window/navigation.ts'

export const useHealth = create<{ selected: string | undefined }>(() => ({ selected: undefined }))

/** The logs of one export share a path. */
export function idOf({ session, path }: FileHealth): string {
  return session?.key ?? path
}

export function showHealthOf(selected: string): void {
  useHealth.setState({ selected })
  showScreen('health')
}
