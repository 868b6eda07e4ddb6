import { pipeline } from 'node:stream/promises'
import { createGunzip } from 'node:zlib'
import { AppError, checkLimit, fail, messageOf } from '#shared/errors.ts'
import { ByteFile } from './byte-file.ts'
import { sniff } from './sniff.ts'

const CHUNK_BYTES = 256 * 1024

export function isGzip(file: ByteFile): boolean {
  return file.numberAt(0, 2) === 0x8b1f
}

/** Inflates a file, or about its first `maxBytes`, into a scratch file, where its lines can be reached by offset. */
export async function gunzip(
  packed: ByteFile,
  name: string,
  signal: AbortSignal | undefined,
  maxBytes = Infinity,
): Promise<ByteFile> {
  const file = ByteFile.scratch()
  async function take(chunks: AsyncIterable<Buffer>): Promise<void> {
    for await (const chunk of chunks) {
      checkLimit('decodedBytes', file.size + chunk.length)
      file.append(chunk)
      // What cannot be a log, such as a tar archive, is refused before the rest of it is inflated.
      if (file.size === chunk.length) sniff(file, name)
      if (file.size >= maxBytes) return
    }
  }
  try {
    await pipeline(packed.chunks(), createGunzip({ chunkSize: CHUNK_BYTES }), take, { signal })
  } catch (error) {
    if (file.size >= maxBytes && !(error instanceof AppError)) return file
    file.close()
    if (error instanceof AppError) throw error
    fail(signal?.aborted ? 'cancelled' : 'broken-gzip', { name, detail: messageOf(error) })
  }
  return file
}
