import { readFile } from 'node:fs/promises'
import { extname, join } from 'node:path'
import { app, protocol, session } from 'electron'
import { APP_ROOT } from '../resources.ts'

const SCHEME = 'app'
const DEVELOPMENT_URL = app.isPackaged ? undefined : process.env.ELECTRON_RENDERER_URL

export const PAGE_URL = DEVELOPMENT_URL ?? `${SCHEME}://companion/`

/** React Aria and the highlighter set styles inline. Nothing else is allowed that is not ours. */
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self' 'unsafe-inline'",
  "font-src 'self'",
  "img-src 'self' data:",
  // The preview of an exported page.
  'frame-src blob:',
  "base-uri 'none'",
  "form-action 'none'",
].join('; ')

const TYPES: Record<string, string> = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.woff2': 'font/woff2',
}

export function registerScheme(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, codeCache: true } },
  ])
}

/** Serves the page, and refuses every other request and permission. */
export function secureSession(): void {
  protocol.handle(SCHEME, async ({ url }) => {
    // Parsing has resolved any `..`, and escapes stay escaped, so the path cannot leave the folder.
    const { pathname } = new URL(url)
    const file = pathname === '/' ? '/index.html' : pathname
    const body = await readFile(join(APP_ROOT, 'out/renderer', file)).catch(() => null)
    const headers = { 'content-type': TYPES[extname(file)] ?? 'text/plain', 'content-security-policy': POLICY }
    return new Response(body, { status: body ? 200 : 404, headers })
  })
  const { defaultSession } = session
  defaultSession.setPermissionRequestHandler((_contents, _permission, answer) => answer(false))
  // The spell checker would download its dictionaries.
  defaultSession.setSpellCheckerEnabled(false)
  defaultSession.setSpellCheckerLanguages([])
  if (DEVELOPMENT_URL) return
  const network = { urls: ['*://*/*', 'ws://*/*', 'wss://*/*', 'file:///*'] }
  defaultSession.webRequest.onBeforeRequest(network, (_request, answer) => answer({ cancel: true }))
}
