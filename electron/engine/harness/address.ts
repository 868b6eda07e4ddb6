import type { Link } from '#shared/harness.ts'

const DEFAULT_ORIGIN = 'http://127.0.0.1:3080'

export interface Address {
  origin: string
  token: string | undefined
}

/** Takes an address as people paste it: bare, or as the whole line that `dsh web` prints. */
export function parseAddress(text: string): Address | undefined {
  const written =
    /https?:\/\/\S+/i.exec(text)?.[0] ??
    (/^[\w.[\]:-]+:\d+(?:\/\S*)?$/.test(text.trim()) ? `http://${text.trim()}` : '')
  const url = URL.parse(written)
  return url ? { origin: url.origin, token: url.searchParams.get('token') ?? undefined } : undefined
}

/** Where to look for DSH. `address` is undefined if `DSH_WEB_URL` is set to something else than an address. */
export function chooseAddress(
  environment: string | undefined,
  setting: string,
): { address: Address | undefined; source: Link['source'] } {
  if (environment?.trim()) return { address: parseAddress(environment), source: 'environment' }
  return { address: { origin: setting || DEFAULT_ORIGIN, token: undefined }, source: setting ? 'settings' : 'default' }
}
