/** Builds the unpacked app for this system into dist/, or into the folder given. */
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { build } from 'electron-builder'

/** Set where Electron's download is out of reach; see toolchain.js. */
const electronDist = process.env.ELECTRON_OVERRIDE_DIST_PATH

await build({
  dir: true,
  publish: 'never',
  config: {
    appId: 'app.dsh-companion',
    executableName: 'dsh-companion',
    icon: 'resources/icon.png',
    directories: { output: process.argv[2] ?? 'dist' },
    // The libraries are bundled into out/.
    files: ['out', 'resources', '!node_modules'],
    npmRebuild: false,
    linux: { category: 'Development' },
    ...(electronDist && {
      electronDist,
      electronVersion: readFileSync(join(electronDist, 'version'), 'utf8').trim().replace(/^v/, ''),
    }),
  },
})
