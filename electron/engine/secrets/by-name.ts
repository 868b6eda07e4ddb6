import { anyOf, following, LINE_PREFIX, LINE_START, matching, NEXT_LINE, pattern, QUOTE } from './finders.ts'
import { isPasswordName, isSecretName } from './names.ts'
import type { Rule } from './rule.ts'
import { secretColumns } from './tables.ts'
import { isComplaint, isExpression, isLiteral, looksChosen, type Value } from './values.ts'

const NAME = String.raw`(?<name>[\w.-]{1,64})`
const GAP = String.raw`[ \t]{0,64}`
/** A name, and what may close it before a sign: `"name"`, `["name"]`, `**name**` and `name: type`. */
const NAMED = String.raw`${NAME}${QUOTE}?(?:\]|\*\*)?${GAP}`
/** A store of secrets names them like files. */
const FOLDERS = String.raw`(?:[\w./-]{0,128}/)?`
const TYPE = String.raw`: ?[A-Za-z&]{3,9} ?`
const SIGN = String.raw`(?::=|=>|[?+!=]?==?|[:：])`
/** Too short or too plain to be known for a key, except by what stands before it. */
const OPAQUE = String.raw`(?:(?=(?:[a-z]{0,20}\d){3})(?=\d{0,20}[a-z])[a-z\d]{20}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})`
const HEX = '7c1e09b4'.repeat(3)

/** Source code says `password` far more often than it holds one. In doubt, a value counts as a secret. */
function isAssigned(
  value: Value,
  { name = '', sign = '', space, declared }: Record<string, string>,
  rest: string,
): boolean {
  if (!isNamedLiteral(value, { name }) || /^(?:basic|bearer|token|digest)(?: |$)/i.test(value.text)) return false
  if (/tokens$/i.test(name) && !looksChosen(value)) return false
  // A test's verdict, and the working folder.
  if ((name === 'PASS' && sign === ':') || (/^pwd$/i.test(name) && /^(?:\/|[a-z]:\\)/i.test(value.text))) return false
  // The quote may be the one that closes the name, as in `print('token=' + token)`.
  if (value.isQuoted) return space !== '' || !/^(?: [+%] |, |\)$)/.test(value.text)
  if (sign === ':' && isComplaint(name, rest)) return false
  if (/==|!=|=>/.test(sign) && (space !== '' || sign === '=>')) return false
  const isDeclared = (declared !== undefined || /^(?:self|this)\./.test(name)) && space !== '' && /^[a-z_(]/i.test(rest)
  return !isDeclared && !isExpression(rest, space !== '')
}

function isNamedLiteral(value: Pick<Value, 'text'>, { name = '' }): boolean {
  // These mostly count a model's tokens, or the tests that pass.
  const isCount = /tokens$|^pass$/i.test(name) && /^\d[\d,._]*k?$/i.test(value.text)
  return isSecretName(name) && isLiteral(value) && !isCount
}

/** Secrets that are known by a name near them. */
export const BY_NAME: Record<string, Rule> = {
  assignment: {
    // Starting at the sign is much faster than trying a name at every letter.
    find: following(
      pattern()`(?<sign>${SIGN})(?![:=>]|[-?+](?<=\$\{\w{1,64}..))(?!(?<=:) ?[A-Za-z&]{3,9} ?=[ "'])
        (?<=(?<!(?:[Uu]nexpected|[Ii]nvalid|[Mm]issing|[Bb]ad) \w{0,8}(?=\w{5}:))(?<declared>\b(?:const|let|var) )?${NAMED}(?:${TYPE}(?==))?${SIGN})
        (?:\*\*)?(?<space>${GAP})(?:(?<=: {1,64})(?:&[\w-]{1,64}|!!str) )?(?:[bfru](?=["']))?`,
      isAssigned,
    ),
    hides: [
      'export DB_PASSWORD=«tulip» && npm start',
      'MAILPASS=«Kite77»',
      'ADMIN_TOKEN=«tulip» RUBY_PASS=«tulip» make',
      'LDAP_PW=«Kite77»',
      'rootpw: «Kite77»',
      'ADMIN_PASSWORD=«$Kite77x9»',
      '{"passwd": "«$Kite77x9»", "port": 5432}',
      String.raw`"{\"api_key\":\"«tulip»\",\"n\":1}"`,
      String.raw`"A=1\nSECRETKEY=«tulip»\nB=2"`,
      "PASSWORD='«$x;two words»'",
      'PASSWORD=«p$1&x;9,zz»',
      'Server=db;Uid=sa;Pwd=«letmein»;Encrypt=true',
      'GET /items?access_token=«tulip»&page=2',
      'password            = «Summer(2024»)',
      'password := "«tulip»"',
      'password: str = "«tulip»"',
      "'secret' => '«tulip»',",
      'if (password === "«tulip»") {',
      'os.environ["API_KEY"] = "«tulip»"',
      '**Password:** «tulip»',
      'POSTGRES_PASSWORD: «password»',
      'app.yml:7:  clientSecret: «correct.horse»',
      'token: &shared «tulip»',
      'bad login, password: «tulip» is wrong',
    ],
    keeps: [
      'export TOKEN=$DEPLOY_TOKEN',
      'password: "{{ vault_password }}"',
      'API_KEY=your_api_key_here',
      'API_KEY=<your key>',
      'SyntaxError: Unexpected token: punc (})',
      'max_tokens: 4096',
      'token_count = 1234',
      'token_limit_override: 12000',
      'pass: 120, fail: 0',
      '--- PASS: TestTotals (0.00s)',
      'bypass=cache',
      'PWD=/work/shop',
      'const token = await getToken()',
      'function login(user: string, password: string): void {',
      'apiKey: process.env.API_KEY,',
      'api_key = os.environ["API_KEY"]',
      'self.password = password',
      'connect(password=password)',
      'sign(privateKey: KeyObject, data: Buffer)',
      'print("token=" + token)',
      'tokens.map(token => token.text)',
      'Token::Ident(name) => {',
      "credentials: 'include',",
      '    at verify (/app/src/auth/token.js:120:15)',
      'src/auth.ts:12:5 - error TS2322',
      'Error: failed to refresh token: connection refused',
      'cat: /etc/passwd: Permission denied',
      'run.sh: line 3: API_TOKEN: unbound variable',
      'password: This field is required',
      'password: z.string().min(8),',
      'password VARCHAR(255) NOT NULL,',
      '"jsonwebtoken": "^9.0.2",',
    ],
  },
  'string in an assigned expression': {
    find: following(
      pattern()`[(,] ?(?=${QUOTE})(?<=${NAMED}[:=] ?[\w.]{1,64}(?:\([^()\n]{1,64})?[(,] ?)`,
      (value, { name = '' }) => isSecretName(name) && looksChosen(value) && !/^(?:[A-Z_\d]+|.{0,6})$/.test(value.text),
    ),
    hides: ['password = decrypt("«Kite77x9»")', 'token = os.getenv("CI_VALUE", "«Kite77x9»")'],
    keeps: ['token = raw.decode("utf-8")', 'secret = base64.b64encode(raw)'],
  },
  'password of several words': {
    find: matching(
      pattern()`${LINE_START}(?:- )?${NAME}(?:: | = |(?<=PHRASE|MNEMONIC)=)${GAP}
        (?<secret>[A-Za-z\d][\w!@$%^&*-]{0,64}(?: [\w!@$%^&*-]{1,64}){1,24})(?= {0,4}$| {1,64}#)`,
      ({ name = '', secret = '' }) =>
        isPasswordName(name) &&
        !/^pass$/i.test(name) &&
        isLiteral({ text: secret }) &&
        !isExpression(secret, true) &&
        !isComplaint(name, secret),
    ),
    hides: ['  passphrase: «purple kite on ice» # for now', 'passphrase: «this kite is mine»'],
    keeps: ['password = await prompt'],
  },
  'default of a variable': {
    find: anyOf(
      matching(pattern()`\$\{${NAME}:?[-=](?<secret>[^\s}]{3,256})\}`, ({ name = '', secret = '' }) =>
        isNamedLiteral({ text: secret }, { name }),
      ),
      following(
        pattern()`(?:\|\||\?\?| or)(?<=${NAMED}\)? ?(?:\|\||\?\?| or)) ?(?=["'])`,
        (value, { name = '' }) => (isSecretName(name) || /[._]KEY$/.test(name)) && isLiteral(value),
      ),
    ),
    hides: ['REDIS_PASSWORD: ${REDIS_PASSWORD:-«tulip»}', "apiKey: process.env.KEY || '«tulip»',"],
    keeps: ['DB_PASSWORD: ${DB_PASSWORD:?is needed}', 'TOKEN=${TOKEN:-$OTHER}'],
  },
  'value on the next line': {
    find: anyOf(
      following(
        pattern()`[:=](?<=${NAMED}[:=])(?: \()?${NEXT_LINE}(?<=[ \t]{2})`,
        (value, groups, rest) =>
          isNamedLiteral(value, groups) &&
          (value.isQuoted
            ? !/["']:/.test(rest)
            : /^[^\s:([{]+\s*$/.test(rest) && !/^(?:return|pass|break|continue|raise)\b/.test(rest)),
      ),
      following(
        pattern()`[:：](?<=${NAMED}[:：])${NEXT_LINE}`,
        (value, { name = '' }, rest) => isSecretName(name) && looksChosen(value) && /^[^\s:=]+\s*$/.test(rest),
      ),
      // A block of YAML goes on while its lines are indented as far as the first.
      matching(
        pattern()`: [|>][-+]?(?<=${NAMED}: [|>][-+]?) {0,4}\n(?=(?<first>${LINE_PREFIX}?))\k<first>(?<indent> {1,64})
          (?<secret>\S.{0,4096}(?:\n(?=(?<next>${LINE_PREFIX}?))\k<next>\k<indent>.{0,4096}){0,64})`,
        ({ name = '' }) => isSecretName(name),
      ),
    ),
    hides: [
      'db_password:\n  «tulip»',
      "const apiKey =\n  '«tulip»'",
      'Your new password:\n«Kite77»',
      '4: secret: >-\n5:   «tulip»\n6: port: 80',
      'secret: |\n  «first line»\n  «second»\nport: 80',
    ],
    keeps: ['if not token:\n  return', 'credentials:\n  file: a.json', 'Password:\nSorry, try again.'],
  },
  'name and value side by side': {
    find: anyOf(
      following(
        pattern('i')`\b(?:parameter)?(?:name|key)${QUOTE}?${GAP}[:=]${GAP}${QUOTE}?${FOLDERS}${NAME}${QUOTE}?,?
          (?:(?:${NEXT_LINE}${QUOTE}?type\b.{1,64})?${NEXT_LINE}|[^<>{}\n]{1,128}?)
          ${QUOTE}?\b(?:parameter)?(?:value|content)${QUOTE}?${GAP}[:=]${GAP}`,
        isNamedLiteral,
      ),
      following(
        pattern()`\b(?:variable|output) ${QUOTE}${NAME}${QUOTE} \{[^{}]{0,512}?\b(?:default|value)${GAP}=${GAP}(?=${QUOTE})`,
        isNamedLiteral,
      ),
      following(pattern()`- value: (?=.{1,256}${NEXT_LINE}name: ${QUOTE}?${NAME})`, isNamedLiteral),
      following(
        pattern()`(?:--name|\bsecret set) ${QUOTE}?${FOLDERS}${NAME}${QUOTE}? (?:[^\n;&|]{1,128}? )?(?:--value|--body|-b) `,
        isNamedLiteral,
      ),
      following(pattern()`<key>${NAME}</key>\s{0,64}<string>`, isNamedLiteral),
    ),
    hides: [
      '- name: SMTP_PASSWORD\n  value: «tulip»',
      'k8s.yml-8-  - name: API_TOKEN\nk8s.yml-9-    value: "«tulip»"',
      '{"name": "DB_PASS", "value": "«tulip»"}',
      '- value: «tulip»\n  name: DB_PASS',
      '{"ParameterKey": "DBPassword", "ParameterValue": "«tulip»"}',
      '"Name": "/prod/db/password",\n"Type": "SecureString",\n"Value": "«tulip»"',
      'aws ssm put-parameter --name /prod/db/password --overwrite --value «tulip»',
      'gh secret set DEPLOY_TOKEN --body "«tulip»"',
      '<add key="Password" value="«tulip»"/>',
      'variable "admin_token" {\n  type    = string\n  default = "«tulip»"\n}',
    ],
    keeps: ['- name: DB_HOST\n  value: localhost', '- name: DB_PASSWORD\n  valueFrom:\n    configMapKeyRef: x'],
  },
  element: {
    find: matching(
      pattern()`<(?:\w{1,16}:)?${NAME}(?: [^<>]{0,128})?>(?:<!\[CDATA\[)?(?<secret>[^<\n]{1,4096}?)(?:\]\]>)?</`,
      ({ name = '', secret = '' }) => isNamedLiteral({ text: secret }, { name }),
    ),
    hides: ['<password>«two words»</password>'],
    keeps: ['<password>${env.PASSWORD}</password>', 'login <token> first', '<used_tokens>3250</used_tokens>'],
  },
  'setting without a sign': {
    find: anyOf(
      following(
        pattern()`${LINE_START}(?<verb>(?:ENV|ARG|setx?|setenv|#define) )?${NAME}[ \t]{1,128}(?![=:|])`,
        (value, { verb, name = '' }, rest) => {
          if (!isSecretName(name) || !isLiteral(value) || /^(?:PASS|pass|[Tt]okens|PWD)$/.test(name)) return false
          const isAlone = value.isQuoted || /^\S+\s*(?:#|$)/.test(rest)
          const isSetting = verb !== undefined || /_|^(?:password|requirepass)$/.test(name)
          return (isAlone && isSetting) || looksChosen(value)
        },
      ),
      following(
        pattern(
          'i',
        )`\b(?:requirepass|masterauth|\w{0,32}_secret_access_key|login [^\s]{1,128} password)[ \t]{1,64}(?![=:])`,
        (value, _groups, rest) => looksChosen(value) || (isLiteral(value) && /^\S+\s*$/.test(rest)),
      ),
      following(
        pattern()`(?<![\w$])(?<name>[A-Z][A-Z\d]{0,24}_[A-Z\d_]{1,40})[ \t]{1,128}(?![=:|])`,
        (value, { name = '' }) => isSecretName(name) && looksChosen(value),
      ),
      following(pattern()`\b(?:config(?:ure)?|secrets?) set (?:-\S{1,16} )?\S{0,128}?${NAME} (?!-)`, isNamedLiteral),
    ),
    hides: [
      'SMTP_PASSWORD          «tulip»',
      'ENV DB_PASSWORD «tulip»',
      'Error: bad line: API_TOKEN  «Kite77»',
      'conf/cache.conf:41:requirepass «tulip»',
      '     7\tlogin ann\n     8\tpassword «tulip»',
      '12: password «tulip»',
      'machine example.com login ann password «tulip»',
      'aws configure set aws_secret_access_key «tulip»',
      'npm config set //example.com/:_authToken «tulip»',
    ],
    keeps: ['Password updated', 'token expired at noon', 'PASS src/cart.test.js', 'the login and password fields are'],
  },
  'column of a table': {
    find: secretColumns,
    hides: [
      'id,login,password,role\n1,ann,«tulip»,admin\n2,bo,"«a,b c»",guest\n\nsaved,2,rows,ok',
      '| User | API key |\n| --- | --- |\n| ann | `«tulip»` |',
      ' name | passwd\n------+--------\n ann  | «tulip»\n(1 row)',
      '1\tuser\tpw\n2\tann\t«tulip»',
      'USER    PASSWORD   HOST\nann     «tulip»      db',
      '账号,密码\nann,«tulip»',
    ],
    keeps: [
      'model,tokens\nflash,1200',
      '| suite | pass | fail |\n| unit | 120 | 0 |',
      '  user, password,\n  host, port,',
    ],
  },
  'row of a table': {
    find: following(
      pattern('u')`[|│](?<=(?:^|[|│]) {0,8}[*\x60]{0,2}(?<name>[\p{L}\d_. -]{1,40}?)[*\x60]{0,2} {0,64}[|│]) {0,64}`,
      (value, { name = '' }) => isSecretName(name.trim()) && !/tokens$|^pass$/i.test(name.trim()) && looksChosen(value),
    ),
    hides: ['| **DB password** | «Kite77» |', '| 密码 | «Kite77» |'],
    keeps: ['| password | What the user signs in with |'],
  },
  'opaque value after "key"': {
    find: matching(
      pattern(
        'i',
      )`(?:key|token|secret|\bsig|signature|密钥|令牌)(?:\W{1,3}(?:is|base64))?[^\w/\n]{1,8}(?<secret>${OPAQUE}[\w%+/=-]*)`,
    ),
    hides: [`https://example.com/geo?key=«${HEX}»&q=1`, `my api key is «${HEX}»`, `我的key是«${HEX}»`],
    keeps: ['key: user_profile_settings_page'],
  },
  'one of several keys': {
    find: following(
      pattern('i')`\b(?:(?:unseal|recovery|backup) (?:key|code)(?: #?\d{1,2})?|(?:password|api key) #?\d{1,2}) ?[:=] ?`,
      looksChosen,
    ),
    hides: ['Unseal Key 1: «Kite77x9»', 'Recovery code: «Kite77x9»', 'password #2 = «Kite77x9»'],
    keeps: ['Recovery key: missing', 'password 2: incorrect'],
  },
  'variable that ends in KEY': {
    find: following(pattern()`_(?:KEY|SALT|PIN)${QUOTE}? ?[:=] ?`, looksChosen),
    hides: ['MAPS_KEY=«Kite77x9»'],
    keeps: ['SORT_KEY=created_at'],
  },
  'private part of a JSON web key': {
    find: matching(
      pattern()`["'](?:d|p|q|dp|dq|qi|k)\\?["']: ?\\?["'](?<secret>[\w+/-]{22}[\w+/=-]*)`,
      ({ secret = '' }) => /[A-Z\d]/.test(secret),
    ),
    hides: [`{"kty":"oct","k":"«${HEX}»"}`],
    keeps: ['{"d":"M0 0h24v24H0z"}'],
  },
}
