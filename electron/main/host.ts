import { basename, dirname } from 'node:path'
import { clipboard, dialog, shell, type BrowserWindow } from 'electron'
import writeFileAtomic from 'write-file-atomic'
import type { Served } from '#shared/api.ts'
import type { HostApi } from '#shared/calls/host.ts'
import { fail, messageOf } from '#shared/errors.ts'
import { isWebLink } from '#shared/text.ts'
import type { Engine } from '../engine/engine.ts'
import type { Report } from '../engine/report/report.ts'
import type { Supervisor } from '../engine/threads/supervisor.ts'
import { SAMPLES } from '../resources.ts'

/** Excel reads a CSV file as UTF-8 only if it starts with this. */
const BYTE_ORDER_MARK = '\uFEFF'

function fileName(text: string): string {
  return text.replace(/[^\p{L}\p{N}_-]+/gu, '_').slice(0, 80)
}

export function hostApi(
  window: BrowserWindow,
  engine: Supervisor<Engine>,
  ofApp: Pick<HostApi, 'takeFiles' | 'addRecent' | 'showing'>,
): Served<HostApi> {
  async function save(defaultPath: string, content: () => Promise<string>): Promise<string | undefined> {
    const { canceled, filePath } = await dialog.showSaveDialog(window, { defaultPath })
    if (canceled) return undefined
    const text = await content()
    await writeFileAtomic(filePath, text).catch((error: unknown) =>
      fail('not-saved', { name: filePath, detail: messageOf(error) }),
    )
    return filePath
  }

  return {
    ...ofApp,
    samplePaths: () => SAMPLES,
    // Logs are known by their content, so the dialog offers every file.
    pickLogs: async () =>
      (await dialog.showOpenDialog(window, { properties: ['openFile', 'multiSelections', 'showHiddenFiles'] }))
        .filePaths,
    pickFolder: async () =>
      (await dialog.showOpenDialog(window, { properties: ['openDirectory', 'showHiddenFiles'] })).filePaths[0],
    saveReport(report) {
      const { sessionId } = (JSON.parse(report) as Report).source
      return save(`${fileName(sessionId ?? 'session')}-report.json`, () => Promise.resolve(report))
    },
    saveFailures: (filter) =>
      save('failures.csv', async () => BYTE_ORDER_MARK + (await engine.call('failuresCsv', filter))),
    saveShared: (name, format, text) => save(`${fileName(name)}.${format}`, () => Promise.resolve(text)),
    async saveRepair(id, plan, modifiedMs) {
      const { target } = await engine.call('repairs', id, modifiedMs)
      const name = `${fileName(basename(dirname(target)))}.repaired.jsonl${target.endsWith('.zstd') ? '.zstd' : ''}`
      const { canceled, filePath: copy } = await dialog.showSaveDialog(window, { defaultPath: name })
      return canceled ? undefined : { ...(await engine.call('repairCopy', id, plan, modifiedMs, copy)), copy }
    },
    reveal: async (key) => shell.showItemInFolder((await engine.call('overview', key)).path),
    revealTask: async (id) => shell.showItemInFolder(await engine.call('taskFolder', id)),
    async openLink(url) {
      if (isWebLink(url)) await shell.openExternal(url)
    },
    copy: (text) => clipboard.writeText(text),
  }
}
