import { parentPort } from 'node:worker_threads'
import type { Remote } from '#shared/api.ts'
import { connect } from './channel.ts'

/**
 * Makes this worker thread a service. If the service cannot be set up, as when the data folder is read-only, each
 * call tries again and fails with the reason, which a restart of the thread could not show to anyone.
 */
export function serve<Parent extends object>(create: (parent: Remote<Parent>) => object): void {
  let service: object | undefined
  const local = new Proxy(
    {},
    {
      get:
        (_target, method) =>
        (...args: unknown[]): unknown => {
          service ??= create(remote)
          return (Reflect.get(service, method) as (...args: unknown[]) => unknown)(...args)
        },
    },
  )
  const { remote } = connect<Parent>(parentPort!, local)
}
