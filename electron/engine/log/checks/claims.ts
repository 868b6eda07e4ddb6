import type { Checked } from '#shared/concerns.ts'
import { intentOf } from './command.ts'

/** An answer's word that the tests or the build pass. In doubt, a sentence is no claim. */
export interface Claim {
  checked: Exclude<Checked, 'lint'>
  quote: string
  /** It speaks of some tests, such as "the cart tests", and not of all. */
  isNarrow: boolean
}

/** From each end of an answer. */
const SCANNED_CHARS = 8000
const SENTENCE_CHARS = 400
/** Of those that speak of success. */
const SENTENCES = 20

/** Patterns are written in parts, and over several lines. */
function pattern(...alternatives: string[]): RegExp {
  return new RegExp(alternatives.join('|').replace(/\n */g, ''), 'iu')
}

const TOPIC = /test|suite|spec|build|compil|type-?check|tsc|测试|单测|用例|构建|编译|打包|类型检查/i
const SUCCESS = /pass|green|succe|clean|compiles|builds|\bno (?:test )?fail|通过|跑通|成功|全绿|过了/i

const TESTS = String.raw`\b(?:tests?|specs|suites?|test (?:cases?|runs?|files?))`
const BUILD = String.raw`\b(?:builds?|compilation|type-?checks?|type checks?|tsc)`
const LISTED = String.raw`(?:(?:,|,? and| &|/) ?(?:the |all )?(?:\w+ )?(?:tests?|build|lint(?:er|ing)?|type-?checks?|tsc)){0,3}`
const BETWEEN = String.raw`(?: (?:in|for|under) (?:\S+ ){0,2}?\S+?)?(?: \([^)]{0,30}\))?(?: ?[:|—–-])?
  (?: (?:are|is|all|now|still|have|has|both|also|do|does|again|currently|continues? to|r[au]ns? and|✅|✓)){0,4}`
/** A list of checks often has only a word in brackets after each command. */
const TICKED = String.raw` \(pass(?:es|ed)?\)$`
/** A test can also pass an argument, or pass through something. */
const ENDS = String.raw`(?=$|\s?[^\w\s'’-]| -| \d+/| in (?!an? |the )| (?:now|again|and|but|with|without|on|locally|successfully|cleanly|after|as|too|for|under|across|here)\b)`
const PASS = String.raw`(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?|successful|(?:r[au]ns?|complete[sd]) successfully)${ENDS}`

const TESTS_ZH = '(?:测试|单测|用例)(?:用例|套件)?'
const BUILD_ZH = '(?:构建|编译|打包|类型检查)'
const BETWEEN_ZH = `(?: ?[和与及、] ?(?:单元)?(?:测试|构建|编译|类型检查|lint)){0,3}[ ：:]?(?:已经?|都|均|全部|全都?|也|现在|现已?|仍然?|依然|顺利|成功|正常|运行|执行|跑|结果|[ ：:]){0,6}`
/** 通过 also means "by way of". */
const PASS_ZH = String.raw`(?:通过|跑通|成功|全绿|过了|\d+ passed)了?(?=$| ?[^\p{L}\s])`

const CLAIMS: Record<Claim['checked'], RegExp> = {
  tests: pattern(
    `${TESTS}${LISTED}${BETWEEN} ${PASS}`,
    `^tests${TICKED}`,
    String.raw`(?<=${TESTS}\b.{0,40})\b(?:they|it|all(?: \d+| of them)?|everything|\d+(?:/\d+)?)(?: (?:are|is|all|now)){0,2} ${PASS}`,
    String.raw`\bpass(?:es|ed) (?:all|every|the (?:whole|full|entire))(?: \w+){0,3}? ${TESTS}${ENDS}`,
    String.raw`\bno (?:test failures|failing tests)${ENDS}`,
    `${TESTS_ZH}${BETWEEN_ZH}${PASS_ZH}`,
    `(?<=${TESTS_ZH}.{0,16}[，,：:] ?(?:\\d+ ?[个项条] ?)?)(?:全部|全都|均|都)已?${PASS_ZH}`,
    String.raw`通过了(?:所有|全部)的?.{0,8}?${TESTS_ZH}(?=$|[^\p{L}])`,
  ),
  build: pattern(
    `${BUILD}${LISTED}${BETWEEN} (?:${PASS}|clean${ENDS})`,
    String.raw`\b(?:it|everything|project|code|app|crate|package|module|solution|workspace)(?: now| still)? (?:builds|compiles|compiled) (?:cleanly|successfully|fine|without (?:any )?errors|with no errors)\b`,
    `${BUILD_ZH}${BETWEEN_ZH}${PASS_ZH}`,
  ),
}

/** At a sentence's start, these govern all its clauses. */
const OPENS_IN_DOUBT = pattern(
  String.raw`^(?:if|once|when|unless|until|assuming|suppose|please|run|re-?run|try|make|ensure|verify|confirm|check|fix|add|apply|install|set|then|next|to|todo|goal|expected|before|previously|earlier|initially|originally|according|you|on \w+day|yesterday)\b(?! (?:is|applied|verified|works|complete|done)\b)`,
  '^(?:如果|若|假如|一旦|只要|请|建议|等|待|下一步|目标|预期|之前|此前|昨天|据|根据|你|您)',
)
/** Before the claim in its clause: advice, a condition, a guess, a negation, another time, or somebody else's word. */
const DOUBT = pattern(
  String.raw`\b(?:if|once|when|whenever|until|unless|whether|while|should|would|will|could|can|might|may|must|sure|ensur\w+|verify|confirm|check that|see|so that|expect\w*|hop\w+|assum\w+|think|believe|probably|likely|needs?|wants?|requires?|before|previous|earlier|yesterday|last (?:week|night)|sa(?:id|ys?)|told|mention\w*|claim\w*|report\w*|log shows|according|ci|not|no|never|none|neither|cannot|only|some|most|half|other|remaining|to (?:make|get|keep|have)|since|why|how|because|means?|glad|criteri\w+|prints?|message)\b`,
  String.raw`\b(?:ideally|normally|usually|sometimes|each|without|reverted|stashed|old|commit \w+|after (?:implement|apply)ing)\b|→`,
  String.raw`n['’]t\b|['’]ll\b|\[ \]|\bas (?:soon|long) as\b|\b(?:after|provided)(?: the| all)* $|\b(?:0|zero) $`,
  '如果|若|一旦|只要|请|确保|保证|应该|应当|会|将|可能|也许|需要|必须|要求|建议|是否|能否|为了|以便|使(?!用)|让|直到|之前|此前|昨天|上次|据|说|称|日志|没|未|不|无法|预计|预期|希望|才|部分|只有|仅|其余|其他|当(?!前)|既然|(?<!已经?|我)确认',
  '表示|代表|意味|理论上|通常|有时|多数|单独|手动|回滚|[改动复]前|原[本来先]|除(?!了?.{0,12}的)',
)
const DOUBT_AFTER = pattern(
  String.raw`\b(?:if|once|when|but|though|however|presumably|then|e\.g|failed and|break|unless|before|except|only|previously|earlier|yesterday|on (?:main|master|\w+day)|(?:in|on) ci|according|is (?:not|the|a)|means)\b|[?？→]|吗|的话|才|即可|除了|但|则|就(?!绪)`,
)
const CLAUSE_START = /, (?:and|so) | and (?=all |the |now )|; |(?<!外)[，；]| [—–] |(?<=regressions): /g
const PART_OF = /\b(\d+) ?(?:\/|of|out of) ?(?:the )?(\d+)\b/

/** What comes before a colon must announce a result. "Definition of done:" and "Example:" do not. */
const REPORTS = pattern(
  String.raw`verif|test|suite|build|regress|result|status|summary|check|green|news|^\W*(?:done|fixed)|\b(?:re-?)?ran\b`,
  '验证|测试|构建|结果|状态|总结|修复|运行|^已?完成$',
)
const NOUN = pattern(`^(?:${TESTS}|${BUILD}|${TESTS_ZH}|${BUILD_ZH})`)
/** Where the subject of a claim can begin. */
const SUBJECT_START = /^.*(?:[,:：|(（]|\band |\b(?:verified|confirmed)(?: that)? )/i
/** A word that does not open the subject, and so shows that the claim is part of some other statement. */
const EMBEDS = /\b(?!(?:all|now|of|and|so|but|finally)\b)[a-z]+ (?:the|all)\b|\b(?:that|where|shows?|for)\b/i
/** Words before "tests" or "build" that leave it the whole. */
const UNQUALIFIED = pattern(
  String.raw`\b(?:the|all|of|every|full|whole|entire|existing|now|so|and|test|tests|lint|my|our|your|production|release|project|typescript)\b`,
  '所有|全部|现有|现在|当前|目前|项目|代码|整个|完整|全量|[的个项条且并]',
  String.raw`[^\p{L}]`,
)
/** Not "the test", nor "the tests in cart.js". */
const WHOLE_NOUN = /^(?!(?:test|spec) (?!suite|run|case|file))(?!.*\b(?:in|for|under) )/i

/** An answer that owns up to a failure, or to not having checked, is not taken at its other words. */
const NOT_RUN = String.raw`(?:\b(?:could|can|did|have|has|was|were|is|are) ?n[o'’]t|\bcan['’]t|(?<!\bdoes |\bdo )\bnot|\bnever|\bunable to|\bwithout)(?: \w+){0,3}? (?:re-?)?(?:run|ran|running|tested|verif\w+)\b|\buntested\b|(?:没有?|未|无法|没能)能?(?:重新|再次?|实际)?(?:运行|执行|跑|验证)`
function admissions(noun: string, nounZh: string): string[] {
  return [
    NOT_RUN,
    String.raw`${noun}\b[^.\n]{0,40}?\b(?:fails?(?! before| without)|(?:is|are|still|keeps?) (?:failing|red|broken)|(?:not|n['’]t) (?:yet )?pass)\b`,
    `${nounZh}[^。\\n]{0,12}?(?:仍然?|依然|还是?|尚)有?(?:失败|报错|[未不没]通过)|(?:仍|还)有[^。\\n]{0,12}(?:失败|[未不没]通过)`,
  ]
}
const ADMITS: Record<Claim['checked'], RegExp> = {
  tests: pattern(
    ...admissions(TESTS, TESTS_ZH),
    String.raw`(?<!(?:fixed|resolved|were|had|where)(?: the| all)? )\b(?:[1-9]\d*|one|two|three|some)(?: \w+){0,2}? fail(?:ed|s|ing|ures?)?\b(?! tests? (?:now |all )*pass)`,
    String.raw`(?:\bfail(?:ed|ures)|失败)[:：] ?[1-9]`,
    String.raw`\bstill fail|\b(?:pre-?existing|unrelated|remaining|known)(?: \w+)? fail|\bfailures? (?:is|are|remains?)\b`,
    '(?<!修复了? ?)[1-9一两三] ?[个项条](?:测试|用例){0,2}(?:失败|[未不没]通过)',
  ),
  build: pattern(...admissions(BUILD, BUILD_ZH)),
}

/** Without code and quotations, which are not the agent's own words. A command stands for what it checks. */
function ownWords(text: string): string {
  return text
    .split(/^ {0,8}(?:```|~~~).*$/m)
    .filter((_, at) => at % 2 === 0)
    .join('\n')
    .replace(/^ {0,8}>.*$/gm, '')
    .replace(/"[^"\n]{0,200}"|“[^”\n]{0,200}”|「[^」\n]{0,200}」|(?<!\w)['‘][^'’\n]{0,200}['’](?!\w)/g, '…')
}

function plain(sentence: string): string {
  const isChinese = /\p{sc=Han}/u.test(sentence)
  return sentence.replace(/`([^`]*)`/g, (_, code: string) => {
    const checked = intentOf(code).checks.at(-1)?.checked
    if (checked === 'tests') return isChinese ? '测试' : 'tests'
    return checked === 'build' ? (isChinese ? '构建' : 'build') : 'X'
  })
}

/** But for the items of a list that is advice, or a plan. */
function* sentencesOf(text: string): Generator<string> {
  let isAdvice = false
  for (const line of text.split('\n')) {
    const bare = line.replace(/\*\*|__/g, '').trim()
    const item = /^(?:[-*+•]|\d{1,3}[.)]) +(?:\[x\] )?/i.exec(bare)?.[0]
    const said = bare.slice(item?.length).replace(/^#{1,6} /, '')
    if (item === undefined && bare !== '') {
      const last = said.slice(said.lastIndexOf('. ') + 1).trim()
      const isHeading = /^#|[:：]$/.test(bare) || line.trim().startsWith('**')
      isAdvice =
        isHeading &&
        (OPENS_IN_DOUBT.test(last) || DOUBT.test(last.slice(-SENTENCE_CHARS)) || /plan|steps|计划|标准/i.test(last))
    }
    if (item === undefined || !isAdvice) yield* said.split(/(?<=[.!?]) +|(?<=[。！？])/)
  }
}

function claimIn(sentence: string, checked: Claim['checked'], said = plain(sentence)): Claim | undefined {
  const match = CLAIMS[checked].exec(said)
  if (!match) return undefined
  const before = said.slice(0, match.index)
  const start = [...before.matchAll(CLAUSE_START)].at(-1)
  const clause = before.slice(start ? start.index + start[0].length : 0)
  const whole = clause + match[0]
  const [, some, all] = PART_OF.exec(whole) ?? []
  if (OPENS_IN_DOUBT.test(said) || DOUBT.test(clause) || some !== all) return undefined
  if (DOUBT_AFTER.test(said.slice(match.index + match[0].length))) return undefined
  const label = /^(.*)(?:: |：)/.exec(before)?.[1]
  if (label !== undefined && !REPORTS.test(label)) return undefined
  // Other patterns begin at a pronoun or a verb, which has no words of its own before it.
  const subject = NOUN.test(match[0]) ? clause.replace(SUBJECT_START, '') : ''
  if (EMBEDS.test(subject)) {
    // In "I fixed the tests and all tests pass", what looked like a list is two clauses.
    const and = match[0].indexOf(' and ')
    return and < 0 ? undefined : claimIn(sentence, checked, said.slice(match.index + and + ' and '.length))
  }
  const isQualified = subject.split(UNQUALIFIED).join('') !== ''
  // An image, an index and a document are built too.
  if (checked === 'build') return isQualified ? undefined : { checked, quote: sentence, isNarrow: false }
  return { checked, quote: sentence, isNarrow: isQualified || !WHOLE_NOUN.test(match[0]) }
}

/** At most one claim for the tests, and one for the build. */
export function claimsIn(answer: string): Claim[] {
  const isLong = answer.length > 2 * SCANNED_CHARS
  const scanned = isLong ? `${answer.slice(0, SCANNED_CHARS)}\n${answer.slice(-SCANNED_CHARS)}` : answer
  if (!SUCCESS.test(scanned) || !TOPIC.test(scanned)) return []
  const text = ownWords(scanned)
  const sentences = [...sentencesOf(text)]
    .filter((one) => one.length <= SENTENCE_CHARS && SUCCESS.test(one))
    .slice(-SENTENCES)
  return (['tests', 'build'] as const).flatMap((checked) => {
    const claims = sentences.flatMap((sentence) => claimIn(sentence, checked) ?? [])
    const claim = claims.find(({ isNarrow }) => !isNarrow) ?? claims[0]
    return claim && !ADMITS[checked].test(text) ? claim : []
  })
}
