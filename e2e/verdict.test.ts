/** The real DSH is the judge of our verdict, and of every plan's result. */
import { globSync, readFileSync, rmSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import * as fc from 'fast-check'
import { opensIn } from '#shared/verdict.ts'
import { rawRows } from '#testing/faults.ts'
import { changed, CHANGES, DAMAGES, eventful, framesOf, rowsOf, saidIn } from '#testing/mending.ts'
import { samples } from '#testing/properties.ts'
import { DATA, HAS_DATA } from '#testing/sandbox.ts'
import { checkFile } from '../electron/engine/health/check.ts'
import { folderFor } from '../electron/engine/health/layout.ts'
import { listPlans, writePlan } from '../electron/engine/health/plans.ts'
import { logNameOf } from '../electron/engine/log/formats/dsh/file-names.ts'
import { expect, eventually, test } from './support/no-window.ts'
import { oldReader } from './support/old-reader.ts'

const rootOf = (sandbox) => join(sandbox.places.home, 'sessions')

function pathOf(sandbox, { id, cwd, version }) {
  return join(folderFor(rootOf(sandbox), id, cwd), logNameOf(version, true))
}

/** DSH remembers sessions by their ids, so each copy of a log gets its own. */
function renamed(rows, id, cwd = rows[0].cwd) {
  return JSON.parse(JSON.stringify(rows).replaceAll(`"${rows[0].id}"`, `"${id}"`).replaceAll(rows[0].cwd, cwd))
}

function put(sandbox, rows, bytes = Buffer.concat(framesOf(rows))) {
  return sandbox.file(pathOf(sandbox, rows[0]).slice(sandbox.root.length), bytes)
}

/** Why DSH 0.2.1 does not read a session, or does not go on with it. */
async function refusalOf(dsh, { id, origin, parentSession }) {
  const address =
    origin === 'subagent'
      ? { kind: 'subagent', parentSessionId: parentSession, childSessionId: id, mode: 'unknown' }
      : { kind: 'session', sessionId: id }
  const { error } = await dsh.result('session/page', { address, throughSeq: -1 })
  if (error || origin === 'subagent') return error?.message
  // This loads the session, which converts an older format for good.
  return (await dsh.post('commands/list', { args: { agentId: id } })).error?.message
}

async function resultOf(sandbox, path, name) {
  const draft = join(sandbox.root, 'draft.jsonl.zstd')
  await writePlan({ path }, name, draft, { roots: [rootOf(sandbox)] })
  const rows = rawRows(readFileSync(draft))
  rmSync(draft)
  return rows
}

async function plansOf(sandbox, path) {
  return (await listPlans({ path }, { roots: [rootOf(sandbox)] })).plans.filter(({ name }) => name !== 'set-aside')
}

function realLogs(pattern) {
  const paths = HAS_DATA ? globSync(`${DATA}/${pattern}`).toSorted() : []
  return paths.map((path) => rawRows(readFileSync(path))).filter(({ length }) => length < 200)
}

test(
  'we pass no changed log that DSH refuses, and it takes the result of every plan',
  { timeout: process.env.MODE === 'fuzz' ? 0 : undefined },
  async ({ sandbox, newDsh }) => {
    const dsh = newDsh()
    await dsh.start()
    const written = await dsh.session(
      'Real',
      `Look.\nCALL ${JSON.stringify(['bash', { command: 'echo hi', description: 'Greet' }])}`,
    )
    const built = [0, 1, 2, 3, 4].map((version) => rowsOf(eventful({ version })))
    const pools = [
      built,
      [rawRows(readFileSync(dsh.logOf(written)))],
      realLogs('recorded/home/sessions/*/*/*.zstd'),
      realLogs('current/home/sessions/*/*/*.zstd'),
    ]
    const logs = fc.oneof(
      ...pools.filter(({ length }) => length > 0).map((pool) => fc.noBias(fc.constantFrom(...pool))),
    )
    const old = await oldReader(rootOf(sandbox))
    const wrong = []
    const counts = {
      current: { judged: 0, taken: 0, refusedByUsAlone: 0 },
      old: { judged: 0, taken: 0, refusedByUsAlone: 0 },
    }

    async function judge(rows, label, claimed) {
      const path = put(sandbox, rows)
      const findings = await checkFile(path)
      const plans = claimed ? [] : await plansOf(sandbox, path)
      const results = []
      for (const plan of plans) results.push([plan, await resultOf(sandbox, path, plan.name)])
      const refusals = {
        ...(rows[0].version === 0 && { old: await old.refusalOf(rows[0].id) }),
        current: await refusalOf(dsh, rows[0]),
      }
      for (const [which, refusal] of Object.entries(refusals)) {
        const passes = claimed?.includes(which) ?? opensIn(findings, which)
        if (passes && refusal) wrong.push(`${label}: ${which} says ${refusal}`)
        if (claimed) continue
        counts[which].judged++
        counts[which].taken += Number(!refusal)
        counts[which].refusedByUsAlone += Number(!refusal && !passes)
      }
      if (!claimed && !opensIn(findings, 'current') && !plans.some(({ acceptedBy }) => acceptedBy.includes('current')))
        wrong.push(`${label}: no plan for ${findings[0].kind}`)
      rmSync(dirname(path), { recursive: true, maxRetries: 5 })
      for (const [{ name, acceptedBy }, result] of results)
        await judge(renamed(result, `${rows[0].id}-${name}`), `${label}, ${name}`, acceptedBy)
    }

    for (const rows of built)
      await judge(
        renamed(rows, `sound-${rows[0].version}`, dsh.project),
        'sound',
        rows[0].version === 0 ? ['old', 'current'] : ['current'],
      )
    for (const [index, [rows, changes]] of (await samples(fc.tuple(logs, CHANGES), 50)).entries()) {
      const label = `${index}, format ${rows[0].version}, ${changes.map(({ name }) => name).join('+')}`
      await judge(changed(renamed(rows, `copy-${index}`, dsh.project), changes), label).catch((error) =>
        wrong.push(`${label}: ${error.stack}`),
      )
    }
    console.info(counts)
    expect(wrong).toEqual([])
    // A verdict that refused everything would never be wrong in the way above.
    const total = (key) => counts.current[key] + counts.old[key]
    expect(total('taken')).toBeLessThan(total('judged'))
    expect(total('refusedByUsAlone')).toBeLessThan(total('taken') / 2)
  },
)

/** The plan that comes first, and whether it keeps all that was said. */
const BEST = { 'bad-checksum': 'keep-readable', 'bad-line': 'keep-readable', 'two-writers': 'first-branch' }

test('DSH answers a new prompt in every rescued log, and its model is given what the plan kept', async ({
  sandbox,
  newDsh,
}) => {
  const dsh = newDsh()
  await dsh.start()
  const id = await dsh.session(
    'Real',
    `Look.\nCALL ${JSON.stringify(['bash', { command: 'echo hi', description: 'Greet' }])}`,
  )
  await dsh.prompt(id, 'And again.')
  await dsh.logged(id, 'turn/end', 2)
  const sound = rawRows(readFileSync(dsh.logOf(id)))
  const cases = Object.entries(DAMAGES).map(([name, damage]) => ({
    name,
    header: sound[0],
    bytes: damage(sound),
    said: saidIn(sound),
  }))
  if (HAS_DATA) {
    const whole = rawRows(readFileSync(`${DATA}/damaged/one-frame.jsonl.zstd`))
    for (const path of globSync(`${DATA}/{damaged,outdated}/*`)) {
      const [name, bytes] = [basename(path).split('.')[0], readFileSync(path)]
      const rows = name in DAMAGES && name !== 'two-writers' ? whole : rawRows(bytes)
      cases.push({ name, header: rows[0], bytes, said: saidIn(rows) })
    }
  }

  // Damaged files lie in a home of their own, since some of them would stop DSH.
  const root = join(sandbox.root, 'damaged/sessions')
  const rescued = []
  for (const { name, header, bytes, said } of cases) {
    const path = sandbox.file(
      join(folderFor('damaged/sessions', header.id, header.cwd), logNameOf(header.version, true)),
      bytes,
    )
    const plans = (await listPlans({ path }, { roots: [root] })).plans.filter(
      (plan) => plan.name !== 'set-aside' && plan.acceptedBy.includes('current'),
    )
    const names = plans.map((plan) => plan.name.replace('-for-upgrade', ''))
    expect([name, names[0], plans[0].loses.length > 0]).toEqual([name, BEST[name] ?? 'mend', name in BEST])
    const kept = []
    for (const plan of plans) {
      const draft = join(sandbox.root, `${rescued.length}.jsonl.zstd`)
      await writePlan({ path }, plan.name, draft, { roots: [root] })
      const rows = rawRows(readFileSync(draft))
      expect([name, rows[0].id, rows[0].cwd]).toEqual([name, header.id, header.cwd])
      kept.push(saidIn(rows))
      const copy = renamed(rows, `${name}-${rescued.length}`, dsh.project)
      put(sandbox, copy)
      rescued.push(copy)
    }
    if (name === 'two-writers') expect(new Set(kept.flat())).toEqual(new Set(saidIn(rawRows(bytes))))
    else expect([name, kept[0]]).toEqual([name, said])
    rmSync(dirname(path), { recursive: true })
  }

  for (const rows of rescued) expect([rows[0].id, await refusalOf(dsh, rows[0])]).toEqual([rows[0].id, undefined])
  const sessions = rescued.filter(([{ origin }]) => origin !== 'subagent')
  await Promise.all(sessions.map(([header]) => dsh.prompt(header.id, 'Still there?')))
  for (const rows of sessions) {
    const [header] = rows
    const prompts = rows
      .filter(({ type, data }) => type === 'user/message' && data.source.kind === 'user')
      .map(({ data }) => data.content[0].text)
    const path = pathOf(sandbox, { ...header, version: 4 })
    await eventually(() => {
      const added = rawRows(readFileSync(path))
      const from = added.findLastIndex(
        ({ type, data }) => type === 'user/message' && data.content[0].text === 'Still there?',
      )
      expect([header.id, from > 0 && added.slice(from).find(({ type }) => type === 'turn/end')?.data.reason]).toEqual([
        header.id,
        { kind: 'completed' },
      ])
    })
    expect(dsh.model.prompts.get(header.id)).toEqual(expect.arrayContaining([...prompts, 'Still there?']))
    // DSH has gone on from the repair, and what it wrote fits what we did.
    expect([header.id, await checkFile(path)]).toEqual([header.id, []])
  }
})
