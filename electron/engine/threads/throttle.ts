/** Runs `action` soon after a call, and then at most once an interval. The last call is never lost. */
export function throttle(intervalMs: number, action: () => void): () => void {
  let timer: NodeJS.Timeout | undefined
  let ranAt = -Infinity
  const run = (): void => {
    timer = undefined
    ranAt = performance.now()
    action()
  }
  return () => {
    timer ??= setTimeout(run, Math.max(0, ranAt + intervalMs - performance.now()))
  }
}
