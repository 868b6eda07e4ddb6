/** HTML that is made of elements and texts, never of strings put together. So a text cannot become markup. */

export interface Markup {
  html: string
}

export type Child = Markup | string | false | undefined | Child[]
type Attributes = Record<string, string | number | false | undefined>

const VOID = new Set(['br', 'hr', 'img', 'input', 'meta'])

function escaped(text: string): string {
  return text.replace(/[&<>"]/g, (char) => `&#${char.charCodeAt(0)};`)
}

function written(child: Child): string {
  if (!child) return ''
  if (Array.isArray(child)) return child.map(written).join('')
  return typeof child === 'string' ? escaped(child) : child.html
}

/** The names of the tag and of its attributes are ours. */
export function element(tag: string, attributes: Attributes, ...children: Child[]): Markup {
  const given = Object.entries(attributes).map(([name, value]) =>
    value === false || value === undefined ? '' : ` ${name}="${escaped(String(value))}"`,
  )
  const opening = `<${tag}${given.join('')}>`
  return { html: VOID.has(tag) ? opening : `${opening}${written(children)}</${tag}>` }
}
