import { createHighlighterCore, type GrammarState } from 'shiki/core'
import { createJavaScriptRegexEngine } from 'shiki/engine/javascript'

/** A piece of a line, with its colour in the light and in the dark theme. */
export type Token = [text: string, light?: string, dark?: string]

const GRAMMARS: Record<string, () => Promise<unknown>> = {
  'shellscript bash sh shell zsh': () => import('shiki/langs/shellscript.mjs'),
  'powershell pwsh ps1': () => import('shiki/langs/powershell.mjs'),
  'typescript ts mts cts javascript js mjs cjs': () => import('shiki/langs/typescript.mjs'),
  'tsx jsx': () => import('shiki/langs/tsx.mjs'),
  'json jsonc jsonl': () => import('shiki/langs/json.mjs'),
  'python py': () => import('shiki/langs/python.mjs'),
  go: () => import('shiki/langs/go.mjs'),
  'rust rs': () => import('shiki/langs/rust.mjs'),
  java: () => import('shiki/langs/java.mjs'),
  'c h cpp cc hpp': () => import('shiki/langs/c.mjs'),
  'csharp cs': () => import('shiki/langs/csharp.mjs'),
  'css scss': () => import('shiki/langs/css.mjs'),
  'xml html svg vue': () => import('shiki/langs/xml.mjs'),
  'yaml yml': () => import('shiki/langs/yaml.mjs'),
  toml: () => import('shiki/langs/toml.mjs'),
  sql: () => import('shiki/langs/sql.mjs'),
  'markdown md': () => import('shiki/langs/markdown.mjs'),
  'diff patch': () => import('shiki/langs/diff.mjs'),
}

const THEMES = { light: 'github-light-default', dark: 'github-dark-default' }

/** Each becomes an element. Ordinary code has one for every four characters or so. */
const MAX_TOKENS = 10_000

const ready = createHighlighterCore({
  themes: [import('shiki/themes/github-light-default.mjs'), import('shiki/themes/github-dark-default.mjs')],
  engine: createJavaScriptRegexEngine({ forgiving: true }),
})

/** Shiki's own limit counts compiling the grammar, and then paints the rest of the line in one colour. The page has a limit. */
const LIMITS = { tokenizeMaxLineLength: 2000, tokenizeTimeLimit: 0 }

/** The lines of a text that have ended, and where the grammar stood after them. */
interface Settled {
  lang: string
  text: string
  lines: Token[][]
  grammarState?: GrammarState
}

let latest: Settled | undefined

/**
 * Null for a language that has no grammar here, and for a text of too many pieces. Where the text before it has only
 * grown, as a streamed answer does, only the new lines are read.
 */
export async function tokensOf(text: string, language: string): Promise<Token[][] | null> {
  const found = Object.entries(GRAMMARS).find(([names]) => names.split(' ').includes(language.toLowerCase()))
  if (!found) return null
  const shiki = await ready
  await shiki.loadLanguage(found[1] as never)
  const lang = found[0].split(' ')[0]!

  function after({ lines, grammarState }: Settled, code: string): Pick<Settled, 'lines' | 'grammarState'> {
    const read = shiki.codeToTokensWithThemes(code, { lang, themes: THEMES, grammarState, ...LIMITS })
    const added = read.map((line) =>
      line.map(({ content, variants }): Token => [content, variants.light?.color, variants.dark?.color]),
    )
    return { lines: [...lines, ...added], grammarState: shiki.getLastGrammarState(read as never) }
  }

  if (latest?.lang !== lang || !text.startsWith(latest.text)) latest = { lang, text: '', lines: [] }
  const ended = text.slice(0, text.lastIndexOf('\n') + 1)
  if (ended !== latest.text)
    latest = { lang, text: ended, ...after(latest, ended.slice(latest.text.length).replace(/\r?\n$/, '')) }
  const { lines } = after(latest, text.slice(ended.length))
  return lines.flat().length > MAX_TOKENS ? null : lines
}
