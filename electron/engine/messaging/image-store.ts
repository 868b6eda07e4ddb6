import { randomUUID } from 'node:crypto'
import { IMAGE_LIMITS, MB, type Attached } from '#shared/composing.ts'
import { fail } from '#shared/errors.ts'
import type { MessageFile } from './message-file.ts'

export interface Image {
  name: string
  mediaType: string
  data: Uint8Array
}

/** What an image belongs to. */
export type Owner = { draft: string; messageId?: undefined } | { messageId: string; draft?: undefined }

/** DSH checks the type that is declared against the bytes, and a file's name can be wrong. */
const SIGNATURES = Object.entries({
  'image/png': /^\x89PNG\r\n/,
  'image/jpeg': /^\xff\xd8\xff/,
  'image/gif': /^GIF8[79]a/,
  'image/webp': /^RIFF.{4}WEBP/s,
})
const OWNED = 'draft IS ? AND messageId IS ?'

export function imageOf(name: string, data: Uint8Array): Image {
  if (data.length > IMAGE_LIMITS.eachMb * MB) fail('image-too-large', { name, max: IMAGE_LIMITS.eachMb })
  const start = String.fromCharCode(...data.subarray(0, 12))
  const [mediaType] = SIGNATURES.find(([, signature]) => signature.test(start)) ?? fail('not-an-image', { name })
  return { name, mediaType, data }
}

export function base64Of({ data }: Image): string {
  return Buffer.from(data.buffer, data.byteOffset, data.length).toString('base64')
}

export function checkImages(images: Pick<Attached, 'bytes'>[]): void {
  const { count, totalMb } = IMAGE_LIMITS
  const bytes = images.reduce((sum, image) => sum + image.bytes, 0)
  if (images.length > count || bytes > totalMb * MB) fail('too-many-images', { files: count, max: totalMb })
}

/** The images of drafts and messages. Their bytes stand apart, so that an image changes hands without being rewritten. */
export class ImageStore {
  readonly #file: MessageFile

  constructor(file: MessageFile) {
    this.#file = file
  }

  of({ draft, messageId }: Owner): Attached[] {
    return this.#file.query(`SELECT id, name, bytes FROM images WHERE ${OWNED} ORDER BY rowid`, draft, messageId)
  }

  /** Those whose bytes are still here. */
  read(attached: Pick<Attached, 'id'>[]): Image[] {
    const sql = 'SELECT name, mediaType, data FROM images JOIN image_data USING (id) WHERE id = ?'
    return attached.flatMap(({ id }) => this.#file.query<Image>(sql, id))
  }

  add({ draft, messageId }: Owner, images: Image[]): void {
    this.#file.durably(() => {
      for (const { name, mediaType, data } of images) {
        const id = randomUUID()
        this.#file.query(
          'INSERT INTO images VALUES (?, ?, ?, ?, ?, ?)',
          id,
          draft,
          messageId,
          name,
          mediaType,
          data.length,
        )
        this.#file.query('INSERT INTO image_data VALUES (?, ?)', id, data)
      }
    })
  }

  move(attached: Attached[], { draft, messageId }: Owner): void {
    for (const { id } of attached)
      this.#file.query('UPDATE images SET draft = ?, messageId = ? WHERE id = ?', draft, messageId, id)
  }

  remove(attached: Attached[]): void {
    for (const { id } of attached) this.#file.query('DELETE FROM images WHERE id = ?', id)
    this.release(attached)
  }

  /** Lets go of the bytes, once DSH has them for good. The message still says that it had images. */
  release(attached: Attached[]): void {
    for (const { id } of attached) this.#file.query('DELETE FROM image_data WHERE id = ?', id)
  }
}
