import { createBirpc } from 'birpc'
import { createHighlighterCore } from 'shiki/core'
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

const highlighter = {
  /** Null for a language that has no grammar here, and for a text of too many pieces. */
  async highlight(text: string, language: string): Promise<Token[][] | null> {
    const found = Object.entries(GRAMMARS).find(([names]) => names.split(' ').includes(language.toLowerCase()))
    if (!found) return null
    const shiki = await ready
    await shiki.loadLanguage(found[1] as never)
    const lang = found[0].split(' ')[0]!
    // Shiki's own limit counts compiling the grammar, and then paints the rest of the line in one colour. The page has a limit.
    const limits = { tokenizeMaxLineLength: 2000, tokenizeTimeLimit: 0 }
    const lines = shiki.codeToTokensWithThemes(text, { lang, themes: THEMES, ...limits })
    if (lines.flat().length > MAX_TOKENS) return null
    return lines.map((line) =>
      line.map(({ content, variants }) => [content, variants.light?.color, variants.dark?.color]),
    )
  },
}

export type Highlighter = typeof highlighter

createBirpc(highlighter, {
  post: (message) => self.postMessage(message),
  on: (listener) => self.addEventListener('message', ({ data }) => listener(data)),
})
