import { problem, type Problem } from '#shared/errors.ts'
import { SERVICES, type Service } from '#shared/plugin.ts'

/** What installing writes into the plugin's `package.json`, under `companion`. */
export interface Installation {
  build: string
  /** The app's data folder. */
  data: string
  /** The home that it was installed into. */
  home: string
}

/** What the plugin has found wrong with its place in DSH. */
export interface Standing {
  /** Why its tools do not work. */
  fault?: string
  missingServices: Service[]
  takenTools: string[]
  isMountedTwice: boolean
  /** It was asked to hand over the sign-in, and this DSH gives out none. */
  lacksSignIn?: boolean
}

export function troublesIn({ fault, missingServices, takenTools, isMountedTwice, lacksSignIn }: Standing): Problem[] {
  return [
    fault !== undefined && problem('plugin-broken', { detail: fault }),
    ...missingServices.map((name) => problem('service-missing', { name, detail: SERVICES[name] })),
    takenTools.length > 0 && problem('tool-taken', { name: takenTools.join(', ') }),
    isMountedTwice && problem('plugin-twice'),
    lacksSignIn === true && problem('no-sign-in'),
  ].filter((trouble) => trouble !== false)
}
