import { z } from 'zod'
import type { Choices, Command, Controls, ModelChoice, Setup } from '#shared/composing.ts'
import type { Wire } from './wire.ts'

/** What DSH works out from a session's events. */
export interface SessionState extends Setup, Pick<Controls, 'context'> {
  /** The last event that it counts. Absent for a log of an older format, of which DSH says little until it is loaded. */
  asOfSeq?: number
  agentPreset?: string
}

export interface SessionControls {
  /** This loads the session. */
  commands(sessionId: string): Promise<Command[]>
  choices(): Promise<Choices>
  /** This loads nothing. */
  state(sessionId: string): Promise<SessionState>
  /** DSH also makes it the default for new sessions. */
  selectModel(sessionId: string, choice: ModelChoice): Promise<unknown>
}

/** Each of these comes from a plugin, which a DSH may lack. */
function ifAny<T>(schema: z.ZodType<T>): z.ZodType<T | undefined> {
  return schema.optional().catch(undefined)
}

const TEXT = ifAny(z.string())
const CHOICE = z
  .object({ provider: z.string(), model: z.string(), reasoningEffort: TEXT })
  .transform(({ provider, model, reasoningEffort }): ModelChoice => ({ provider, model, effort: reasoningEffort }))
const NAMED = z.object({ id: z.string(), name: z.string(), description: TEXT })
const MODEL = NAMED.extend({ reasoning: ifAny(z.object({ efforts: z.array(NAMED), defaultEffort: TEXT })) })
const MODELS = z.object({ default: ifAny(CHOICE), groups: z.array(NAMED.extend({ models: z.array(MODEL) })) })
const PRESETS = z.object({ options: z.array(z.object({ value: z.string() })), defaultPreset: TEXT })
const COMMANDS = z.array(
  z.object({
    name: z.string(),
    description: z.string(),
    input: ifAny(z.object({ hint: z.string(), attachments: ifAny(z.boolean()) })),
  }),
)
const PROJECTIONS = z.object({
  asOfSeq: ifAny(z.number()),
  values: z.object({
    modelSelection: ifAny(z.object({ next: CHOICE })),
    permissions: ifAny(z.object({ currentValue: z.string() })),
    contextPressure: ifAny(z.object({ projectedTokens: z.number(), contextWindow: z.number().positive() })),
    agentPreset: TEXT,
  }),
})

export function slashControls(wire: Wire): SessionControls {
  return {
    async commands(agentId) {
      const listed = await wire.call('commands/list', { args: { agentId } }, COMMANDS, { about: agentId })
      return listed.map(({ name, description, input }) => ({
        name,
        description,
        hint: input?.hint,
        takesImages: input?.attachments,
      }))
    },
    async choices() {
      const [catalog, presets] = await Promise.all([
        wire.call('session/modelCatalog', { args: {} }, MODELS),
        wire.call('permissionPresets/catalog', { args: {} }, PRESETS),
      ])
      const models = catalog.groups.flatMap((group) =>
        group.models.map(({ id, name, reasoning }) => ({
          provider: group.id,
          providerName: group.name,
          model: id,
          name,
          efforts: reasoning?.efforts ?? [],
          defaultEffort: reasoning?.defaultEffort,
        })),
      )
      const usual = { model: catalog.default, permission: presets.defaultPreset }
      return { models, permissions: presets.options.map(({ value }) => value), usual }
    },
    async state(sessionId) {
      const payload = { args: { request: { sessionId } } }
      const { asOfSeq, values } = await wire.call('session/projections', payload, PROJECTIONS, { about: sessionId })
      const { modelSelection, permissions, contextPressure: pressure, agentPreset } = values
      return {
        asOfSeq,
        model: modelSelection?.next,
        permission: permissions?.currentValue,
        context: pressure && { usedTokens: pressure.projectedTokens, windowTokens: pressure.contextWindow },
        agentPreset,
      }
    },
    selectModel(sessionId, { provider, model, effort }) {
      const request = { sessionId, provider, model, reasoningEffort: effort }
      return wire.call('session/selectModel', { args: { request } }, z.unknown(), { about: sessionId })
    },
  }
}
