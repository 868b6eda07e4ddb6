import { agentSettings } from './agent-settings.ts'
import { alertSettings } from './alerts.ts'

export const settings = {
  ...agentSettings,
  ...alertSettings,
  notSaved: '“{{label}}” was not changed. What you typed is still in Settings, with the reason.',
  advanced: 'Advanced',
  changed: '{{count}} changed',
  onePerLine: 'One on each line',
  home: 'DSH’s home',
  add: 'Add',
  browse: 'Browse…',
  folderPath: 'Path of a folder',
  removeFolder: 'Stop watching {{folder}}',
  folders: {
    label: 'Folders',
    hint: 'Sessions in these folders, up to six levels deep, are listed, searched and followed. They are only ever read.',
  },
  theme: { label: 'Theme', hint: 'Light or dark, or as the system is.' },
  language: { label: 'Language', hint: 'For the window and its menus. Logs are shown as they were written.' },
  prices: {
    label: 'Prices',
    hint: 'What a million tokens cost, as "model = uncached, cached, output", and for cache writes optionally ", write 3.75". They take the place of the built-in prices. The Usage screen has a form for them.',
  },
  currency: {
    label: 'Currency',
    hint: 'The sign of your own prices, in up to four characters. With ¥, the built-in prices of DeepSeek are in yuan. Nothing is converted.',
  },
  connect: 'Connect',
  fromEnvironment:
    'DSH_WEB_URL is set, so {{origin}} is used. A token pasted here applies to it if the address is the same.',
  range: '{{min, number}} to {{max, number}}',
  pages: {
    general: 'General',
    usage: 'Prices',
    alerts: 'Alerts',
    messaging: 'Messages',
    agents: 'Agents',
    herdr: 'herdr',
    machines: 'Machines',
    tools: 'Agent tools',
    diagnostics: 'Diagnostics',
  },
  dshUrl: {
    label: 'Address of DSH',
    hint: 'Paste what "dsh web" printed, with its token. Leave it empty for DSH’s default port.',
  },
  defaultSendMode: {
    label: 'Usual delivery',
    hint: 'Queue gives a message a turn of its own. Steer joins the running turn.',
  },
  allowResume: {
    label: 'Wake cold sessions',
    hint: 'When off, a message to a session that DSH has not loaded is refused.',
  },
  frameMessages: {
    label: 'Frame messages between sessions',
    hint: 'The frame tells the receiver which session a message is from. Your own messages are never framed.',
  },
  maxSendChars: {
    label: 'Longest message between sessions',
    hint: 'In characters. A longer one is refused, never cut. Your own may have 40,000.',
  },
  enabled: { label: 'Offer the tools', hint: 'When off, no tools are registered.' },
  shareAddress: {
    label: 'Connect through the plugin',
    hint: 'The plugin hands this app DSH’s address and sign-in, in a file that only you can read. The sign-in gives full control of DSH.',
  },
  grantUnsandboxed: {
    label: 'Let sandboxed sessions start agents',
    hint: 'An agent runs outside DSH’s sandbox, with all your rights. When off, DSH asks you each time.',
  },
  grantOtherFolders: {
    label: 'Let sessions start agents in other folders',
    hint: 'Outside the session’s workspace, or on another machine. When off, DSH asks you each time.',
  },
  grantAgentArgs: {
    label: 'Let sessions pass extra arguments to agents',
    hint: 'They can turn off an agent’s own safeguards. When off, DSH asks you each time.',
  },
  includeInjectedByDefault: {
    label: 'Include injected context',
    hint: 'Whether reading a session includes it when the agent does not say.',
  },
  maxListResults: { label: 'Sessions in a list', hint: 'The default and the most.' },
  maxReadMessages: { label: 'Messages in a read', hint: 'The default and the most.' },
  maxMessageChars: { label: 'Characters of each message read', hint: 'The rest is cut, and marked.' },
  choices: {
    notify: 'Notify',
    stop: 'Stop and notify',
    queue: 'Queue',
    steer: 'Steer',
    on: 'On',
    off: 'Off',
    system: 'System',
    light: 'Light',
    dark: 'Dark',
    en: 'English',
    zh: '简体中文',
    auto: 'Automatic',
    socket: 'Socket',
    cli: 'Command line',
    workspace: 'Own workspace',
    split: 'Split',
    right: 'Right',
    down: 'Down',
  },
}
