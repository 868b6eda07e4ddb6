/** Which lines are likely to hold a credential. A line can be huge, so a pattern looks only so far ahead. */

export const SECRET_NAME =
  '(?:secret|(?:api|access|private)[-_ ]?key|passw(?:or)?d|passphrase|credential|token|authorization|cookie|[-_](?:pass|pwd|auth))(?:s|key|value)?'
/** A quoted value, or a bare one that is not a variable or a placeholder. */
const VALUE = String.raw`\\?(?:'[^']{3}|"[^"$][^"]{2}|[^\s"'$<{=,;)][^\s"',)]{2})`
/** Too short or too plain to be known for a key, except by what stands before it. */
const OPAQUE = String.raw`(?:(?=(?:[a-z]{0,20}\d){3})(?=\d{0,20}[a-z])[a-z\d]{20}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})`

const CREDENTIALS = [
  // By their shape.
  /\b(?:sk|dsk|rk)[-_](?=[\w-]{0,64}[A-Z\d]|[a-z]{16})[\w-]{16}/,
  /\bdeepseek[-_][A-Za-z\d]{20}/i,
  /\b(?:gh[pousr]|github_pat|npm|hf|whsec|dop_v1|shp[a-z]{2})_[A-Za-z\d]{16}|\bglpat-[\w-]{16}/,
  /\b(?:AKIA|ASIA)[A-Z\d]{16}|\b(?:LTAI|AKID)[A-Za-z\d]{12}/,
  /\bxox[a-z]-[\w-]{10}|\bAIza[\w-]{30}|\bAGE-SECRET-KEY-1/,
  /\beyJ[\w-]{8,2048}\.[\w-]{8}/,
  // A PEM block in base64, and a hashed password.
  /LS0tLS1CRUdJTi|\$(?:[156y]|2[aby]|apr1)\$[\w./$=]{20}/,
  /(?:hooks\.slack\.com\/services|discord\.com\/api\/webhooks|\/bot\/v2\/hook)\/[\w/-]{20}/,
  // By where they stand.
  /\bbearer\s{1,8}(?=[\w.~+/-]{0,256}[\d_=.])[\w.~+/=-]{8}/i,
  /\bauthorization["']?\s{0,8}[:=]\s{0,8}["']?(?:basic|bearer|token)\s+\S/i,
  /:\/\/[^\s/:@]{0,256}:(?!\d+[/?]|\$\{?\w{1,64}\}?@)[^\s@]{1,256}@|:[^\s:@$]{1,256}@tcp\(/,
  new RegExp(String.raw`://${OPAQUE}\w{0,64}@`, 'i'),
  new RegExp(
    String.raw`(?:key|token|secret|\bsig|signature|密钥|令牌)(?:\W{1,3}(?:is|base64))?[^\w/]{1,8}${OPAQUE}`,
    'i',
  ),
  new RegExp(String.raw`\s--?[\w-]{0,24}${SECRET_NAME}\s{1,8}(?!-|(?:to|is|and|flag|option)\b)${VALUE}`, 'i'),
  new RegExp(String.raw`<[\w:.-]{0,32}${SECRET_NAME}>[^<]|${SECRET_NAME}["'][^<>]{1,128}\bvalue=["'][^"'$<{]`, 'i'),
  // As an argument: `setPassword("…")`, `getenv("DB_PASSWORD", "…")` and `auth=("me", "…")`.
  /(?:Password\(|(?:_(?:KEY|TOKEN)|PASSWORD|SECRET)["'],\s?|[Aa]uth\s?=?\s?\(["'][^"']{1,64}["'],\s?)["'](?![A-Z_]{1,64}["'])[^"']{3}/,
  new RegExp(String.raw`^\W{0,8}ENV \w{0,64}${SECRET_NAME} {1,8}${VALUE}`, 'i'),
  /\b(?:password|identified by)\s{1,8}\\?['"][^'"]|\blogin\s+\S{1,128}\s+password\s+\S/i,
  /^\s*(?:password|requirepass|masterauth)\s+\S+\s*$|_secret_access_key\s+[^\s$=]/i,
  /(?:密码|口令|密钥|秘钥|令牌)[\s*]{0,8}[:：=是为]{1,2}[\s*]{0,8}[“「]?(?![$<{])[!-~]{4}/,
  /(?:\bpass(?:word|phrase) is:? |(?:password|密码)\*{0,2} {0,64}\| {0,64}|密码 ?)(?:["'`][!-~]|(?=[!-~]{4})[a-z]{0,64}[\d!@#%^&*_])/i,
  /\bcurl\b.{0,1024}\s(?:(?:-u|--user)[\s=]{0,8}["']?[^\s:]{1,128}:[^\s$]|(?:-b|--cookie)\s{0,8}["']?\S{1,128}=)/,
  /\b(?:mysql\w{0,8}\b.{0,512}\s-p|(?:sshpass|(?:login|mongo[a-z]{0,8})\s[^;&|]{0,512})(?<!mkdir)\s-p\s{0,8}|(?:sshpass|login)\s-p\s{0,8}|redis-cli\b.{0,512}\s-a\s{1,8})[^\s$]/,
  /\|\s{0,8}(?:sudo\s{1,8}-\w{0,4}S|chpasswd|.{0,256}--password-stdin)/,
]

/** `name = value` as shells, programs, settings and Markdown write it, with or without a type in between. */
const ASSIGNMENT = new RegExp(
  String.raw`(?<!unexpected |invalid |missing )(?<name>${SECRET_NAME}(?:[-_]\w{1,32})?|(?<![\w-])(?:pass|pwd|auth))` +
    String.raw`\\?["'\x60]?(?:\]|\*\*)?\s{0,64}(?:: ?[a-z&]{3,7} ?=|:=|=>(?= ?["'])|[:：](?!:)|=(?!>))(?:\*\*)?` +
    String.raw`(?<space>\s{0,64})(?=${VALUE})(?=(?<rest>.{1,256}))`,
  'gi',
)
const ABOUT_A_SECRET = /[-_](?:count|type|field|length|limit|usage|budget|path|file|url|env|expir[a-z_]*)$/i
const KEYWORD =
  /^\\?["'`]?(?:true|false|null|nil|none|undefined|str|string|number|boolean|include|inherit|same-origin|read|write)(?:["'`,;)}[]|$)/i
const PLACEHOLDER = /^\\?["'`]?(?:your[-_]|\*{3,}["'`,]*$|Bearer [$<{])/i
const LOOKUP = /^(?:process|os|env|self|this|config|settings|req|request|args|options|props)\.[a-z_]/
/** A call, a statement, or an argument that is a member or is itself named after a secret. */
const EXPRESSION = new RegExp(
  String.raw`^(?:await |new |[a-z_][a-z_.?]*(?:[([](?!\d)|;$| \?\? |\.[a-z_]+(?:[,)]|$(?<=${SECRET_NAME}))|${SECRET_NAME}[,)])|${SECRET_NAME}[,)])`,
  'i',
)
const DECLARATION = /(?:\b(?:const|let|var) |\b(?:self|this)\.)\w*$/
/** In an expression: a default, or a string that looks like a password. */
const LITERAL = /(?:\|\||\?\?|\bor|["'],) ?["'][^"']{3}|["'](?=[^\s"']*\d)[^\s"']{6,}["']/

/** Source code says `password` far more often than it holds one. In doubt, a value counts as a secret. */
function assignsSecret({ groups, index, input }: RegExpExecArray): boolean {
  const { name, space, rest } = groups as Record<'name' | 'space' | 'rest', string>
  const [value = ''] = rest.split(/\s/, 1)
  if (ABOUT_A_SECRET.test(name) || KEYWORD.test(value) || PLACEHOLDER.test(rest)) return false
  // In the plural, they are mostly a model's.
  if (/^tokens/i.test(name) && /^(?:\d[\d,._]*k?|[a-z_.?]+)\W*$/i.test(value)) return false
  if (/^pwd$/i.test(name) && /^["']?(?:\/|[a-z]:\\)/i.test(value)) return false
  const isDeclared = /^[a-z_(]/i.test(value) && DECLARATION.test(input.slice(Math.max(0, index - 64), index))
  // Without spaces it may be a line of `.env`, where a password needs no quotes.
  const isCode = LOOKUP.test(value) || (space !== '' && (isDeclared || EXPRESSION.test(rest)))
  return !isCode || LITERAL.test(rest)
}

const TOKEN = /[\w+/=-]{24,}/g
const HARMLESS_TOKEN = /^(?:[0-9a-f-]+|sha(?:1|256|384|512)-.*|call_.*)$/i
const CHARACTER_CLASSES = [/[a-z]/, /[A-Z]/, /\d/]
/** Paths and names have more kinds of character than a short key, so one with separators needs more. */
const RANDOM_BITS_PER_CHAR = { unbroken: 3.75, separated: 4.25 }
/** A text has at most log2 of its length in bits per character, and a short key stays this close to that. */
const RANDOM_SHORTFALL_BITS = 0.65
const WORD = /[A-Z]?[a-z]{3,}/g
/** A path or a long name is mostly words. */
const WORDY_SHARE = 0.65

function bitsPerChar(token: string): number {
  const counts = Map.groupBy(token, (char) => char).values()
  return counts.reduce((bits, { length }) => bits - (length / token.length) * Math.log2(length / token.length), 0)
}

function isWordy(token: string): boolean {
  const words = (token.match(WORD) ?? []).filter((word) => /[aeiouy]/i.test(word) && !/[^aeiouy]{5}/i.test(word))
  return words.join('').length >= WORDY_SHARE * token.replace(/[/_-]/g, '').length
}

function looksRandom(token: string): boolean {
  if (token.length > 256 || HARMLESS_TOKEN.test(token)) return false
  const leastBits = Math.min(
    RANDOM_BITS_PER_CHAR[/[/_-]/.test(token) ? 'separated' : 'unbroken'],
    Math.log2(token.length) - RANDOM_SHORTFALL_BITS,
  )
  if (!CHARACTER_CLASSES.every((kind) => kind.test(token)) || bitsPerChar(token) < leastBits) return false
  // A key can be one part of a long path.
  return !isWordy(token) || token.split(/[/=]/).some((part) => part !== token && part.length >= 24 && looksRandom(part))
}

/** A line or an object that names a secret whose value stands beside it, as in Kubernetes manifests. */
const NAMES_SECRET = new RegExp(`\\b(?:name|key)["']?\\s{0,8}:\\s{0,8}["']?[\\w.-]{0,64}${SECRET_NAME}`, 'i')
/** A name whose value follows on the next line, as in YAML, or where a formatter has wrapped an assignment. */
const ENDS_IN_SECRET = new RegExp(`^[\\s-]{0,64}["']?[\\w.-]{0,64}${SECRET_NAME}["']?:(?: [|>]-?)?$`, 'i')
const WRAPS_SECRET = new RegExp(`${SECRET_NAME} =(?: \\()?$`, 'i')

/** `before` is the line above. */
export function holdsCredential(text: string, before: string): boolean {
  // In JSON, the letter of an escaped line break would join the word after it.
  const line = text.replace(/\\[nrt](?=\w)/g, '$& ')
  if (/^\s+[^\s:$<{[]{4,}$/.test(line) && ENDS_IN_SECRET.test(before)) return true
  if (/^\s+["']/.test(line) && WRAPS_SECRET.test(before)) return true
  if (/\bvalue["']?\s{0,8}:/i.test(line) && NAMES_SECRET.test(`${before} ${line}`)) return true
  return (
    CREDENTIALS.some((pattern) => pattern.test(line)) ||
    line.matchAll(ASSIGNMENT).some(assignsSecret) ||
    (line.match(TOKEN) ?? []).some(looksRandom)
  )
}
