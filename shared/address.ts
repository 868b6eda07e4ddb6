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
