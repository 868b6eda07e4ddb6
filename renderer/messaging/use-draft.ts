import { useEffect, useRef, useState } from 'react'
import { toProblem, type Problem } from '#shared/errors.ts'
import { api } from '../engine/api.ts'

export interface Draft {
  text: string
  isSending: boolean
  refusal: Problem | undefined
  write: (text: string) => void
  /** Hands the text over. It is cleared only if that works, and only if the user has not typed on. */
  submit: (send: (text: string) => Promise<unknown>) => void
}

/** A text that is being written. With a name it is stored at each keystroke, and outlives the app. */
export function useDraft(name: string | undefined, initial = ''): Draft {
  const [text, setText] = useState(initial)
  const [isSending, setSending] = useState(false)
  const [refusal, setRefusal] = useState<Problem>()
  const latest = useRef({ text: initial, isSending: false })

  useEffect(() => {
    if (name === undefined) return
    const restore = (stored: string): void => setText((latest.current.text ||= stored))
    api.draft(name).then(restore, (error: unknown) => setRefusal(toProblem(error)))
  }, [name])

  function write(next: string): void {
    setText((latest.current.text = next))
    setRefusal(undefined)
    if (name !== undefined) api.saveDraft(name, next).catch((error: unknown) => setRefusal(toProblem(error)))
  }

  function submit(send: (text: string) => Promise<unknown>): void {
    const sent = latest.current.text
    if (latest.current.isSending) return
    setSending((latest.current.isSending = true))
    const clear = (): void => {
      const now = latest.current.text
      write(now.startsWith(sent) ? now.slice(sent.length).trimStart() : now)
    }
    void send(sent)
      .then(clear, (error: unknown) => setRefusal(toProblem(error)))
      .finally(() => setSending((latest.current.isSending = false)))
  }

  return { text, isSending, refusal, write, submit }
}
