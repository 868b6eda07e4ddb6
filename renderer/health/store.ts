import type { FileHealth, Repair } from '#shared/health.ts'
import { screenState } from '../window/kept.ts'
import { showScreen } from '../window/navigation.ts'

/** The repaired copy that was saved last, and the session that it is of. */
export type Saved = Repair & { key: string; copy: string }

export const useHealth = screenState<{ selected?: string; saved?: Saved }>('health', {})

/** The logs of one export share a path. */
export function idOf({ session, path }: FileHealth): string {
  return session?.key ?? path
}

export function showHealthOf(selected: string): void {
  useHealth.setState({ selected })
  showScreen('health')
}
