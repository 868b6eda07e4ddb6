import { basename } from 'node:path'
import { fail } from '#shared/errors.ts'
import type { LogSource } from '../engine/log/log.ts'
import { oneLogOf, passedOver, zipContents } from '../engine/log/zip-logs.ts'
import { printWarnings, type OutputOptions } from './output.ts'

export interface OneLogOptions extends OutputOptions {
  /** Which log of a ZIP. */
  entry?: string
}

/** Does the work of a command that takes one log. Unless the user chose it, they are told what else the ZIP holds. */
export async function withOneLog<T>(
  path: string,
  options: OneLogOptions,
  signal: AbortSignal,
  work: (source: LogSource) => Promise<T>,
): Promise<T> {
  const { entry } = options
  const name = basename(path)
  const contents = await zipContents({ path }, signal)
  if (!contents && entry !== undefined) fail('usage', { detail: `--entry needs a ZIP, and ${name} is not one` })
  const log = contents && oneLogOf(contents, name, entry)
  const result = await work({ path, entry: log?.index })
  // Afterwards, so that an error is all there is on standard error.
  if (contents && entry === undefined) printWarnings(passedOver(contents, name, log), options)
  return result
}
