import { randomUUID } from 'node:crypto'
import type { Served } from '#shared/api.ts'
import { fail, messageOf } from '#shared/errors.ts'
import { SERVICES, type Service } from '#shared/plugin.ts'
import type { Caller, Dsh } from '../engine/tools/contract.ts'
import type { Agent, Context, Listing, Services } from './cordis.ts'

/** DSH's services, looked up at each use: they come and go with its other plugins, and differ between its versions. */

const NEVER = new AbortController().signal

export function need<Name extends Service>(context: Context, name: Name): Services[Name] {
  return context.get(name) ?? fail('service-missing', { name, detail: SERVICES[name] })
}

export function missingServices(context: Context): Service[] {
  const has = (name: Service): unknown => context.get(name) ?? (name === 'apiProxy' && context.get('sessionController'))
  return (Object.keys(SERVICES) as Service[]).filter((name) => !has(name))
}

/** Asking `sessionQuery` for titles would read whole logs on DSH's own thread. Its list has them cached. */
async function cachedTitles(context: Context): Promise<Map<string, unknown>> {
  const listing: Listing | undefined =
    (await context.get('sessionController')?.list({}, NEVER)) ??
    (await context.get('apiProxy')?.sessions.list({ rpcId: randomUUID(), payload: {} }))?.result.value
  return new Map(listing?.items.map(({ sessionId, projections }) => [sessionId, projections?.values?.title]))
}

/** The sandbox's root is asked for, since on DSH 0.2.1 it stays when the session moves, and on 0.2.3 it goes along. */
export function callerOf(context: Context, { id: sessionId, session }: Agent, callId: string): Caller {
  const { mode: sandbox, workspaceRoot: workspace = session.header.cwd } =
    context.get('sandboxPolicy')?.resolve({ session }) ?? {}
  return {
    sessionId,
    callId,
    sandbox,
    workspace,
    directory: context.get('workingDirectory')?.get(session) ?? workspace,
  }
}

export function servicesOf(context: Context): Served<Pick<Dsh, 'sessions' | 'sandboxOf' | 'prompt'>> {
  return {
    async sessions(withTitles) {
      const records = await need(context, 'sessionQuery').listSessions()
      const titles = withTitles ? await cachedTitles(context).catch(() => undefined) : undefined
      // DSH 0.1.0, which has no `sessionController`, runs an archived session like any other.
      const archived = new Set(context.get('sessionController') && context.get('workspaceRegistry')?.archivedSessionIds)
      return records.map(({ header: { id, createdAt, cwd, agentPreset, parentSession, origin }, live }) => {
        const title = titles?.get(id)
        return {
          id,
          live,
          createdAt,
          cwd,
          origin,
          isArchived: archived.has(id),
          preset: agentPreset,
          parentId: parentSession,
          title: typeof title === 'string' ? title : undefined,
        }
      })
    },

    sandboxOf: (sessionId) =>
      need(context, 'sandboxPolicy').resolve({ session: context.get('agents')?.get(sessionId)?.session }).mode,

    async prompt(id, sessionId, mode, text) {
      const payload = { sessionId, mode, content: [{ type: 'text', text }] }
      const controller = context.get('sessionController')
      if (!controller) return (await need(context, 'apiProxy').sessions.prompt({ rpcId: id, payload })).result.error
      return controller.prompt({ requestId: id, ...payload }, NEVER).then(
        () => undefined,
        (error: unknown) => ({ code: (error as { code?: string }).code ?? '', message: messageOf(error) }),
      )
    },
  }
}
