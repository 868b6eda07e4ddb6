import { accessSync, constants } from 'node:fs'
import { arch, homedir, release } from 'node:os'
import { AppError, fail, messageOf } from '#shared/errors.ts'
import type { Check } from '#shared/messaging.ts'
import manifest from '../../package.json' with { type: 'json' }
import { check } from './check.ts'
import { foundHomes, privateFolder, sessionsIn, statsOf, type Places } from './places.ts'
import { maskSecrets } from './secrets/mask.ts'
import { readSettings } from './settings/settings-file.ts'

export interface FailedCall {
  method: string
  at: string
  code: string
  message: string
}

export function appChecks(places: Places): Promise<Check[]> {
  const { data } = places
  const { node, electron } = process.versions
  const versions = [
    `DSH Companion ${manifest.version}`,
    `Node ${node}`,
    electron && `Electron ${electron}`,
    `${process.platform} ${release()} ${arch()}`,
  ]
  return Promise.all([
    check('versions', () => versions.filter(Boolean).join(', ')),
    check('data', () => {
      try {
        accessSync(privateFolder(data), constants.W_OK)
        return data
      } catch (error) {
        fail('not-saved', { name: data, detail: messageOf(error) })
      }
    }),
    check('settings', () => {
      const { path, problems } = readSettings(data)
      if (problems[0]) throw new AppError(problems[0])
      return path
    }),
    ...foundHomes(places).map((home) =>
      check('sessions', () => (statsOf(sessionsIn(home)) ? home : fail('no-home', { name: home })), 'warn'),
    ),
  ])
}

/** For a bug report. It holds no message, no token, and not the user's name in paths. */
export function problemReport(checks: Check[], lastFailure: FailedCall | undefined): string {
  const lines = [
    ...checks.map(
      ({ id, status, detail, problem }) =>
        `${status} ${id}: ${problem ? `${problem.code} ${problem.message}` : detail}`,
    ),
    lastFailure
      ? `Last failed call: ${lastFailure.method} at ${lastFailure.at}\n  ${lastFailure.code} ${lastFailure.message}`
      : 'No call has failed.',
  ]
  return maskSecrets(lines.join('\n').replaceAll(homedir(), '~'))
}
