import { AppError, problem, type Problem, type Reason } from './errors.ts'
import { SEND_MODES } from './messaging.ts'
import { PRICE_LINE } from './prices.ts'

const ANY = /^/
const PATH = /./
const FULL_PATH = /^(?:[~/\\]|[a-z]:)/i

export const LANGUAGES = ['en', 'zh'] as const
export type Language = (typeof LANGUAGES)[number]

/** Every setting, by section. The defaults, the validation and the settings panel all come from this table. */
export const SECTIONS = {
  general: {
    folders: { control: 'folders', default: [] },
    dshUrl: { control: 'address', default: '' },
    theme: { control: 'choice', default: 'system', choices: ['system', 'light', 'dark'] },
    language: { control: 'choice', default: 'system', choices: ['system', ...LANGUAGES] },
  },
  usage: {
    prices: { control: 'lines', default: [], pattern: PRICE_LINE },
    currency: { control: 'text', default: '$', pattern: /^.{0,4}$/ },
  },
  alerts: {
    sessionLimit: { control: 'money', default: '' },
    dayLimit: { control: 'money', default: '' },
    atLimit: { control: 'choice', default: 'stop', choices: ['notify', 'stop'] },
    notifyWaiting: { control: 'switch', default: true },
    notifyGoingWrong: { control: 'switch', default: true },
    notifyEndedBadly: { control: 'switch', default: true },
    notifyFinished: { control: 'switch', default: true },
  },
  // The names, defaults and ranges of these two sections are dsh-cross-session's, but for the consents.
  messaging: {
    defaultSendMode: { control: 'choice', default: 'queue', choices: SEND_MODES },
    allowResume: { control: 'switch', default: true },
    frameMessages: { control: 'switch', default: true },
    maxSendChars: { control: 'number', default: 4000, min: 100, max: 40_000 },
  },
  tools: {
    enabled: { control: 'switch', default: true },
    shareAddress: { control: 'switch', default: false },
    grantUnsandboxed: { control: 'switch', default: false },
    grantOtherFolders: { control: 'switch', default: false },
    grantAgentArgs: { control: 'switch', default: false },
    includeInjectedByDefault: { control: 'switch', default: false },
    maxListResults: { control: 'number', default: 25, min: 1, max: 200 },
    maxReadMessages: { control: 'number', default: 12, min: 1, max: 100 },
    maxMessageChars: { control: 'number', default: 1200, min: 100, max: 20_000 },
  },
  // These three are dsh-herdr's, with defaults that need no set-up.
  agents: {
    agentsEnabled: { control: 'switch', default: true },
    defaultKind: { control: 'text', default: 'pi', pattern: /^[a-z][\w-]*$/ },
    defaultModel: { control: 'text', default: '', pattern: /^\S*$/ },
    aliasesFile: { control: 'text', default: '~/.pi/agent/model-aliases.md', pattern: PATH },
    allowCwd: { control: 'lines', default: [], pattern: FULL_PATH },
    maxParallelAgents: { control: 'number', default: 3, min: 1, max: 32 },
    maxQueuedAgents: { control: 'number', default: 10, min: 0, max: 64 },
    queueTimeoutMs: { control: 'number', default: 300_000, min: 0, max: 1_800_000 },
    startTimeoutMs: { control: 'number', default: 60_000, min: 5000, max: 300_000 },
    defaultTimeoutMs: { control: 'number', default: 900_000, min: 10_000, max: 3_600_000 },
    commandTimeoutMs: { control: 'number', default: 900_000, min: 1000, max: 14_400_000 },
    maxResultChars: { control: 'number', default: 40_000, min: 1000, max: 400_000 },
    maxDiffBytes: { control: 'number', default: 524_288, min: 1024, max: 16_777_216 },
    editorCommand: { control: 'text', default: '', pattern: ANY },
    editorArgs: { control: 'lines', default: [], pattern: ANY },
  },
  herdr: {
    herdrBin: { control: 'text', default: '', pattern: ANY },
    transport: { control: 'choice', default: 'auto', choices: ['auto', 'socket', 'cli'] },
    socketPath: { control: 'text', default: '', pattern: ANY },
    topology: { control: 'choice', default: 'auto', choices: ['auto', 'workspace', 'split'] },
    splitDirection: { control: 'choice', default: 'right', choices: ['right', 'down'] },
    workspaceLabel: { control: 'text', default: 'DSH · {repo}', pattern: /^[^-]/ },
    homeDir: { control: 'text', default: '~/.dsh/herdr', pattern: FULL_PATH },
    artifactsRoot: { control: 'text', default: 'tasks', pattern: PATH },
    worktreesRoot: { control: 'text', default: 'worktrees', pattern: PATH },
    stateFile: { control: 'text', default: 'state.json', pattern: PATH },
    auditFile: { control: 'text', default: 'audit.ndjson', pattern: PATH },
  },
  machines: {
    machines: { control: 'lines', default: [], pattern: /^[^-=][^=]*$/ },
    machineTargets: { control: 'lines', default: [], pattern: /^[^=]+=[^-\s]\S*$/ },
    sharedFilesystem: { control: 'lines', default: [], pattern: /^[^-=][^=]*$/ },
    remoteHomeDir: { control: 'text', default: '~/.dsh/herdr', pattern: /^[~/]/ },
  },
} as const

export const SETTINGS = {
  ...SECTIONS.general,
  ...SECTIONS.usage,
  ...SECTIONS.alerts,
  ...SECTIONS.messaging,
  ...SECTIONS.tools,
  ...SECTIONS.agents,
  ...SECTIONS.herdr,
  ...SECTIONS.machines,
}

export type Section = keyof typeof SECTIONS
export type SettingName = keyof typeof SETTINGS

type Specs = typeof SETTINGS
type Plain = {
  folders: string[]
  lines: string[]
  address: string
  text: string
  money: string
  switch: boolean
  number: number
  choice: never
}

export type Settings = {
  -readonly [Name in SettingName]: Specs[Name] extends { choices: readonly (infer Choice)[] }
    ? Choice
    : Plain[Specs[Name]['control']]
} & {
  /** For each setting that has another value than the file gives it, what is wrong there. */
  faults?: Partial<Record<SettingName, Problem>>
}

/** What most users never change. The panel folds these away, unless one of them is refused. */
export const ADVANCED: SettingName[] = [
  'frameMessages',
  'maxSendChars',
  'includeInjectedByDefault',
  'maxListResults',
  'maxReadMessages',
  'maxMessageChars',
  'aliasesFile',
  'maxQueuedAgents',
  'queueTimeoutMs',
  'startTimeoutMs',
  'defaultTimeoutMs',
  'commandTimeoutMs',
  'maxResultChars',
  'maxDiffBytes',
  'editorArgs',
  'transport',
  'socketPath',
  'splitDirection',
  'workspaceLabel',
  'homeDir',
  'artifactsRoot',
  'worktreesRoot',
  'stateFile',
  'auditFile',
  'sharedFilesystem',
  'remoteHomeDir',
]

/** While one of these restrictions cannot be read, its switch is off. The other switches' defaults allow nothing. */
export const SWITCHED_OFF_BY: Partial<Record<SettingName, SettingName>> = {
  enabled: 'enabled',
  agentsEnabled: 'agentsEnabled',
  allowCwd: 'agentsEnabled',
  allowResume: 'allowResume',
}

/** While one of these cannot be read, it is at its least, unless more than its default was asked for. */
export const LIMITING: SettingName[] = [
  'maxSendChars',
  'maxListResults',
  'maxReadMessages',
  'maxMessageChars',
  'maxParallelAgents',
  'maxQueuedAgents',
]

export const SETTING_NAMES = Object.keys(SETTINGS) as SettingName[]

export function defaultSettings(): Settings {
  return Object.fromEntries(SETTING_NAMES.map((name) => [name, SETTINGS[name].default])) as unknown as Settings
}

/** Fails if a switch is off, with the fault in the file if that is why. */
export function checkOn(settings: Settings, name: SettingName, reason: Reason): void {
  if (!settings[name]) throw new AppError(settings.faults?.[name] ?? problem(reason))
}

/** Takes full-width digits, and thousands in groups of three. `1,5` and `1.000` could mean two things, and are no number. */
export function wholeNumberIn(text: string): number | undefined {
  const digits = text.normalize('NFKC').trim()
  return /^(?:\d+|[1-9]\d{0,2}(?:[, ]\d{3})+)$/.test(digits) ? Number(digits.replace(/\D/g, '')) : undefined
}

export function languageOf(setting: Settings['language'], systemLocale: string): Language {
  if (setting !== 'system') return setting
  return systemLocale.startsWith('zh') ? 'zh' : 'en'
}
