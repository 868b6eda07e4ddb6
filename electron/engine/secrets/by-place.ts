import { anyOf, following, LINE_START, matching, NEXT_LINE, pattern, QUOTE } from './finders.ts'
import { isSecretName } from './names.ts'
import type { Rule } from './rule.ts'
import { insertedSecrets } from './tables.ts'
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
  ['rabbitmqctl', String.raw`(?:add_user|change_password) \S{1,64} `],
  ['htpasswd', String.raw`-[a-zA-Z]{0,3}b[a-zA-Z]{0,3} \S{1,128} \S{1,64} `],
]
/** What parts two arguments: in a shell, in a list of strings, and in a list of YAML. */
const BETWEEN = String.raw`(?:${QUOTE}?${NEXT_LINE}- | {1,8}|${QUOTE},\s{0,64}(?=${QUOTE}))`
const CHINESE_NAME = '(?:密码|口令|密钥|秘钥|令牌|授权码)'
/** Chinese has no spaces, so a value ends where the ASCII does. */
const CHINESE_VALUE = String.raw`[ *]{0,4}[“「【"'\x60]?(?<secret>[!#-&(-_a-~]{4}[!#-&(-_a-~]*)`
const holdsChosen = ({ secret = '' }): boolean => looksChosen({ text: secret })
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
      pattern()`(?<![^\s"'])--?(?<name>[a-zA-Z][\w-]{0,40})${BETWEEN}(?!${QUOTE}?-|[<>|&]|(?:to|is|and|or|flag|option|for|with)\b|pass:|env:|file:)`,
      (value, { name = '' }) => isSecretName(name) && !/^(?:no|ask|with|use|show)-/.test(name) && isLiteral(value),
    ),
    hides: [
      'deploy --token «tulip» --now',
      'jarsigner -keypass «tulip» app.jar',
      'Connect-Db -Password "«two words»"',
      '["--api-key", "«tulip»"]',
      'args:\n  - --requirepass\n  - «tulip»',
    ],
    keeps: [
      'Use --token to sign in',
      'psql --no-password shop',
      'login --password-stdin example.com',
      '- "--auth"\n- "--port"',
    ],
  },
  'short flag': {
    find: anyOf(
      ...PASSWORD_FLAGS.map(([programs, flag]) =>
        following(
          pattern()`\b(?:${programs})\b${ARGUMENTS}(?:[ \t]|, ?${QUOTE})${flag.replaceAll(' ', BETWEEN)}(?![\s-]|${QUOTE}[,\]])`,
          isLiteral,
        ),
      ),
      matching(
        pattern()`(?:\b(?:curl|smbclient)\b${ARGUMENTS} (?:-[fsSLkiIv]{0,6}[uU]|--(?:proxy-)?user)|\bhttps? (?:-a|--auth))[ =]?(?<quote>["'])?[^\s:%]{1,128}[:%](?<secret>(?:(?<=["'].{1,200}) (?=[^"'\n]{1,64}\k<quote>(?<=["']))|[^\s"']){1,256})`,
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
      'curl -fsSu ann:«tulip» https://example.com',
      'http -a ann:«tulip» example.com',
      'test: ["CMD", "mysqladmin", "ping", "-p«tulip»"]',
      'test: ["CMD", "redis-cli", "-a", "«tulip»", "ping"]',
      'rabbitmqctl add_user ann «tulip»',
    ],
    keeps: [
      'mysql -u root -p shop',
      '["mysql", "-p", "shop"]',
      'grep -rn login src && mkdir -p out',
      'docker run -p 8080:80 app',
    ],
  },
  'operand of a command': {
    find: following(pattern()`::add-mask::|\bnet user \S{1,64} |\w> (?:AUTH|auth) (?:[a-z]{1,32} )?`, looksChosen),
    hides: ['echo "::add-mask::«Kite77»"', 'net user ann «Kite77» /add', 'cache:6379> AUTH «Kite77»'],
    keeps: ['echo "::add-mask::$TOKEN"', 'net user ann /delete'],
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
        pattern()`\b(?:getConnection|mysqli(?:_connect)?|PDO(?:->__construct)?)\((?:[^,()\n]{1,256}, ?){2}(?=${QUOTE})`,
        isLiteral,
      ),
      following(
        pattern(
          'i',
        )`password[^\s(),]{0,8}(?:\)\.(?:fill|type|send_?keys)\(|(?<=\.(?:fill|type)\(.{1,80}), ?)(?=${QUOTE})`,
        isLiteral,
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
      'DriverManager.getConnection(url, "root", "«tulip»");',
      "#0 /a.php(3): PDO->__construct('mysql:host=db', 'root', '«tulip»')",
      "page.getByLabel('Password').fill('«tulip»')",
      "page.fill('#password', '«tulip»')",
      "define('DB_PASSWORD', '«tulip»');",
      'requests.get(url, auth=("ann", "«tulip»"))',
      "$s = ConvertTo-SecureString -AsPlainText -Force -String '«tulip»'",
      'ConvertTo-SecureString «tulip» -AsPlainText',
    ],
    keeps: ['readPassword("Password: ")', 'need("DB_PASSWORD", "DB_HOST")', 'ConvertTo-SecureString $plain'],
  },
  SQL: {
    find: anyOf(
      following(
        pattern('i')`\b(?:password(?: for \S{1,128} =)?|identified(?: with \w{1,32})? by) {1,8}(?=\\?["']\S)`,
        isLiteral,
      ),
      insertedSecrets,
    ),
    hides: [
      "ALTER ROLE app PASSWORD '«tulip»';",
      "CREATE USER ann IDENTIFIED BY '«tulip»'",
      "SET PASSWORD FOR 'ann'@'%' = '«tulip»';",
      "INSERT INTO users (id, name, password) VALUES (1, 'Lee, Ann', '«tulip»'),\n  (2, 'Bo', '«crocus»');",
    ],
    keeps: ['print("Enter your password " + name)', 'INSERT INTO users (name, password) VALUES ($1, $2)'],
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
        pattern(
          'i',
        )`\b(?:pass(?:word|wd|phrase|code)|api key)(?:(?: is \w{1,16})? (?:for|of)(?: [^\s:]{1,64}){1,8}:|:|'s| [-–—])?(?:(?<=:)${NEXT_LINE}(?=\S{4,128} {0,4}$)| )\*{0,2}`,
        looksChosen,
      ),
      following(
        pattern('i')`\b(?:use|using|with|enter|try) (?=\S{4,128} as (?:the |your |my |a )?pass(?:word|phrase))`,
        looksChosen,
      ),
      following(
        pattern(
          'i',
        )`\b(?:credentials|creds|log ?in (?:with|as)|login(?=: \S{1,64} / ))(?: are|:)? [\w.@-]{1,64}(?: / |[/:])`,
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
      'Login: ann / «Kite77»',
      '[Note] A temporary password is generated for root@localhost: «Kite77»',
      'Password for the admin user (change it soon):\n  «Kite77»',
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
        pattern()`${CHINESE_NAME}[ *]{0,4}(?:已?(?:设置|修改|重置|改|设))?[:：=＝是为成]{1,2}${CHINESE_VALUE}`,
        holdsLiteral,
      ),
      matching(pattern()`(?:密码|口令)(?:[:：]${NEXT_LINE}(?=[^\s:=]{4,128} {0,4}$))?${CHINESE_VALUE}`, holdsChosen),
      matching(
        pattern(
          'i',
        )`(?:${CHINESE_NAME}|\b(?:password|pwd|secret|token|api[ _]?key)(?! ?[是为] ?\d))(?:[（(][^()（）\n]{1,24}[)）]| )?
          (?:我|已经?|就|都|也|还|被|现在|默认|应该|暂时){0,3}(?:(?:设置|修改|重置|改|设|换)?[是为成用]了?[:：]?|：)${CHINESE_VALUE}`,
        holdsChosen,
      ),
      matching(pattern()`(?:密码|口令)(?:分别)?[是为:：]{1,2} ?[\w.@-]{1,64} ?[/和、]${CHINESE_VALUE}`, holdsChosen),
      matching(
        pattern()`用(?=[^\n]{4,128}?(?:作为|当作?|做)(?:密码|口令))${CHINESE_VALUE}(?=.? ?[作当做])`,
        holdsChosen,
      ),
    ),
    hides: [
      '数据库密码是«tulip»，请连接',
      '把密码改成“«Kite77»”',
      '密码 «Kite77»',
      'root 的密码我已经改成了«Kite77»',
      '密码（测试环境）：«Kite77»',
      '密码是【«tulip»】',
      '新密码：\n«Kite77»',
      '我的 token 是 «Kite77»',
      '用户名和密码分别是 ann 和 «Kite77»',
      '用 «Kite77» 作为密码登录',
    ],
    keeps: [
      '密码是错的',
      '密码是 bcrypt 哈希后存储的',
      '密码用 SHA256 加密',
      '消耗的 token 是 12000',
      '密码服务的端口是 5432',
    ],
  },
}
