import writeFileAtomic from 'write-file-atomic'

const PAUSE_MS = 25
const TRIES = 40

/**
 * Windows refuses to rename a file, or over one, while another program has it open: one of our other processes, DSH, or
 * a virus scanner. They let go within moments, so the work is tried again for a second.
 */
export function whenReleased(work: () => void, platform = process.platform): void {
  for (let tries = 1; ; tries++) {
    try {
      return work()
    } catch (error) {
      const isHeld = platform === 'win32' && /^E(?:PERM|BUSY|ACCES)$/.test((error as NodeJS.ErrnoException).code ?? '')
      if (!isHeld || tries === TRIES) throw error
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, PAUSE_MS)
    }
  }
}

/** Writes a file whole or not at all. */
export function replaceFile(path: string, content: string | Buffer, options: { mode?: number } = {}): void {
  whenReleased(() => writeFileAtomic.sync(path, content, { ...options }))
}
