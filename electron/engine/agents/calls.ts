import { z } from 'zod'
import type { AgentsApi } from '#shared/agents-api.ts'
import { MESSAGE_KINDS, ROLES, THINKING_LEVELS } from '#shared/agents.ts'
import { body, index, none, text, type Schemas } from '../arguments.ts'

const flag = z.boolean().optional()
const byId = z.tuple([text])
const spawnRequest = z.object({
  prompt: body,
  cwd: text,
  kind: text.optional(),
  model: text.optional(),
  thinking: z.enum(THINKING_LEVELS).optional(),
  name: text.optional(),
  role: z.enum(ROLES).optional(),
  agentArgs: z.array(text).optional(),
  clientTaskId: text.optional(),
  isolated: flag,
  machine: text.optional(),
})

export const AGENT_CALLS: Schemas<AgentsApi> = {
  fleet: none,
  refreshFleet: none,
  modelAliases: none,
  spawnAgent: z.tuple([spawnRequest]),
  resumeTask: byId,
  task: byId,
  followUp: z.tuple([text, z.object({ text: body, kind: z.enum(MESSAGE_KINDS).optional(), round: index.optional() })]),
  promptAgain: byId,
  sendKeys: z.tuple([text, z.array(text)]),
  interruptTask: byId,
  markIdle: byId,
  confirmPane: byId,
  closeTask: z.tuple([text, z.object({ force: flag, removeWorktree: flag, discardWork: flag })]),
  markSeen: byId,
  syncTranscript: byId,
  taskFolder: byId,
  openInEditor: byId,
  openPane: z.tuple([text, z.boolean()]),
  paneFrames: byId,
  paneInput: z.tuple([
    text,
    z.union([z.object({ text }), z.object({ paste: body.max(500_000) }), z.object({ scroll: z.int() })]),
  ]),
  closePane: byId,
  closePanesForGood: none,
}
