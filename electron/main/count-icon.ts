/** Linux desktops show no tooltip or title in the tray, so the count is drawn on the icon. */

export const ICON_PIXELS = 32
const DOT_PIXELS = 3
const PAD_PIXELS = 2
const [BLUE, GREEN, RED] = [0x2b, 0x30, 0xd0]

/** Five rows of three dots, each row an octal digit. */
const GLYPHS: Record<string, string> = {
  0: '75557',
  1: '26227',
  2: '71747',
  3: '71717',
  4: '55711',
  5: '74717',
  6: '74757',
  7: '71111',
  8: '75757',
  9: '75717',
}

/** Takes and gives a square of BGRA pixels. */
export function withCount(icon: Buffer, count: number): Buffer {
  if (count === 0) return icon
  const pixels = Buffer.from(icon)
  const digits = String(Math.min(count, 99))
  const width = (digits.length * 4 - 1) * DOT_PIXELS + 2 * PAD_PIXELS
  const height = 5 * DOT_PIXELS + 2 * PAD_PIXELS
  const dotOf = (pixel: number): number => Math.floor((pixel - PAD_PIXELS) / DOT_PIXELS)
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const row = Number(GLYPHS[digits[Math.floor(dotOf(x) / 4)] ?? '']?.[dotOf(y)] ?? 0)
      const isLit = (row & (4 >> (dotOf(x) % 4))) !== 0
      const offset = ((ICON_PIXELS - height + y) * ICON_PIXELS + ICON_PIXELS - width + x) * 4
      pixels.set(isLit ? [255, 255, 255, 255] : [BLUE, GREEN, RED, 255], offset)
    }
  }
  return pixels
}
