import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Configuration } from 'electron-builder'
import { APP_ID } from './electron/resources.ts'

/** Set where Electron's download is out of reach; see scripts/toolchain.js. */
const electronDist = process.env.ELECTRON_OVERRIDE_DIST_PATH

export default {
  appId: APP_ID,
  icon: 'resources/icon.png',
  artifactName: '${name}-${version}-${os}-${arch}.${ext}',
  // The libraries are bundled into out/.
  files: ['out', 'resources', '!node_modules'],
  npmRebuild: false,
  publish: null,
  electronFuses: {
    runAsNode: false,
    enableNodeOptionsEnvironmentVariable: false,
    enableNodeCliInspectArguments: false,
    grantFileProtocolExtraPrivileges: false,
    onlyLoadAppFromAsar: true,
    enableEmbeddedAsarIntegrityValidation: true,
    // The page sets no cookie, and on macOS this would ask for the keychain.
    enableCookieEncryption: false,
    // Apple silicon refuses a program whose signature the fuses have broken.
    resetAdHocDarwinSignature: true,
  },
  linux: { target: 'dir', executableName: 'dsh-companion', category: 'Development' },
  mac: {
    target: 'dmg',
    category: 'public.app-category.developer-tools',
    // Only macOS can list an app under "Open With" without making it the default for every such file.
    fileAssociations: [{ ext: ['jsonl', 'zstd', 'zip'], name: 'DSH session log', role: 'Viewer', rank: 'Alternate' }],
  },
  win: { target: 'nsis' },
  ...(electronDist && {
    electronDist,
    electronVersion: readFileSync(join(electronDist, 'version'), 'utf8').trim().replace(/^v/, ''),
  }),
} satisfies Configuration
