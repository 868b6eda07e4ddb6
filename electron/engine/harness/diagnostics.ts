import { accessSync, constants } from 'node:fs'
import { arch, homedir, release } from 'node:os'
import { join } from 'node:path'
import { fail, messageOf, problem, toProblem, type Problem } from '#shared/errors.ts'
import type { Check } from '#shared/harness.ts'
import manifest from '../../../package.json' with { type: 'json' }
import { redactLines } from '../log/report/redact.ts'
import { privateFolder, statsOf, type Places } from '../places.ts'
import { readSettings } from '../settings/settings-file.ts'
import type { MessengerParts } from './messenger.ts'

export interface FailedCall {
  method: string
  at: string
  code: string
  message: string
}

function check(id: Check['id'], detail: string, test: () => Problem | void, severity: Check['status'] = 'fail'): Check {
  let found: Problem | void
  try {
    found = test()
  } catch (error) {
    found = toProblem(error)
  }
  return found ? { id, status: severity, detail, problem: found } : { id, status: 'ok', detail }
}

function checkWritable(folder: string): void {
  try {
    accessSync(privateFolder(folder), constants.W_OK)
  } catch (error) {
    fail('not-saved', { name: folder, detail: messageOf(error) })
  }
}

export async function diagnose({ data, home }: Places, { connection, store }: MessengerParts): Promise<Check[]> {
  await connection.require().catch(() => {})
  connection.checkHome()
  const link = connection.link
  const settings = readSettings(data)
  const { node, electron } = process.versions
  const versions = [
    `DSH Companion ${manifest.version}`,
    `Node ${node}`,
    electron && `Electron ${electron}`,
    `${process.platform} ${release()} ${arch()}`,
  ]
  // The app is of use without a running DSH, so that is a failure only if the user has said where one is.
  const isOptional = link.source === 'default' && link.problem?.reason === 'dsh-unreachable'
  const isUp = link.state === 'connected'
  return [
    check('versions', versions.filter(Boolean).join(', '), () => {}),
    check('data', data, () => checkWritable(data)),
    check('settings', settings.path, () =>
      settings.fault === undefined
        ? undefined
        : problem('settings-ignored', { name: settings.path, detail: settings.fault }),
    ),
    check('messages', store.path, () => void store.unsettled()),
    check(
      'sessions',
      home,
      () => (statsOf(join(home, 'sessions')) ? undefined : problem('no-home', { name: home })),
      'warn',
    ),
    check(
      'connection',
      isUp ? `${link.origin} (${link.protocol})` : link.origin,
      () => (isUp ? undefined : link.problem),
      isOptional ? 'warn' : 'fail',
    ),
    ...(isUp ? [check('same-home', home, () => link.problem)] : []),
  ]
}

/** For a bug report. It holds no message, no token, and not the user's name in paths. */
export function problemReport(checks: Check[], lastFailure: FailedCall | undefined): string {
  const lines = [
    ...checks.map(
      ({ id, status, detail, problem: cause }) =>
        `${status} ${id}: ${detail}${cause ? `\n  ${cause.code} ${cause.message}` : ''}`,
    ),
    lastFailure
      ? `Last failed call: ${lastFailure.method} at ${lastFailure.at}\n  ${lastFailure.code} ${lastFailure.message}`
      : 'No call has failed.',
  ]
  return redactLines(lines.join('\n').replaceAll(homedir(), '~'))
}
