/** A home that was never read, beside the fastest other programs that read DSH's logs. */
import assert from 'node:assert'
import { execFileSync } from 'node:child_process'
import { existsSync, globSync, renameSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { CLI } from '#testing/sandbox.ts'
import { CACHE } from '../../scripts/test-programs.js'
import { writeHome } from './logs.ts'
import { inTurns, runOffline } from './processes.ts'
import { mb, ms, note, ratio, table, whole } from './table.ts'

const SESSIONS = 1000

/** Their makers' own builds, for Linux on x86-64. */
const PEERS = {
  tokscale: {
    install: (folder) => [
      'npm',
      'install',
      '--prefix',
      folder,
      '--ignore-scripts',
      '@tokscale/cli-linux-x64-gnu@4.17.0',
    ],
    program: 'node_modules/@tokscale/cli-linux-x64-gnu/bin/tokscale',
  },
  agentsview: {
    install: (folder) => ['python3', '-m', 'pip', 'install', '--no-deps', '--target', folder, 'agentsview==0.46.1'],
    program: 'agentsview/bin/agentsview',
  },
}

function provide(name) {
  const folder = join(CACHE, name)
  if (!existsSync(folder)) {
    const [command, ...args] = PEERS[name].install(`${folder}.partial`)
    execFileSync(command, args, { stdio: 'pipe' })
    renameSync(`${folder}.partial`, folder)
  }
  return join(folder, PEERS[name].program)
}

function sizeMb(folder) {
  return globSync(join(folder, '**')).reduce((sum, path) => sum + statSync(path).size, 0) / 1e6
}

const remove = (folder) => rmSync(folder, { recursive: true, force: true })

function usage({ env, root, places }, repeats) {
  const tokscale = provide('tokscale')
  const tokens = new Set()
  const theirs = (isFirst) => () => {
    if (isFirst) remove(join(root, '.config'))
    // Or it would spend half a second trying to fetch prices.
    const offline = { ...env, TOKSCALE_PRICING_CACHE_ONLY: '1' }
    const { output, ...cost } = runOffline([tokscale, '--json', '--client', 'dsh', '--no-spinner'], offline)
    tokens.add(JSON.parse(output).totalOutput)
    return cost
  }
  const ours = (isFirst) => () => {
    if (isFirst) remove(places.data)
    const { output, ...cost } = runOffline([process.execPath, CLI, 'usage', '--json'], env)
    tokens.add(JSON.parse(output).rows.reduce((sum, row) => sum + row.outputTokens, 0))
    return cost
  }
  const [first, again, ourFirst, ourAgain] = inTurns(repeats, [theirs(true), theirs(false), ours(true), ours(false)])
  assert.equal(tokens.size, 1, 'The two do not count the same tokens.')
  note('tokscale 4.17: the first time, and again', `${ms(first.ms)}, ${ms(again.ms)}`)
  ratio('`usage`, the first time', ms, ourFirst.ms, first.ms, 2, 'tokscale')
  ratio('`usage`, again', ms, ourAgain.ms, again.ms, 1, 'tokscale')
}

function searchable({ env, root, places }, repeats) {
  const agentsview = provide('agentsview')
  const folder = join(root, '.agentsview')
  const [theirs, ours] = inTurns(repeats, [
    () => {
      remove(folder)
      const { output, ...cost } = runOffline([agentsview, 'sync'], { ...env, AGENTSVIEW_NO_DAEMON: '1' })
      assert.match(output, new RegExp(`Database: ${SESSIONS} sessions`))
      return { ...cost, indexMb: sizeMb(folder) }
    },
    () => {
      remove(places.data)
      const { output, ...cost } = runOffline([process.execPath, CLI, 'search', 'invoice', '--json'], env)
      assert(JSON.parse(output).hits.length > 0)
      return { ...cost, indexMb: sizeMb(join(places.data, 'index')) }
    },
  ])
  note('`agentsview sync` 0.46.1', `${ms(theirs.ms)}, ${mb(theirs.peakMb)}; an index of ${mb(theirs.indexMb)}`)
  ratio('The first `search`', ms, ours.ms, theirs.ms, 0.1, 'agentsview')
  ratio('Its peak memory', mb, ours.peakMb, theirs.peakMb, 0.75, 'agentsview')
  ratio('The index', mb, ours.indexMb, theirs.indexMb, 1, 'agentsview')
}

export function peers(sandbox, { repeats }) {
  for (const version of [0, 4]) {
    remove(join(sandbox.places.home, 'sessions'))
    writeHome(sandbox, SESSIONS, version)
    table(`A new home of ${whole(SESSIONS)} sessions in format ${version}`)
    usage(sandbox, repeats)
    // It refuses most of the format 4 logs that the benchmark writes.
    if (version === 0) searchable(sandbox, Math.min(repeats, 3))
  }
}
