import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { savePrivately } from '../places.ts'
import type { Address } from './address.ts'

const SIGN_IN = z.object({
  formatVersion: z.literal(1),
  origin: z.string(),
  token: z.string().optional(),
  cookie: z.string().optional(),
})

export type SignIn = Pick<z.infer<typeof SIGN_IN>, 'token' | 'cookie'>

/** The token and cookie of one DSH. They are apart from the settings, which the window reads and people share. */
export class SignInFile {
  readonly #path: string

  constructor(dataFolder: string) {
    this.#path = join(dataFolder, 'sign-in.json')
  }

  /** Nothing, for any origin but the one that they came from. */
  for(origin: string): SignIn {
    try {
      const { token, cookie, ...stored } = SIGN_IN.parse(JSON.parse(readFileSync(this.#path, 'utf8')))
      return stored.origin === origin ? { token, cookie } : {}
    } catch {
      return {}
    }
  }

  keep(origin: string, signIn: SignIn): void {
    savePrivately(this.#path, { formatVersion: 1, origin, ...this.for(origin), ...signIn })
  }

  /** Keeps the token of an address that the user has pasted. Clearing the address signs out. */
  takeFrom(address: Address | undefined): void {
    if (!address) rmSync(this.#path, { force: true })
    else if (address.token !== undefined) this.keep(address.origin, { token: address.token })
  }
}
