import { create } from 'zustand'

export const useOverlay = create<{ open: 'search' | 'help' | undefined }>(() => ({ open: undefined }))

export function showOverlay(open: 'search' | 'help' | undefined): void {
  useOverlay.setState({ open })
}
