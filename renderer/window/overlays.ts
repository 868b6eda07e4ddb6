import { create } from 'zustand'
import type { SpawnRequest } from '#shared/agents.ts'
import type { Edit } from '#shared/composing.ts'
import type { Cause, FailureFilter } from '#shared/library.ts'

export type ShareSubject =
  | { what: 'session'; key: string }
  | { what: 'report'; key: string }
  | { what: 'row' | 'group'; key: string; rowId: number }
  | { what: 'cause'; filter: FailureFilter; cause: Cause }

export type Overlay =
  | { kind: 'search' | 'help' | 'new-session' }
  | { kind: 'new-agent'; preset?: Partial<SpawnRequest> }
  | { kind: 'land'; id: string; reviewed: string }
  | { kind: 'clean-up'; id: string }
  | { kind: 'share'; subject: ShareSubject }
  | { kind: 'aside'; sessionId: string; turn?: number }
  | ({ kind: 'edit'; sessionId: string } & Edit)
  | { kind: 'rename' | 'archive'; sessionId: string; title: string }
  | { kind: 'relay'; fromId: string; text: string }

/** The one dialog that is open over the screen. */
export const useOverlay = create<{ open: Overlay | undefined }>(() => ({ open: undefined }))

export function showOverlay(open: Overlay): void {
  useOverlay.setState({ open })
}

export function closeOverlay(): void {
  useOverlay.setState({ open: undefined })
}

/** Tells later whether the dialog that is open now still is. The user may leave it, and open another, while it works. */
export function watchOverlay(): () => boolean {
  const { open } = useOverlay.getState()
  return () => useOverlay.getState().open === open
}

export async function closeWhenDone<T>(work: Promise<T>): Promise<T> {
  const isThere = watchOverlay()
  const result = await work
  if (isThere()) closeOverlay()
  return result
}
