/** Runs `action` soon after a call, and then at most once an interval. The last call is never lost. With `ranAt`, it starts as if it had run then. */
export function throttle(intervalMs: number, action: () => void, ranAt = -Infinity): () => void {
  let timer: NodeJS.Timeout | undefined
  const run = (): void => {
    timer = undefined
    ranAt = performance.now()
    action()
  }
  return () => {
    timer ??= setTimeout(run, Math.max(0, ranAt + intervalMs - performance.now()))
  }
}
