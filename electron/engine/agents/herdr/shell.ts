/** What a shell's screen says before an agent's command is typed into it. */

const QUESTION = /(?:[\p{L}\])][?？]|[:：]|[[(]y(?:es)?\/no?\b[^\])]*[\])]\??|\bpress (?:any key|enter|return)\b.*)$/iu
/** A prompt can have more to its right, which may end in anything. */
const PROMPT = /[$%#>❯➜λ] /u

export function lastLines(screen: string, count: number): string {
  const lines = screen.split('\n').map((line) => line.trim())
  return lines.filter(Boolean).slice(-count).join(' ')
}

/** herdr takes a shell for free while a start-up file waits in `read`, and the command's first letters would answer it. */
export function isQuestion(line: string): boolean {
  return QUESTION.test(line) && !PROMPT.test(line)
}
