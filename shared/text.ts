/** Fills the `{{name}}` slots of a message, as the window's translator does. */
export function fill(template: string, values: Record<string, unknown>): string {
  return template.replace(/\{\{(\w+)(?:, \w+)?\}\}/g, (_slot, name: string) => {
    const value = values[name]
    return typeof value === 'string' || typeof value === 'number' ? String(value) : ''
  })
}

/** The first `maxChars` UTF-16 units of a text, without half of a surrogate pair at the cut. */
export function head(text: string, maxChars: number): string {
  return text.length <= maxChars ? text : text.slice(0, maxChars).replace(/[\uD800-\uDBFF]$/, '')
}

/** The same, with a mark where it was cut. */
export function markedHead(text: string, maxChars: number): string {
  return text.length <= maxChars ? text : `${head(text, maxChars - 1)}…`
}

/** Replaces what could move a terminal's cursor or reorder the text around it. */
export function withoutControls(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, ' ')
}

/** Drops the colour and cursor sequences that programs print for a terminal. */
export function withoutEscapes(text: string): string {
  // oxlint-disable-next-line no-control-regex
  return text.replace(/\x1b(?:\[[0-?]{0,32}[ -/]?[@-~]|\][^\x07\x1b]{0,2048}(?:\x07|\x1b\\))/g, '')
}

/** The only links that the app follows. */
export function isWebLink(url: string): boolean {
  return /^https?:\/\/\S+$/i.test(url)
}

const BYTE_UNITS = ['B', 'kB', 'MB', 'GB', 'TB']

export function byteSize(bytes: number, locale: string): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(1, bytes)) / 3), BYTE_UNITS.length - 1)
  return `${(bytes / 1000 ** power).toLocaleString(locale, { maximumFractionDigits: 1 })} ${BYTE_UNITS[power]}`
}
