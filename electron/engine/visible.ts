/** What has no shape of its own, moves other text, or passes for a space: U+2800 is the empty Braille cell. */
const UNSEEN = /(?![ \n\t])[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu

function spelled(char: string): string {
  return `\\u{${char.codePointAt(0)!.toString(16)}}`
}

/** The user approves what they see, so nothing may hide or reorder a part of it. */
export function visible(text: string): string {
  return text.replace(UNSEEN, spelled)
}

/** For a name or a path, where a line break would show as a space. */
export function visibleLine(text: string): string {
  return visible(text).replace(/[\n\t]/g, spelled)
}
