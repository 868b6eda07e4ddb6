import type { Context, EntryUrl } from './cordis.ts'

/** Where DSH's server is, with the token that signs in to it if DSH gives one out. */
export function addressOf(context: Context): { address?: string; lacksSignIn?: boolean } {
  const server = context.get('webServer')
  if (!server?.port) return {}
  const origin = server.getOrigin?.() ?? `http://127.0.0.1:${server.port}`

  const entries: EntryUrl[] = []
  context.emit(server, 'webserver/entry-url', origin, entries)
  const offered = [
    context.get('connection')?.authenticatedUrl?.(origin),
    ...entries.map(({ url, openUrl }) => openUrl ?? url),
  ]
  // Any plugin may add an entry, with a token of its own. DSH's is the one for the server's root.
  const signed = offered.find((text = '') => {
    const url = URL.parse(text)
    return url?.origin === new URL(origin).origin && url.pathname === '/' && url.searchParams.has('token')
  })
  // The versions that have `apiProxy` ask for no sign-in. A desktop app keeps its own to itself.
  return signed || context.get('apiProxy') ? { address: signed ?? origin } : { address: origin, lacksSignIn: true }
}
