import { useState, type ReactNode } from 'react'
import { Button } from '../ui/button.tsx'
import { attempt } from '../window/notices.ts'

/** It takes no second press until the first is answered, so that a double click sends an agent nothing twice. */
export function ActionButton({ act, children }: { act: () => Promise<unknown>; children: ReactNode }): ReactNode {
  const [isPending, setPending] = useState(false)

  function press(): void {
    setPending(true)
    attempt(act().finally(() => setPending(false)))
  }

  return (
    <Button isPending={isPending} onPress={press}>
      {children}
    </Button>
  )
}
