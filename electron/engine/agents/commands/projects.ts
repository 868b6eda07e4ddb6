import { dirname, join } from 'node:path'
import { z } from 'zod'
import type { Project, ProjectCommands } from '#shared/attempts.ts'
import { fail } from '#shared/errors.ts'
import { fields, number, parseJson } from '../../json.ts'
import { readRegularFile, savePrivately, statsOf } from '../../places.ts'
import type { Fleet } from '../fleet.ts'
import { INCLUDE_FILE } from '../git/included.ts'
import { branchesOf, repositoryOf } from '../git/repository.ts'
import type { Machine } from '../machine.ts'
import { COMMANDS } from '../stored-task.ts'

/** Each folder's commands. They are kept with our data and never read from a repository, so only the user sets one. */

const VERSION = 1
const FILE = z.object({ formatVersion: z.literal(VERSION), folders: z.record(z.string(), COMMANDS) })

function pathOf(fleet: Fleet): string {
  return join(dirname(fleet.path('stateFile')), 'companion-projects.json')
}

function keyOf(machine: string | undefined, folder: string): string {
  return machine === undefined ? folder : `${machine}:${folder}`
}

function read(path: string): Record<string, ProjectCommands> {
  if (!statsOf(path)) return {}
  const value = parseJson(String(readRegularFile(path)))
  if ((number(fields(value).formatVersion) ?? 0) > VERSION) fail('newer-data', { name: path })
  return FILE.safeParse(value).data?.folders ?? fail('state-unusable', { name: path, detail: 'it is damaged' })
}

/** The folder's own, with those that are given in their place. `folder` has its links resolved. */
export function commandsFor(
  fleet: Fleet,
  machine: string | undefined,
  folder: string,
  given: ProjectCommands = {},
): ProjectCommands {
  const own = read(pathOf(fleet))[keyOf(machine, folder)] ?? {}
  const copy = (given.copy ?? own.copy ?? []).map((pattern) => pattern.trim()).filter(Boolean)
  const commands = {
    setUp: (given.setUp ?? own.setUp)?.trim() || undefined,
    check: (given.check ?? own.check)?.trim() || undefined,
    copy: copy.length > 0 ? copy : undefined,
  }
  for (const [name, value] of Object.entries(commands)) if (String(value).includes('\0')) fail('bad-spawn', { name })
  return commands
}

export function saveCommands(fleet: Fleet, machine: string | undefined, folder: string, given: ProjectCommands): void {
  const path = pathOf(fleet)
  const folders = { ...read(path), [keyOf(machine, folder)]: commandsFor(fleet, machine, folder, given) }
  savePrivately(path, { formatVersion: VERSION, folders })
}

/** By a file that marks the kind of project. The words are ours, whatever that file says. */
const USUAL: Record<string, ProjectCommands> = {
  'pnpm-lock.yaml': { setUp: 'pnpm install', check: 'pnpm test' },
  'yarn.lock': { setUp: 'yarn install', check: 'yarn test' },
  'package-lock.json': { setUp: 'npm ci', check: 'npm test' },
  'uv.lock': { setUp: 'uv sync', check: 'uv run pytest' },
  'Cargo.toml': { check: 'cargo test' },
  'go.mod': { check: 'go test ./...' },
  'package.json': { check: 'npm test' },
}

async function suggestedFor(machine: Machine, folder: string): Promise<ProjectCommands> {
  const there = await machine.entries(folder, Object.keys(USUAL))
  return Object.entries(USUAL).find(([name]) => there.has(name))?.[1] ?? {}
}

/** Null for what is not a folder in a repository with a commit, as most of a path is while it is being typed. */
export async function projectAt(fleet: Fleet, typed: string, label: string | undefined): Promise<Project | null> {
  const machine = fleet.machine(label)
  const folder = await machine.realFolder(await machine.expand(typed.trim()))
  if (folder === undefined) return null
  const found = await repositoryOf(machine, folder)
  if (found.kind !== 'repository') return null
  return {
    branch: found.branch,
    branches: await branchesOf(machine, folder),
    commands: commandsFor(fleet, label, folder),
    suggested: await suggestedFor(machine, folder),
    hasIncludeFile: (await machine.stat(machine.join(found.repo, INCLUDE_FILE))) !== undefined,
  }
}
