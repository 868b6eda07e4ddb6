import { dirname, join } from 'node:path'
import { fail } from '#shared/errors.ts'
import type { Check } from '#shared/messaging.ts'
import { checkOn } from '#shared/settings.ts'
import { check } from '../check.ts'
import { statsOf } from '../places.ts'
import { findProgram } from './herdr/locate.ts'
import { isAtLeast } from './herdr/records.ts'
import type { KindCheck } from './kinds/kind.ts'
import { kindOf, KINDS } from './kinds/kinds.ts'
import { HERE } from './machine.ts'
import { chooseModel, readAliases } from './models.ts'
import { run } from './run.ts'
import type { Fleet } from './fleet.ts'

const VERSION_TIMEOUT_MS = 5000

async function lookFor(wanted: KindCheck): Promise<string> {
  if ('file' in wanted) return statsOf(wanted.file()) ? wanted.file() : fail(wanted.ifMissing)
  const name = wanted.program
  const program = findProgram(name) ?? fail(wanted.ifMissing, { name })
  const ask = (...args: string[]): ReturnType<typeof run> => run([program, ...args], { timeoutMs: VERSION_TIMEOUT_MS })
  const { status, stdout } = await ask('--version')
  if (status !== 0) fail(wanted.ifMissing, { name })
  const version = String(stdout).trim()
  // What it prints may hold part of a key.
  if (wanted.signedIn && (await ask(...wanted.signedIn)).status !== 0) fail('not-signed-in', { name, detail: version })
  return wanted.id === name || version.includes(name) ? version : `${name} ${version}`
}

/** Agents are optional, so a machine without herdr gets one note and no failure. */
export async function agentChecks(fleet: Fleet): Promise<Check[]> {
  const { settings } = fleet
  const herdr = fleet.herdr(undefined)
  const ask = (...args: string[]): ReturnType<typeof run> =>
    run([herdr.program, ...args], { timeoutMs: VERSION_TIMEOUT_MS })
  const found = await check('herdr', () => herdr.program, 'warn')
  if (found.problem) return [found]

  const checks = [
    check('agents-enabled', () => {
      checkOn(settings, 'agentsEnabled', 'spawning-off')
      return ''
    }),
    check('herdr', async () => {
      const version = String((await ask('--version')).stdout).trim()
      return isAtLeast(version, '0.9.0')
        ? `${version}, ${herdr.program}`
        : fail('herdr-too-old', { name: '0.9.0', detail: version })
    }),
    check(
      'herdr-server',
      async () => `${(await herdr.snapshot()).version}, ${settings.transport}, ${settings.topology}`,
      'warn',
    ),
    check('default-kind', async () => {
      // The bare command fails, and its help ends with the list.
      const kinds = /kinds: (\S+)/.exec((await ask('agent')).stderr)?.[1]?.split('|') ?? KINDS.map(({ name }) => name)
      return kinds.includes(kindOf(settings.defaultKind).name)
        ? settings.defaultKind
        : fail('no-such-kind', { name: settings.defaultKind })
    }),
    check('default-model', async () => {
      const aliases = await readAliases(settings)
      return [
        ...KINDS.map((kind) => chooseModel(kind, {}, settings, aliases).model),
        `${settings.aliasesFile} (${aliases.size})`,
      ]
        .filter(Boolean)
        .join(', ')
    }),
    check('task-state', async () => {
      const folder = dirname(fleet.path('stateFile'))
      for (const path of [folder, fleet.path('artifactsRoot')].map((under) => join(under, `.probe-${process.pid}`)))
        await HERE.write(path, '').then(() => HERE.remove(path))
      await fleet.state.tasks()
      return folder
    }),
    ...KINDS.flatMap((kind) => kind.checks).map((wanted) => check(wanted.id, () => lookFor(wanted), 'warn')),
    ...settings.machines.flatMap((label) => [
      check('machine', async () => `${label}: ${(await fleet.herdr(label).snapshot()).version}`, 'warn'),
      check('machine-files', async () => `${label}: ${await fleet.machine(label).expand('~')}`),
    ]),
  ]
  return Promise.all(checks)
}
