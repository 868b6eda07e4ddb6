import { anyOf, following, LINE_START, matching, pattern, QUOTE } from './finders.ts'
import { isSecretName } from './names.ts'
import type { Rule } from './rule.ts'
import { isLiteral, looksChosen } from './values.ts'

const holdsLiteral = ({ secret = '' }): boolean => isLiteral({ text: secret })

/** Short flags that take a password, and the programs for which they do. */
const PASSWORD_FLAGS: [programs: string, flag: string][] = [
  [String.raw`mysql\w{0,8}|mariadb[\w-]{0,8}|7za?|(?:un)?rar`, '-p'],
  [String.raw`sshpass|(?:docker|podman|helm|az|oc|cf|registry) login|mongo[a-z]{0,8}|cqlsh|cypher-shell`, '-p ?'],
  ['sqlcmd|bcp|[io]sql|(?:un)?zip|ipmitool|mosquitto_[ps]ub', '-P ?'],
  ['(?:redis|valkey)-cli', '-a '],
  [String.raw`ldap[a-z]{3,8}|security add-[a-z-]{1,24}`, '-w ?'],
  ['ssh-keygen', '-[NP] '],
  ['openssl', '(?:-k |-pass(?:in|out)? pass:)'],
  ['htpasswd', String.raw`-[a-zA-Z]{0,3}b[a-zA-Z]{0,3} \S{1,128} \S{1,64} `],
]
/** The rest of one command, which may go on after a backslash. */
const ARGUMENTS = String.raw`(?:[^\n;&|]|(?<=\\ {0,3})\n){0,400}?`

/** Secrets that are known by where they stand in an address, a command, a call or a sentence. */
export const BY_PLACE: Record<string, Rule> = {
  'password in an address': {
    find: anyOf(
      matching(
        pattern()`://[^\s/:"']{0,128}:(?!\d{1,5}[/?"'])(?<secret>(?:(?!://)[^\s@]){1,2048}(?:@[^\s@/"',]{0,64}){0,4})@`,
        holdsLiteral,
      ),
      matching(pattern('i')`://(?<secret>(?=[a-z]{0,20}\d)[\w-]{20,256})@`),
      matching(pattern()`@tcp\((?<=\w:(?<secret>[^\s:]{1,256})@tcp\()`, holdsLiteral),
      matching(
        pattern()`(?:\b(?:sqlplus|impdp|expdp)(?: -\w)? |:thin:)\w{1,64}/(?<secret>[^\s@]{1,128})`,
        holdsLiteral,
      ),
    ),
    hides: [
      'Error: getaddrinfo ENOTFOUND amqp://queue:«tulip»@mq.internal:5672/jobs',
      'redis://:«a/b@c#d»@cache',
      `https://«${'7c1e09b4'.repeat(3)}»@example.com/a.git`,
      'ann:«tulip»@tcp(db:3306)/app',
      'sqlplus scott/«tulip»@orcl',
    ],
    keeps: ['GET http://localhost:8080/users/a@example.com', 'postgres://app:${PASSWORD}@db/shop', 'ssh://git@host/a'],
  },
  'line of a password file': {
    find: matching(
      pattern()`(?:${LINE_START}|[ "'\x60])(?:[a-zA-Z*][\w.-]{0,128}|[\d.]{7,15}):(?:\d{4,5}|\*):[\w*-]{1,64}:[\w*.@-]{1,64}:(?<secret>\S{3,256}?)(?=${QUOTE}?(?:\s|$))`,
      ({ secret = '' }) => !/^\/|^[\da-f]{0,4}(?::[\da-f]{0,4})*(?:\/\d+)?$/i.test(secret),
    ),
    hides: [
      'pg.example.com:6432:*:report:«tulip»',
      'echo "db:5432:app:app:«tulip»" > ~/.pgpass',
      '2: localhost:*:app:app:«tu\\:lip»',
    ],
    keeps: ['ann:x:1000:1000:Ann:/home/ann:/bin/sh', 'src/a.c:1204:7: error: no', 'inet6 fd00:1234:ab:cd:ef:1:2:3/64'],
  },
  'authorization header': {
    find: anyOf(
      following(
        pattern('i')`authorization${QUOTE}?\]?[ \t]{0,8}[:=,][ \t]{0,8}${QUOTE}?(?:basic|bearer|token|digest) {1,8}`,
        isLiteral,
      ),
      matching(pattern('i')`\bbearer {1,8}(?<secret>(?=[\w.~+/-]{0,64}[\d_=])[\w.~+/=-]{8}[\w.~+/=-]*)`, holdsLiteral),
    ),
    hides: ['curl -H "Authorization: Basic «dHVsaXA=»" https://example.com', 'sent Bearer «tulip_2024»'],
    keeps: ['authorization: `Bearer ${token}`,', 'Use bearer authentication.'],
  },
  cookies: {
    find: matching(
      pattern(
        'i',
      )`(?:\bcookie${QUOTE}?: ?|\bcurl\b${ARGUMENTS} (?:-b|--cookie) )${QUOTE}?(?<secret>[\w.-]{1,64}=[^\s"';]*(?:; ?[^\s"';]+){0,64})`,
    ),
    hides: ['Cookie: «lang=en; sid=tulip»', 'curl -b "«sid=tulip»" https://example.com'],
    keeps: ['curl -b cookies.txt https://example.com'],
  },
  'named flag': {
    find: following(
      pattern()`(?<![^\s"'])--?(?<name>[a-zA-Z][\w-]{0,40})(?: {1,8}|${QUOTE},\s{0,64}(?=${QUOTE}))(?![-<>|&]|(?:to|is|and|or|flag|option|for|with)\b|pass:|env:|file:)`,
      (value, { name = '' }) => isSecretName(name) && !/^(?:no|ask|with|use|show)-/.test(name) && isLiteral(value),
    ),
    hides: [
      'deploy --token «tulip» --now',
      'jarsigner -keypass «tulip» app.jar',
      'Connect-Db -Password "«two words»"',
      '["--api-key", "«tulip»"]',
    ],
    keeps: ['Use --token to sign in', 'psql --no-password shop', 'login --password-stdin example.com'],
  },
  'short flag': {
    find: anyOf(
      ...PASSWORD_FLAGS.map(([programs, flag]) =>
        following(pattern()`\b(?:${programs})\b${ARGUMENTS}[ \t]${flag}(?![\s-])`, isLiteral),
      ),
      matching(
        pattern()`\b(?:curl|smbclient)\b${ARGUMENTS} (?:-[uU]|--(?:proxy-)?user)[ =]?(?<quote>["'])?[^\s:%]{1,128}[:%](?<secret>(?:(?<=["'].{1,200}) (?=[^"'\n]{1,64}\k<quote>(?<=["']))|[^\s"']){1,256})`,
        holdsLiteral,
      ),
    ),
    hides: [
      'mysql -u root -p«tulip» shop',
      "bcp shop.items out a.dat -U sa -P '«two words»'",
      'docker login -u ann \\\n  -p «tulip» example.com',
      'redis-cli -a «tulip» ping',
      'openssl pkcs12 -export -passout pass:«tulip»',
      'curl -u ann:«tulip» https://example.com',
    ],
    keeps: ['mysql -u root -p shop', 'grep -rn login src && mkdir -p out', 'docker run -p 8080:80 app'],
  },
  'piped to a prompt': {
    find: anyOf(
      following(
        pattern()`\b(?:echo|printf)(?: -[ne]| ["']%s ?["'])? (?=[^|\n]{1,256}\| ?(?:sudo -\w{0,4}S|chpasswd|[^|\n]{0,200}--(?:password-stdin|with-token|stdin)))`,
        isLiteral,
      ),
      following(pattern()`(?:sudo -S|--password-stdin|chpasswd)[^|\n<]{0,200}<<< ?`, isLiteral),
    ),
    hides: ['echo «tulip» | sudo -S make install', 'docker login --password-stdin <<< "«tulip»"'],
    keeps: ['echo "$TOKEN" | docker login --password-stdin'],
  },
  'argument of a call': {
    find: anyOf(
      following(
        pattern()`(?:(?:[Pp]assword|SecretStr|Secret|[Aa]pi_?[Kk]ey)\(|ConvertTo-SecureString (?:-\w{1,16} ){0,3}(?!-)|
          (?:[Aa]uth ?=? ?|Credentials?|\.login|\.authenticate)\(${QUOTE}[^"'\n]{1,64}["'], ?)(?=\\?["']|(?<=String .{0,60}))`,
        (value) => isLiteral(value) && !/^[A-Z_]+$|: ?$/.test(value.text),
      ),
      following(
        pattern()`\(${QUOTE}(?<name>[\w.-]{1,64})${QUOTE}, ?(?:default=)?(?=${QUOTE})`,
        (value, { name = '' }) =>
          (isSecretName(name) || name.endsWith('_KEY')) &&
          isLiteral(value) &&
          !/^[A-Z_]+$|^(?:Bearer|Basic) /.test(value.text),
      ),
    ),
    hides: [
      'db.setPassword("«tulip»")',
      "define('DB_PASSWORD', '«tulip»');",
      'requests.get(url, auth=("ann", "«tulip»"))',
      "$s = ConvertTo-SecureString -AsPlainText -Force -String '«tulip»'",
      'ConvertTo-SecureString «tulip» -AsPlainText',
    ],
    keeps: ['readPassword("Password: ")', 'need("DB_PASSWORD", "DB_HOST")', 'ConvertTo-SecureString $plain'],
  },
  SQL: {
    find: following(pattern('i')`\b(?:password|identified(?: with \w{1,32})? by) {1,8}(?=\\?["']\S)`, isLiteral),
    hides: ["ALTER ROLE app PASSWORD '«tulip»';", "CREATE USER ann IDENTIFIED BY '«tulip»'"],
    keeps: ['print("Enter your password " + name)'],
  },
  sentence: {
    find: anyOf(
      following(
        pattern(
          'i',
        )`\b(?:pass(?:word|wd|phrase|code)|pwd?|secret|token|(?:api|access|secret) key|credentials|pin)\b\*{0,2}
          (?: (?:for|of|on|to|in)(?: [^\s]{1,64}){1,4}?)?(?: (?:is|was|are|to|as|be|now|set|reset|changed|been|has|will|still)){1,4}:? \*{0,2}`,
        (value) => looksChosen(value) || (value.isQuoted && isLiteral(value) && !/[_./]/.test(value.text)),
      ),
      following(
        pattern('i')`\b(?:pass(?:word|wd|phrase|code)|api key)(?: (?:for|of)(?: [^\s:]{1,64}){1,4}:|:| [-–—])? \*{0,2}`,
        looksChosen,
      ),
      following(
        pattern('i')`\b(?:use|using|with|enter|try) (?=\S{4,128} as (?:the |your |my |a )?pass(?:word|phrase))`,
        looksChosen,
      ),
      following(
        pattern('i')`\b(?:credentials|creds|log ?in (?:with|as))(?: are|:)? [\w.@-]{1,64}(?: / |[/:])`,
        looksChosen,
      ),
    ),
    hides: [
      'The password is «Kite77».',
      'A temporary password for the admin account is «Kite77»',
      'Sign in as ann with password «Kite77» and look around',
      'I changed the password to `«tulip»`.',
      'Use «Kite77» as the password',
      'Log in with ann / «Kite77»',
    ],
    keeps: [
      'The password is wrong.',
      'password authentication failed for user "ann"',
      'The token is in config/app.json',
    ],
  },
  'sentence in Chinese': {
    find: anyOf(
      matching(
        pattern()`(?:密码|口令|密钥|秘钥|令牌)[ *]{0,4}(?:已?(?:设置|修改|重置|改|设))?[:：=是为成]{1,2}[ *]{0,4}[“「"'\x60]?(?<secret>[!#-&(-_a-~]{4}[!#-&(-_a-~]*)`,
        holdsLiteral,
      ),
      matching(pattern()`(?:密码|口令) ?[“「"'\x60]?(?<secret>[!#-&(-_a-~]{4}[!#-&(-_a-~]*)`, ({ secret = '' }) =>
        looksChosen({ text: secret }),
      ),
    ),
    hides: ['数据库密码是«tulip»，请连接', '把密码改成“«Kite77»”', '密码 «Kite77»'],
    keeps: ['密码是错的'],
  },
}
