import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { readRegularFile, savePrivately } from '../places.ts'
import type { Address } from '#shared/address.ts'

const SIGN_IN = z.object({ token: z.string().optional(), cookie: z.string().optional() })
const FILE = z.object({ formatVersion: z.literal(1), origins: z.record(z.string(), SIGN_IN) })

export type SignIn = z.infer<typeof SIGN_IN>

/** The token and cookie of each DSH. They are apart from the settings, which the window reads and people share. */
export class SignInFile {
  readonly #path: string

  constructor(dataFolder: string) {
    this.#path = join(dataFolder, 'sign-in.json')
  }

  /** Nothing, for any origin but the one that they came from. */
  for(origin: string): SignIn {
    return this.#read()[origin] ?? {}
  }

  keep(origin: string, signIn: SignIn): void {
    const origins = this.#read()
    savePrivately(this.#path, {
      formatVersion: 1,
      origins: { ...origins, [origin]: { ...origins[origin], ...signIn } },
    })
  }

  /** Keeps the token of an address that the user has pasted. Clearing the address signs out of all. */
  takeFrom(address: Address | undefined): void {
    if (!address) rmSync(this.#path, { force: true })
    else if (address.token !== undefined) this.keep(address.origin, { token: address.token })
  }

  #read(): Record<string, SignIn> {
    try {
      return FILE.parse(JSON.parse(String(readRegularFile(this.#path)))).origins
    } catch {
      return {}
    }
  }
}
