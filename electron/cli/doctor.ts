import { diagnostics } from '#shared/locales/en/diagnostics.ts'
import type { Check } from '#shared/messaging.ts'
import { agentChecks } from '../engine/agents/checks.ts'
import { Fleet } from '../engine/agents/fleet.ts'
import { appChecks } from '../engine/diagnostics.ts'
import { messagingChecks } from '../engine/messaging/checks.ts'
import { placesFrom } from '../engine/places.ts'
import { pluginChecks } from '../engine/plugin-setup/plugin-service.ts'
import { layoutChecks } from '../engine/rescue/checks.ts'
import { rescueOf } from './rescue.ts'
import { withMessenger } from './send.ts'
import { printJson, printLines, type OutputOptions } from './output.ts'

export function doctor({ json }: OutputOptions): Promise<void> {
  return withMessenger(async ({ parts }) => {
    const found: Check[][] = await Promise.all([
      appChecks(placesFrom(process.env)),
      parts.connection.connect().then(() => layoutChecks(rescueOf(parts))),
      messagingChecks(parts),
      pluginChecks(placesFrom(process.env)),
      agentChecks(new Fleet(parts.settings)),
    ])
    const checks = found.flat().map(({ id, status, detail, problem }) => ({
      status,
      label: diagnostics.checks[id],
      detail: problem?.message ?? detail,
      fix: problem?.fix,
    }))
    const ok = checks.every(({ status }) => status !== 'fail')
    if (!ok) process.exitCode = 1
    if (json) printJson({ ok, checks })
    else
      printLines(
        checks.flatMap(({ status, label, detail, fix }) => [
          `${status.padEnd(5)} ${label}: ${detail}`,
          ...(fix ? [`      ${fix}`] : []),
        ]),
      )
  })
}
