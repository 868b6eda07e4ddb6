import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { defineConfig, type OxlintOverride } from 'oxlint'

/** For each folder, those beside it that it may import. No folder may import one that stands below it here. */
const ENGINE: Record<string, string[]> = {
  threads: [],
  secrets: [],
  settings: [],
  log: ['secrets'],
  prices: ['log'],
  views: ['log', 'prices'],
  health: ['log'],
  report: ['secrets', 'log', 'views'],
  share: ['secrets', 'log', 'views'],
  library: ['threads', 'secrets', 'log', 'prices', 'views', 'health', 'share'],
  'plugin-setup': ['settings'],
  messaging: ['threads', 'log', 'views', 'library', 'plugin-setup'],
  rescue: ['threads', 'log', 'health', 'library', 'messaging'],
  agents: ['threads', 'secrets', 'log', 'prices', 'views'],
  spending: ['threads', 'messaging', 'agents'],
  inbox: ['threads', 'library', 'messaging', 'rescue'],
  tools: ['secrets', 'settings', 'log', 'prices', 'views', 'report', 'share', 'library', 'messaging', 'agents'],
  viewer: ['threads', 'log', 'prices', 'views', 'health', 'report', 'share', 'library', 'messaging'],
}

/** What every screen may import. A folder of the renderer that has no row below is a screen. */
const COMMON = ['engine', 'locales', 'window', 'ui', 'text', 'messaging']
const RENDERER: Record<string, string[]> = {
  ...Object.fromEntries(COMMON.map((folder, index) => [folder, COMMON.slice(0, index)])),
  inspector: [...COMMON, 'failures'],
  conversation: [...COMMON, 'ledger'],
  viewer: [...COMMON, 'conversation', 'failures', 'health', 'inspector', 'ledger', 'timeline'],
  sessions: [...COMMON, 'viewer'],
  agents: [...COMMON, 'viewer'],
  review: [...COMMON, 'agents'],
  landing: [...COMMON, 'agents'],
  inbox: [...COMMON, 'agents'],
  frame: foldersIn('renderer'),
}

function foldersIn(parent: string): string[] {
  const entries = readdirSync(join(import.meta.dirname, parent), { withFileTypes: true })
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => name)
}

function forbid(files: string, group: string[]): OxlintOverride {
  // A test may put together what it needs.
  return {
    files: [files],
    excludeFiles: ['**/*.test.ts'],
    rules: { 'no-restricted-imports': ['error', { patterns: [{ group }] }] },
  }
}

function borders(
  parent: string,
  allowedTo: (folder: string) => string[],
  always: (folder: string) => string[],
): OxlintOverride[] {
  const folders = foldersIn(parent)
  return folders.map((folder) => {
    const others = folders.filter((other) => other !== folder && !allowedTo(folder).includes(other))
    return forbid(`${parent}/${folder}/**`, [...always(folder), ...others.map((other) => `../**/${other}/**`)])
  })
}

const TESTS = ['#testing/*', '**/e2e/**']
const NOT_IN_NODE = [...TESTS, '**/renderer/**']
/** The engine runs in every host, and knows none of them. */
const NOT_IN_ENGINE = [...NOT_IN_NODE, 'electron', '../**/{main,preload,cli,plugin}/**']
const NOT_IN_PAGE = [...TESTS, 'electron', 'node:*', '**/electron/**']

export default defineConfig({
  options: { typeAware: true, reportUnusedDisableDirectives: 'error' },
  plugins: ['typescript', 'unicorn', 'oxc', 'react', 'import'],
  categories: { correctness: 'error' },
  ignorePatterns: ['out', 'dist'],
  rules: {
    eqeqeq: 'error',
    'import/no-cycle': 'error',
    'no-shadow': 'error',
    'react/rules-of-hooks': 'error',
    'react/no-danger': 'error',
    // These two guard React's compiler, which this project does not use.
    'react/incompatible-library': 'off',
    'react/set-state-in-effect': 'off',
    'typescript/no-explicit-any': 'error',
    'typescript/no-misused-promises': 'error',
    'typescript/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
  },
  overrides: [
    forbid('shared/**', [...NOT_IN_PAGE, '**/renderer/**']),
    forbid('renderer/*', NOT_IN_PAGE),
    ...borders(
      'renderer',
      (folder) => RENDERER[folder] ?? COMMON,
      (folder) => [...NOT_IN_PAGE, ...(folder === 'engine' ? [] : ['@tanstack/react-query'])],
    ),
    forbid('electron/{main,preload}/**', [...NOT_IN_NODE, '../{cli,plugin}/**']),
    forbid('electron/{cli,plugin}/**', [...NOT_IN_NODE, 'electron', '../{main,preload,cli,plugin}/**']),
    forbid('electron/engine/*', NOT_IN_ENGINE),
    ...borders(
      'electron/engine',
      (folder) => ENGINE[folder] ?? [],
      // A log is read the same wherever it lies.
      (folder) => [...NOT_IN_ENGINE, '../**/engine.ts', ...(folder === 'log' ? ['../**/places.ts'] : [])],
    ),
    {
      files: ['renderer/**'],
      rules: {
        'import/no-cycle': ['error', { ignoreTypes: false }],
        // Interface text comes from the catalogues.
        'react/jsx-no-literals': [
          'error',
          {
            noStrings: true,
            ignoreProps: true,
            allowedStrings: ['', '·', '/', '?', 'K', '+', '−', ':', ',', '(', ')', '[', ']'],
            restrictedAttributes: ['aria-label', 'label', 'title', 'placeholder', 'alt', 'hint', 'action', 'any'],
          },
        ],
      },
    },
  ],
})
