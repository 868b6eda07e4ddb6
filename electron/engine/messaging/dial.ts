import { fail, toProblem } from '#shared/errors.ts'
import { fields } from '../json.ts'
import type { Address } from '#shared/address.ts'
import { dotted } from './dotted.ts'
import type { Protocol } from './protocol.ts'
import type { SignInFile } from './sign-in-file.ts'
import { slash } from './slash.ts'
import { Wire } from './wire.ts'

const PROBE_TIMEOUT_MS = 5000

/** Finds out which protocol a DSH speaks, and signs in if it asks for that. */
export async function dial({ origin, token }: Address, signIns: SignInFile): Promise<Protocol> {
  const wire = new Wire(origin)
  const { status, json } = await wire.probe(PROBE_TIMEOUT_MS)
  if (status === 200 && fields(json).type === 'server-response') return dotted(wire)
  if (status === 403) fail('dsh-forbidden', { name: origin })
  // From 0.2.2, a DSH with no way to sign in says 503, as does one that is still starting.
  if (status === 503) fail('dsh-stalled', { name: origin })
  if (status !== 401) fail('dsh-unknown-reply', { name: origin, detail: `status ${status} from /api/host.describe` })

  // A cookie outlives DSH's restarts, while its token is new at each start.
  const protocol = slash(wire)
  const stored = signIns.for(origin)
  wire.cookie = stored.cookie
  const refusal =
    wire.cookie === undefined
      ? 'dsh-signed-out'
      : await protocol.list().then(
          () => undefined,
          (error: unknown) => toProblem(error).reason,
        )
  if (refusal !== 'dsh-signed-out') return protocol

  for (const candidate of new Set([stored.token, token])) {
    if (candidate === undefined) continue
    const { headers } = await wire.request(`/?token=${encodeURIComponent(candidate)}`)
    wire.cookie = headers
      .getSetCookie()
      .find((cookie) => cookie.startsWith('dsh-auth-'))
      ?.split(';')[0]
    if (wire.cookie === undefined) continue
    signIns.keep(origin, { cookie: wire.cookie })
    return protocol
  }
  fail('dsh-signed-out', { name: origin })
}
