import { parseAddress, type Address } from '#shared/address.ts'
import type { Link } from '#shared/messaging.ts'

const DEFAULT_ORIGIN = 'http://127.0.0.1:3080'

/**
 * Where to look for DSH. `shared` are the addresses that running plugins have handed over.
 * `address` is undefined if `DSH_WEB_URL` is set to something else than an address.
 */
export function chooseAddress(
  environment: string | undefined,
  setting: string,
  shared: string[] = [],
): { address: Address | undefined; source: Link['source'] } {
  const paired = shared.flatMap((text) => parseAddress(text) ?? [])
  const signedIn = (address: Address | undefined): Address | undefined =>
    address && { ...address, token: paired.find(({ origin }) => origin === address.origin)?.token ?? address.token }
  if (environment?.trim()) return { address: signedIn(parseAddress(environment)), source: 'environment' }
  if (setting) return { address: signedIn({ origin: setting, token: undefined }), source: 'settings' }
  return paired[0]
    ? { address: paired[0], source: 'plugin' }
    : { address: { origin: DEFAULT_ORIGIN, token: undefined }, source: 'default' }
}
