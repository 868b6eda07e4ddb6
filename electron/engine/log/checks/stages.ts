/** Enough of a shell's grammar, and of PowerShell's, to tell which programs a command runs and whose status it ends with. */

export interface Stage {
  /** Without their quotes. */
  words: string[]
  /** The files that its output is sent to. */
  writes: string[]
  /** What joins it to the next stage. A line's end is `;`. */
  next: '|' | '&&' | '||' | ';' | '&'
}

/** A longer script is not understood at all, since its end decides its status. */
const MAX_TOKENS = 2000
const MAX_CHARS = 1_000_000

/** Most commands are only words, which need no grammar. */
const PLAIN = /^[\w./:=@-]+(?: [\w./:=@-]+)*$/
const PLAIN_CHARS = 1000

const SPACE = /(?:[ \t\r]|\\\r?\n){1,4096}|#[^\n]*/y
const OPERATOR = /&&|\|\||\|&?|[;\n]|\d?>&(?:\d|-)|[\d&*]?>>?|<<<|<<-?|<|&|\$?\(|\)/y
const BARE = /(?:[^ \t\r\n'"|&;<>()\\$]|\\[^\r\n]|\$(?!\()){1,4096}/y

/** Undefined for a command that is too long or whose quotes do not close. */
export function stagesOf(command: string): Stage[] | undefined {
  if (command.length > MAX_CHARS) return undefined
  if (command.length < PLAIN_CHARS && PLAIN.test(command)) return [{ words: command.split(' '), writes: [], next: ';' }]
  const stages: Stage[] = []
  const documents: string[] = []
  /** For each open bracket, whether it is a substitution. */
  const brackets: boolean[] = []
  let stage: Stage = { words: [], writes: [], next: ';' }
  let redirect: string | undefined
  let at = 0

  const take = (pattern: RegExp): string | undefined => {
    pattern.lastIndex = at
    return pattern.test(command) ? command.slice(at, (at = pattern.lastIndex)) : undefined
  }
  const end = (next: Stage['next']): void => {
    if (stage.words.length + stage.writes.length === 0) return
    stage.next = next
    stages.push(stage)
    stage = { words: [], writes: [], next: ';' }
  }

  for (let tokens = 0; at < command.length; tokens++) {
    if (tokens > MAX_TOKENS) return undefined
    take(SPACE)
    const operator = take(OPERATOR)
    if (operator === undefined) {
      const from = at
      let word = ''
      for (let part; command[at] !== '#' || at > from; word += part) {
        const close = closingQuote(command, at)
        if (close === command.length || ++tokens > MAX_TOKENS) return undefined
        part = close === undefined ? take(BARE) : command.slice(at + 1, (at = close + 1) - 1)
        if (part === undefined) break
      }
      if (at === from) continue
      if (redirect === undefined) stage.words.push(word)
      else if (redirect.endsWith('>')) stage.writes.push(word)
      else if (redirect === '<<' || redirect === '<<-') documents.push(word)
      redirect = undefined
    } else if (operator === '\n') {
      end(';')
      for (const mark of documents.splice(0)) at = afterDocument(command, at, mark)
    } else if (operator.endsWith('(')) {
      if (operator === '$(') end(';')
      brackets.push(operator === '$(')
    } else if (operator === ')') {
      if (brackets.pop()) end(';')
    } else if (/^[|&;]+$/.test(operator)) end(operator === '|&' ? '|' : (operator as Stage['next']))
    else if (!operator.includes('>&')) redirect = operator
  }
  end(';')
  return stages
}

/** Undefined where no quote opens, and the text's length if it never closes. */
function closingQuote(text: string, at: number): number | undefined {
  const quote = text[at]
  if (quote !== '"' && quote !== "'") return undefined
  let close = at + 1
  while (close < text.length && text[close] !== quote) close += quote === '"' && text[close] === '\\' ? 2 : 1
  return Math.min(close, text.length)
}

/** Passes over a here-document, whose lines are no commands. */
function afterDocument(text: string, from: number, mark: string): number {
  for (let at = from; at < text.length;) {
    const lineEnd = text.indexOf('\n', at) + 1 || text.length
    if (text.slice(at, lineEnd).trim() === mark) return lineEnd
    at = lineEnd
  }
  return text.length
}
