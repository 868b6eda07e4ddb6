import { anyOf, matching, NEXT_LINE, pattern } from './finders.ts'
import { randomRuns } from './random.ts'
import type { Rule } from './rule.ts'

const KEY_LABEL = '[A-Z\\d ]{0,40}PRIVATE KEY[A-Z ]{0,10}-----'
/** The examples are put together, so that no scanner of repositories takes one for a real key. */
const HEX = '7c1e09b4'.repeat(4)
const MIXED = 'Tq4Zk9Vb2XmR7wLp0NdJ5hYc8GsF3aUe'
const PEM = ['BEGIN', 'END'].map((word) => `-----${word} EC PRIVATE KEY-----`)

/** Secrets that are known wherever they stand. */
export const BY_SHAPE: Record<string, Rule> = {
  'private key': {
    find: anyOf(
      matching(pattern()`-----BEGIN ${KEY_LABEL}\s{0,8}(?<secret>(?:(?!-----)[^]){1,16384}?)\s{0,8}-----END `),
      // Output is often cut, at either end.
      matching(pattern()`-----BEGIN ${KEY_LABEL}(?<secret>(?:${NEXT_LINE}[\w+/=]{1,4096}(?= {0,4}$)){1,512})`),
      matching(pattern()`-----END ${KEY_LABEL}(?<=(?<secret>[\w+/=]{1,80})${NEXT_LINE}-----END ${KEY_LABEL})`),
      matching(pattern()`LS0tLS1CRUdJTi[\w+/=]*`),
    ),
    hides: [
      `${PEM[0]}\n«abc»\n«def=»\n${PEM[1]}\ndone`,
      `${PEM[0]}\n«abc»\n«def»\nError: cut short`,
      `«xyz=»\n${PEM[1]}`,
      `client-key-data: «${btoa(PEM[0]!)}»`,
    ],
    keeps: [`if (text.startsWith('${PEM[0]}')) return parse(text)`],
  },
  'token of a known service': {
    find: matching(pattern()`\b(?:
      (?:sk|dsk|rk)[-_](?=[\w-]{0,64}[A-Z\d]|[a-z]{16})[\w-]{16}
      |[Dd]eep[Ss]eek[-_][A-Za-z\d]{20}
      |(?:gh[pousr]|github_pat|npm|hf|gsk|whsec|dop_v1|shp[a-z]{2})_[A-Za-z\d]{16}
      |(?:glpat|pypi-AgE|xai|tvly|GOCSPX)-?(?=[\w-]{0,32}[A-Z\d])[\w-]{20}
      |(?:AKIA|ASIA)[A-Z\d]{16}|(?:LTAI|AKID)[A-Za-z\d]{12}
      |xox[a-z]-[\w-]{10}|AIza[\w-]{30}|AGE-SECRET-KEY-1|SG\.[\w-]{22}\.|ya29\.[\w-]{16}
      )[\w-]*`),
    hides: [`bad key «sk-${HEX}», try again`, `«ghp_${HEX}»`, `«AKIA${'Q'.repeat(16)}»`, `«whsec_${HEX}»`],
    keeps: ['npm_config_user_agent_value', 'pip install sk-learn', 'deepseek-v4-flash'],
  },
  'signed web token': {
    find: matching(pattern()`(?<![\w-])eyJ[\w-]{8,2048}\.[\w-]{8}[\w.-]*`),
    hides: ['got «eyJhbGciOiJub25lIn0.eyJzdWIiOiJhIn0.c2ln» back'],
    keeps: ['eyJ is how they start'],
  },
  'password hash': {
    find: matching(pattern()`\$(?:[156y]|2[aby]|apr1|argon2i?d?)\$[\w./$=,+]{20}[\w./$=,+]*`),
    hides: [`ann:«$6$salt$${HEX}»:19000:0`],
    keeps: ['echo $1$2'],
  },
  'webhook address': {
    find: matching(
      pattern()`(?:hooks\.slack\.com/services|discord\.com/api/webhooks|/bot/v2/hook|api\.telegram\.org)/(?<secret>[\w/:-]{20}[\w/:-]*)`,
    ),
    hides: [`POST https://hooks.slack.com/services/«T01/B02/${HEX}» failed`],
    keeps: ['https://hooks.slack.com/services/'],
  },
  'random string': {
    find: ({ unescaped }) => randomRuns(unescaped),
    hides: [
      `use «${MIXED}» there`,
      `«${MIXED.slice(0, 9)}/${MIXED.slice(9, 23)}»`,
      `«${`${MIXED}+`.repeat(40)}==»`,
      `«${'0123456789abcdef'.repeat(20)}»`,
      `/srv/application/releases/current/download/attachments/original/«${MIXED}»/report.pdf`,
    ],
    keeps: [
      `git checkout ${HEX}7c1e09b4`,
      'session-983e1062-c0a8-42c8-8331-05201e263911',
      'at /Users/Bob/Projects/MyApp2/node_modules/webpack/lib/Compiler.js:12',
      `"integrity": "sha512-${MIXED}${MIXED}=="`,
      `call_00_${MIXED}`,
    ],
  },
}
