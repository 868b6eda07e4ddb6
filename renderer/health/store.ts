import type { Repairs } from '#shared/health.ts'
import { screenState } from '../window/kept.ts'
import { showScreen } from '../window/navigation.ts'

/** The repaired copy that was saved last, and the file that it is of. */
export type Saved = Repairs & { id: string; copy: string }

export const useHealth = screenState<{
  view?: 'files' | 'originals'
  selected?: string
  saved?: Saved
  /** The id of the original that the last repair kept. */
  lastRepair?: string
}>('health', {})

export function showHealthOf(selected: string): void {
  useHealth.setState({ selected, view: 'files' })
  showScreen('health')
}
