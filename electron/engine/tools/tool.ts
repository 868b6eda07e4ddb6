import { z } from 'zod'
import type { Remote } from '#shared/api.ts'
import { fail, toProblem } from '#shared/errors.ts'
import type { Fleet } from '../agents/fleet.ts'
import type { MessageStore } from '../messaging/message-store.ts'
import type { SessionLogs } from '../messaging/session-logs.ts'
import type { Places } from '../places.ts'
import { maskSecrets } from '../secrets/mask.ts'
import { maskValue } from '../secrets/mask-value.ts'
import type { Caller, Dsh, ToolOffer } from './contract.ts'

/** What every tool works with. `fleet.settings` are the user's settings as they are now. */
export interface ToolContext {
  places: Places
  dsh: Remote<Dsh>
  fleet: Fleet
  store: MessageStore
  logs: SessionLogs
}

export interface Call extends ToolContext {
  caller: Caller
  signal: AbortSignal
  /** Asks the user in DSH, and fails unless they allow it. */
  requireApproval: (reason: string) => Promise<void>
}

export interface Tool extends ToolOffer {
  run: (args: unknown, call: Call) => Promise<unknown>
}

/** Every request of every session carries the definitions. A switch is off unless it says otherwise. */
function trim({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  if (jsonSchema.default === false) delete jsonSchema.default
}

/**
 * What a tool returns goes to the caller's model, which may be another provider's than the one that it came from. So
 * data and errors are masked here. A tool that returns text masks what it quotes, before it cuts or indents that.
 */
export function tool<Shape extends z.ZodRawShape>(
  name: string,
  description: string,
  shape: Shape,
  run: (args: z.output<z.ZodObject<Shape>>, call: Call) => Promise<unknown>,
): Tool {
  const schema = z.object(shape)
  const { $schema: _, ...parameters } = z.toJSONSchema(schema, { io: 'input', override: trim })
  return {
    name,
    description,
    parameters,
    async run(args, call) {
      try {
        // Some models write null or "" for an argument that they leave out.
        const given = Object.entries(args ?? {}).filter(
          ([key, value]) => value !== null && (value !== '' || parameters.required?.includes(key)),
        )
        const { data, error } = schema.safeParse(Object.fromEntries(given))
        const result = await run(error ? fail('bad-arguments', { detail: z.prettifyError(error) }) : data, call)
        return typeof result === 'string' ? result : maskValue(result)
      } catch (error) {
        const { code, message, fix } = toProblem(error)
        throw new Error(`${name.startsWith('herdr_') ? 'HERDR_' : ''}${code}: ${maskSecrets(message)}\nfix: ${fix}`, {
          cause: error,
        })
      }
    },
  }
}

export function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, Math.trunc(value)))
}
