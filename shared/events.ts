import type { Destination } from './inbox.ts'
import type { Screen } from './screens.ts'

export type Thread = 'engine' | 'viewer' | 'library'
export type MenuCommand =
  | 'new-session'
  | 'new-agent'
  | Screen
  | 'open'
  | 'open-folder'
  | 'save-report'
  | 'search'
  | 'help'
  | 'back'
  | 'forward'

/** What the window is told unasked. Which answers each outdates is declared with the calls. */
export type AppEvent =
  | { kind: 'session-changed'; key: string }
  | { kind: 'library-changed' }
  | { kind: 'status-changed' }
  | { kind: 'settings-changed' }
  | { kind: 'originals-changed' }
  | { kind: 'repair-progressed' }
  | { kind: 'link-changed' }
  | { kind: 'receipts-changed' }
  | { kind: 'answer-changed'; key: string }
  | { kind: 'inbox-changed' }
  | { kind: 'asks-changed' }
  | { kind: 'agents-changed' }
  | { kind: 'restarted'; thread: Thread }
  | { kind: 'limits-changed' }
  | { kind: 'files-waiting' }
  /** The session `shown` can be opened, though the import of the path `from` is still under way. */
  | { kind: 'import-readable'; shown: string; from: string }
  | { kind: 'go-to'; destination: Destination }
  | { kind: 'menu'; command: MenuCommand }
