/** What a name says of the value that goes with it. */

const PASSWORD = String.raw`pass(?:w(?:or)?d|phrase|code)?|pswd?|pwd?|mnemonic|密码|口令|授权码`
const KEY = String.raw`(?:api|access|private|secret|app|auth|account|client|encryption|signing|master|license)_?key`
const TOKEN = String.raw`secret|token|credential|cred|authorization|(?<![a-z])(?:auth|psk)|cookie|密钥|秘钥|令牌`
/** As in `DB_PASSWORD_PROD` and `token2`. */
const ENDING = String.raw`(?:s|key|value|\d{1,2})?(?:_[a-z\d_]{1,32})?$`

const NAMES_PASSWORD = new RegExp(`(?:${PASSWORD})${ENDING}`)
const NAMES_SECRET = new RegExp(`(?:${PASSWORD}|${KEY}|${TOKEN})${ENDING}`)
/** These words are too short to mean a password in every name. */
const OTHER_WORD = new RegExp(
  String.raw`(?:^|_)(?:(?:by|com|encom|sur|tres|over|under|low|high|band|multi|ask)pass|(?:render|proxy|fastcgi|uwsgi|grpc|first|second|single|must|should|tests)_pass(?![a-z])` +
    String.raw`|pass_(?!\d|old|new|prod)|oldpwd|(?:max|min|num|total|input|output|cached?|prompt|completion|reasoning|next|prev|cancell?ation|eos|bos|pad)_?tokens?$|tokens_)`,
)
const ABOUT_A_SECRET =
  /_(?:count|limit|usage|budget)s?(?:_|$)|_(?:type|kind|field|length|len|size|path|file|dir|url|uri|endpoint|env|var|id|name|ref|mode|method|provider|header|prefix|label|hint|error|policy|pattern|regex|required|enabled|user|username|host|port|domain|ttl|timeout|at|ms|stdin|expir[a-z_]*)s?$/

/** As in a stack trace, or before a line that a search found. */
const SOURCE_FILE = /\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kt|cs|php|swift|vue|[ch]|cpp|sh)$/

const NAME_CHARS = 80

function wordsOf(name: string): string {
  return name
    .slice(-NAME_CHARS)
    .replace(/(?<=[a-z\d])(?=[A-Z])|[-. ]/g, '_')
    .toLowerCase()
}

function isNamedBy(pattern: RegExp, name: string): boolean {
  const words = wordsOf(name)
  return pattern.test(words) && !OTHER_WORD.test(words) && !ABOUT_A_SECRET.test(words) && !SOURCE_FILE.test(name)
}

/** `DBPASS`, `smtp.pw`, `apiKey` and `X-Auth-Token`, but not `bypass` or `token_count`. */
export function isSecretName(name: string): boolean {
  return isNamedBy(NAMES_SECRET, name)
}

/** People choose these, so they can be words, and hold spaces. */
export function isPasswordName(name: string): boolean {
  return isNamedBy(NAMES_PASSWORD, name)
}
