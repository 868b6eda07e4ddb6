import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Plugin } from 'vite'

const PACKAGE_FOLDER = /^.*\/node_modules\/(?:@[^/]+\/)?[^/]+/

function entryOf(folder: string): string {
  const read = (file: string): string => readFileSync(join(folder, file), 'utf8').trim()
  const { name, version, license } = JSON.parse(read('package.json')) as Record<string, string>
  const texts = globSync('{LICEN[SC]E,licen[sc]e,COPYING}*', { cwd: folder }).map(read)
  return [`## ${name} - ${version} (${license})`, ...texts].join('\n\n')
}

/** Vite's list of licences leaves out what is bundled into workers. `collect` notes that, and `append` adds it. */
export function workerLicenses(fileName: string): { collect: Plugin; append: Plugin } {
  const folders = new Set<string>()
  return {
    collect: {
      name: 'collect-worker-licenses',
      renderChunk(_code, { moduleIds }) {
        for (const id of moduleIds) for (const folder of PACKAGE_FOLDER.exec(id) ?? []) folders.add(folder)
      },
    },
    append: {
      name: 'append-worker-licenses',
      generateBundle: {
        order: 'post',
        handler(_options, bundle) {
          const list = bundle[fileName]
          if (list?.type !== 'asset') throw new Error(`The build has no ${fileName}.`)
          const listed = String(list.source)
          const missing = [...folders].map(entryOf).filter((entry) => !listed.includes(entry.split('\n')[0]!))
          list.source = `${[listed.trimEnd(), ...missing.toSorted()].join('\n\n')}\n`
        },
      },
    },
  }
}
