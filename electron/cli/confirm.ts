import { createInterface } from 'node:readline/promises'

/** Asks on standard error. Input that ends without an answer is a no. */
export async function isAgreed(question: string, signal: AbortSignal): Promise<boolean> {
  const lines = createInterface({ input: process.stdin, output: process.stderr })
  const ended = new Promise<string>((settle) => lines.once('close', () => settle('')))
  const answer = await Promise.race([lines.question(`${question} [y/N] `, { signal }), ended]).finally(() =>
    lines.close(),
  )
  return /^y(?:es)?$/i.test(answer.trim())
}
