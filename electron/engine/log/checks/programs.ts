import type { Checked } from '#shared/concerns.ts'
import { kindOfFile, pathWithin } from './files.ts'

/** What a program is run for, as far as its name and arguments tell. */
export type Purpose =
  /** It changes no file. */
  | { kind: 'look' | 'wait' }
  | { kind: 'write' | 'remove'; paths: string[] }
  /** It puts another version of the code in place, as after trying the tests without a fix. */
  | { kind: 'restore' }
  | {
      kind: 'check'
      checked: Checked[]
      /** Runners of one language can run the same tests. A script could be of any. */
      language: string | undefined
      /** What it is narrowed to. */
      targets: string[]
      /** It runs other commands, whose status it may drop. */
      isScript: boolean
    }
  /** Whether it could have run tests that the log does not show. */
  | { kind: 'other'; mayCheck: MayCheck }

export type MayCheck = 'no' | 'perhaps' | 'likely'

function words(list: string): Set<string> {
  return new Set(list.split(/\s+/))
}

const LOOKS =
  words(`cat ls ll dir head tail less more grep egrep fgrep rg ag find fd wc echo printf pwd cd pushd popd which
  type file stat tree du df diff cmp sort uniq cut tr awk sed jq nl true false : test [ [[ set export exit date ps pgrep
  whoami uname basename dirname realpath tee fi done } for get-content get-childitem select-string select-object
  out-string write-host write-output set-location findstr`)
const WAITS = words('sleep wait watch start-sleep')
const GIT_LOOKS = words('status diff log show blame grep branch remote rev-parse ls-files describe add commit push tag')
const GIT_RESTORES = /^(?:stash (?:pop|apply)|(?:checkout|switch|restore) (?!-[bc] |--staged)|reset --hard|revert )/
const CHORES = words(`git mkdir touch chmod ln cp mv patch kill tar unzip curl wget pip pip3 apt apt-get brew prettier
  black gofmt rustfmt source . npm pnpm yarn bun cargo go dotnet`)
/** They run the command that follows their own arguments. */
const WRAPPERS = words(`npx bunx pnpx uv uvx poetry pipenv pdm hatch conda bundle timeout time env sudo nice nohup
  xvfb-run cross-env stdbuf docker podman coverage c8 nyc`)
const KEYWORDS = /^(?:\w+=|(?:if|then|else|elif|do|while|until|!|\{)$)/
const INTERPRETERS: Record<string, string | undefined> = {
  ...Object.fromEntries(['node', 'tsx', 'ts-node', 'deno', 'bun'].map((name) => [name, 'js'])),
  python: 'python',
  py: 'python',
  ruby: 'ruby',
  php: 'php',
  bash: undefined,
  sh: undefined,
  zsh: undefined,
  pwsh: undefined,
  powershell: undefined,
}

/** A program, and the word that must follow it, if any. */
const CHECKERS = new Map(
  (
    [
      ['js', 'tests', 'vitest,jest,mocha,ava,tap,jasmine,playwright test,cypress run,deno test,bun test,ng test'],
      ['js', 'build', 'tsc,tsgo,vue-tsc,webpack,vite build,next build,ng build'],
      ['js', 'lint', 'eslint,oxlint,biome check,biome lint'],
      ['python', 'tests', 'pytest,py.test,unittest,tox,nox'],
      ['python', 'build', 'py_compile,compileall'],
      ['python', 'lint', 'ruff check,flake8,pylint,mypy,pyright'],
      ['rust', 'tests', 'cargo test,cargo t,cargo nextest'],
      ['rust', 'build', 'cargo build,cargo b,cargo check,rustc'],
      ['rust', 'lint', 'cargo clippy'],
      ['go', 'tests', 'go test,gotestsum'],
      ['go', 'build', 'go build'],
      ['go', 'lint', 'go vet,golangci-lint'],
      ['dotnet', 'tests', 'dotnet test'],
      ['dotnet', 'build', 'dotnet build,dotnet publish,msbuild'],
      ['jvm', 'build', 'javac'],
      ['c', 'tests', 'ctest'],
      ['c', 'build', 'gcc,g++,cc,clang,clang++,ninja,cmake --build'],
      ['ruby', 'tests', 'rspec'],
      ['php', 'tests', 'phpunit'],
      ['other', 'tests', 'swift test,mix test,flutter test,dart test,bazel test'],
      ['other', 'build', 'swift build,bazel build'],
    ] as const
  ).flatMap(([language, checked, names]) => names.split(',').map((name) => [name, { language, checked }] as const)),
)
const PROGRAMS = new Set(CHECKERS.keys().map((name) => name.split(' ')[0]!))

/** They run tasks by name. */
const TASK_RUNNERS: Record<string, string | undefined> = {
  ...Object.fromEntries(['npm', 'pnpm', 'yarn', 'bun', 'turbo', 'nx'].map((name) => [name, 'js'])),
  ...Object.fromEntries(['mvn', 'mvnw', 'gradle', 'gradlew', 'sbt'].map((name) => [name, 'jvm'])),
  make: undefined,
  just: undefined,
  task: undefined,
  rake: 'ruby',
}
const TASKS: [Checked, RegExp][] = [
  ['tests', /^(?:run[-_]?)?(?:(?:all|unit|e2e|integration)[-_:]?)?tests?(?::.*)?$|^(?:t|e2e|spec|coverage)$|:test$/i],
  ['build', /^(?:build|compile|assemble|type-?check|tsc)(?::.*)?$|:(?:build|assemble)$/i],
  ['lint', /^lint(?::.*)?$/i],
]
const NAMED_LIKE_A_CHECK = /test|check|verif|valid|smoke|^ci$|^all$|^qa$/i
const PACKAGE_CHORES = words(
  'install i ci add remove uninstall update ls list view info why audit outdated init version',
)
const NO_RUN = /^--(?:help|version|collect-only|co|list(?:Tests|-tests)?|showConfig|init|dry-run)$/
const NARROWS_NOTHING = words('run ./... . --')
/** Their values are settings. Any other value is taken for a filter. */
const TAKES_A_SETTING = /^(?:-[nj]|--(?:reporter|tb|timeout|maxWorkers|workers|config|color|verbosity))$/
const NARROWS = /^-(?:D(?:it\.)?test=|-?(?:run|filter|tests?|grep|test-name-pattern|testNamePattern)=|-(?:lib|doc|lf)$)/

export function programOf(word: string): string {
  if (/^[a-z]+$/.test(word)) return word
  const name = word.slice(Math.max(word.lastIndexOf('/'), word.lastIndexOf('\\')) + 1, 300).toLowerCase()
  return name.replace(/\.(?:exe|cmd|bat)$|(?<=^python)[\d.]+$|@[\w.^~-]{1,20}$/, '')
}

/** A stage's words from its program on. */
export function unwrapped(all: string[]): string[] {
  let start = 0
  while (start < all.length && KEYWORDS.test(all[start]!)) start++
  const said = start === 0 ? all : all.slice(start)
  const program = programOf(said[0] ?? '')
  const runsAnother = Object.hasOwn(TASK_RUNNERS, program) && /^(?:exec|dlx|x)$/.test(said[1] ?? '')
  if (!WRAPPERS.has(program) && !runsAnother) return said
  const isKnown = (name: string): boolean =>
    PROGRAMS.has(name) || Object.hasOwn(INTERPRETERS, name) || Object.hasOwn(TASK_RUNNERS, name)
  const inner = said.findIndex((word, at) => at > 0 && (isKnown(programOf(word)) || /^\.[/\\]./.test(word)))
  const installs = said.slice(1, inner).some((word) => PACKAGE_CHORES.has(word))
  return inner < 0 || installs ? said : said.slice(inner)
}

function operandsOf(args: string[]): string[] {
  return args.filter((word) => !word.startsWith('-') && !word.startsWith('+'))
}

function check(checked: Checked[], language: string | undefined, args: string[], isScript = false): Purpose {
  const targets: string[] = []
  for (let at = 0; at < args.length; at++) {
    const word = args[at]!
    const isFlag = word.startsWith('-')
    if (isFlag && NO_RUN.test(word)) return { kind: 'look' }
    if (isFlag && TAKES_A_SETTING.test(word) && !args[at + 1]?.startsWith('-')) at++
    else if (isFlag ? NARROWS.test(word) : !NARROWS_NOTHING.has(word))
      targets.push(pathWithin(undefined, word.endsWith('/') ? word.slice(0, -1) : word))
  }
  return { kind: 'check', checked: args.includes('--no-run') ? ['build'] : checked, language, targets, isScript }
}

function checkerIn(program: string, args: string[]): Purpose | undefined {
  if (!PROGRAMS.has(program)) return undefined
  const at = args.findIndex((word) => CHECKERS.has(`${program} ${word}`))
  const isVerb = at >= 0 && operandsOf(args.slice(0, at)).length === 0
  const found = CHECKERS.get(isVerb ? `${program} ${args[at]}` : program)
  return found && check([found.checked], found.language, isVerb ? args.slice(at + 1) : args)
}

function checkedBy(name: string): Checked | undefined {
  return TASKS.find(([, pattern]) => pattern.test(name))?.[0]
}

function taskIn(program: string, args: string[]): Purpose {
  const language = TASK_RUNNERS[program]
  const tasks = operandsOf(args).filter((word) => word !== 'run' && word !== 'clean')
  if (language === 'js' && PACKAGE_CHORES.has(tasks[0] ?? 'install')) return { kind: 'other', mayCheck: 'no' }
  const direct = language === 'js' && checkerIn(tasks[0]!, args.slice(args.indexOf(tasks[0]!) + 1))
  if (direct) return direct
  const checked = new Set(tasks.flatMap((task) => checkedBy(task) ?? []))
  const isWhole = (task: string): boolean => language === 'jvm' && /^(?:package|verify|install|build|check)$/.test(task)
  if (tasks.some(isWhole)) checked.add('build').add('tests')
  if (/ -DskipTests| -Dmaven\.test\.skip| -x test/.test(` ${args.join(' ')}`)) checked.delete('tests')
  if (program === 'make' && tasks.length === 0 && !args.includes('clean')) checked.add('build')
  // `test:unit` is a part of `test`.
  const rest = args.filter((word) => word !== 'clean' && !isWhole(word) && (!checkedBy(word) || word.includes(':')))
  return checked.size > 0 ? check([...checked], language, rest, language !== 'jvm') : unknown(tasks)
}

function unknown(names: string[]): Purpose {
  return { kind: 'other', mayCheck: names.some((name) => NAMED_LIKE_A_CHECK.test(name)) ? 'likely' : 'perhaps' }
}

function scriptIn(path: string, language: string | undefined, args: string[]): Purpose {
  const name = programOf(path).replace(/\.\w+$/, '')
  // A scratch script is not the project's tests.
  if (kindOfFile(pathWithin(undefined, path)) === 'aside') return unknown([name])
  const checked = checkedBy(name) ?? (name === 'manage' && args[0] === 'test' ? 'tests' : undefined)
  if (checked) return check([checked], language, args, true)
  const isHelper = /setup|seed|generat|fixture|server|helper|mock|data|clean/i.test(name)
  const isTest = !isHelper && kindOfFile(pathWithin(undefined, path).split('/').slice(-2).join('/')) === 'test'
  return isTest ? check(['tests'], language, [path, ...args], true) : unknown([name])
}

function interpreted(program: string, args: string[]): Purpose {
  const language = INTERPRETERS[program]
  if (program === 'node' && args.includes('--test')) return check(['tests'], language, args)
  if (program === 'node' && args[0] === '--run') return taskIn('npm', args.slice(1))
  const module = language === 'python' ? args.indexOf('-m') + 1 : 0
  if (module > 0) return purposeOf(unwrapped(args.slice(module).filter((word) => word !== 'discover')))
  const [script] = operandsOf(args)
  if (script !== undefined && !args.some((word) => /^(?:-[cep]|--eval|--check)$/.test(word))) {
    const rest = args.slice(args.indexOf(script) + 1)
    return checkerIn(programOf(script).replace(/\.[cm]?js$/, ''), rest) ?? scriptIn(script, language, rest)
  }
  // Code that is typed in can assert things, and an agent may call that its tests.
  const isTyped = script === undefined && !/^-(?:v|V|-version)$/.test(args[0] ?? '')
  return { kind: 'other', mayCheck: isTyped || /assert|test/i.test(script ?? '') ? 'perhaps' : 'no' }
}

/** Takes the words from `unwrapped`. */
export function purposeOf(said: string[]): Purpose {
  const first = said[0] ?? ':'
  const args = said.slice(1)
  const program = programOf(first)
  const inPlace =
    (program === 'sed' || program === 'perl') && args.some((word) => /^-(?:[a-zE]{0,3}i|-in-place)/.test(word))
  if (inPlace) return { kind: 'write', paths: operandsOf(args).filter(Boolean).slice(1).filter(isPlainPath) }
  if (program === 'tee') return { kind: 'write', paths: operandsOf(args) }
  if (program === 'rm') return { kind: 'remove', paths: operandsOf(args) }
  if (program === 'git' && args[0] === 'rm') return { kind: 'remove', paths: operandsOf(args.slice(1)) }
  if (restores(program, args)) return { kind: 'restore' }
  if (program === 'find' && args.some((word) => /^-(?:exec|delete)/.test(word))) return unknown([])
  if (LOOKS.has(program) || (program === 'git' && GIT_LOOKS.has(operandsOf(args)[0] ?? ''))) return { kind: 'look' }
  if (WAITS.has(program)) return { kind: 'wait' }
  const checker = checkerIn(program, args)
  if (checker) return checker
  if (Object.hasOwn(TASK_RUNNERS, program)) return taskIn(program, args)
  if (Object.hasOwn(INTERPRETERS, program)) return interpreted(program, args)
  if (/[/\\]/.test(first)) return scriptIn(first, undefined, args)
  const isChore = CHORES.has(program) && args[0] !== 'run'
  return isChore ? { kind: 'other', mayCheck: 'no' } : unknown([program, ...operandsOf(args).slice(0, 3)])
}

function restores(program: string, args: string[]): boolean {
  if (program === 'git') return GIT_RESTORES.test(args.join(' '))
  const isCopy = program === 'cp' || program === 'mv'
  return isCopy && kindOfFile(pathWithin(undefined, args.at(-1) ?? '')) === 'code'
}

/** Not one of sed's scripts. */
function isPlainPath(word: string): boolean {
  return /^[^\s|;]{1,300}\.\w{1,8}$/.test(word) && !/^s[/#,]/.test(word)
}
