/** One reader over some logs, in a process of its own: `readers.ts dsh|baseline`, with its arguments as JSON on its input. */
import { readFileSync } from 'node:fs'
import { ByteFile } from '../../electron/engine/log/bytes/byte-file.ts'
import { decodeFrames } from '../../electron/engine/log/bytes/decode.ts'
import { loadZstd } from '../../electron/engine/log/bytes/zstd.ts'
import { oldReader } from '../support/old-reader.ts'

const READERS = {
  /** DSH's own, already started, as it is in a running DSH. */
  async dsh(root, id) {
    const { read } = await oldReader(root)
    return async () => (await read(id)).events.length
  },

  /** The least that any reader must do: decode every frame and parse every line. */
  async baseline(...paths) {
    await loadZstd()
    return async () => {
      let lines = 0
      for (const path of paths) {
        const file = ByteFile.open(path)
        for (const piece of decodeFrames(file, 0, true)) {
          if (Buffer.isBuffer(piece))
            for (const line of piece.toString().split('\n')) if (line && JSON.parse(line)) lines++
        }
        file.close()
      }
      return lines
    }
  },
}

const read = await READERS[process.argv[2]](...JSON.parse(readFileSync(0, 'utf8')))
const [start, usedBefore] = [performance.now(), process.cpuUsage()]
const count = await read()
const { user, system } = process.cpuUsage(usedBefore)
console.log(JSON.stringify({ ms: performance.now() - start, cpuMs: (user + system) / 1000, count }))
process.exit()
