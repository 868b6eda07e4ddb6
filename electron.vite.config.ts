import react from '@vitejs/plugin-react'
import { defineConfig } from 'electron-vite'
import { workerLicenses } from './scripts/worker-licenses.ts'

/** Every library is bundled, so the package needs nothing installed but Electron. Their licences go beside them. */
const bundled = { externalizeDeps: false, license: { fileName: 'third-party-licenses.md' } }
const ofWorkers = workerLicenses(bundled.license.fileName)

/** zstddec fetches its own WebAssembly from a `data:` URL if it can. Loading `fetch` costs each thread 100 ms and 20 MB. */
const zstdWithoutFetch = {
  name: 'zstd-without-fetch',
  transform: (code: string, id: string) =>
    id.includes('/zstddec/') ? code.replace('typeof fetch !== "undefined"', 'false') : null,
}

export default defineConfig({
  main: {
    plugins: [zstdWithoutFetch],
    build: {
      ...bundled,
      // An old Node must get far enough to say that it is too old.
      target: 'node20',
      rolldownOptions: {
        input: {
          main: 'electron/main/main.ts',
          cli: 'electron/cli/cli.ts',
          engine: 'electron/engine/engine-thread.ts',
          viewer: 'electron/engine/viewer/viewer-thread.ts',
          library: 'electron/engine/library/library-thread.ts',
          plugin: 'electron/plugin/plugin.ts',
          'plugin-engine': 'electron/plugin/plugin-engine.ts',
          'read-ahead-thread': 'electron/engine/log/read-ahead-thread.ts',
          'reader-thread': 'electron/engine/library/reader-thread.ts',
        },
        preserveEntrySignatures: 'exports-only',
        // Code finds the package's folder from its own, so all of it stays at one depth.
        output: { chunkFileNames: 'chunk-[name]-[hash].js' },
      },
    },
  },
  preload: {
    build: {
      externalizeDeps: false,
      // A sandboxed preload script cannot be a module.
      rolldownOptions: {
        input: 'electron/preload/preload.ts',
        output: { format: 'cjs', entryFileNames: 'preload.cjs' },
      },
    },
  },
  renderer: {
    root: 'renderer',
    plugins: [react(), ofWorkers.append],
    worker: { format: 'es', plugins: () => [ofWorkers.collect] },
    build: {
      license: bundled.license,
      minify: true,
      assetsInlineLimit: 0,
      chunkSizeWarningLimit: 1500,
      rolldownOptions: { input: 'renderer/index.html' },
    },
  },
})
