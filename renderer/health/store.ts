import type { FileHealth } from '#shared/health.ts'
import { screenState } from '../window/kept.ts'
import { showScreen } from '../window/navigation.ts'

export const useHealth = screenState<{ selected: string | undefined }>('health', { selected: undefined })

/** The logs of one export share a path. */
export function idOf({ session, path }: FileHealth): string {
  return session?.key ?? path
}

export function showHealthOf(selected: string): void {
  useHealth.setState({ selected })
  showScreen('health')
}
