/** `data` could matter to a test, though it is not code: a manifest, a style sheet. `aside` cannot: docs, logs and scratch files. */
export type FileKind = 'test' | 'code' | 'data' | 'aside'

const PATH_CHARS = 400

const TEST_NAME =
  /(?:^|\/)(?:test[_-][^/]*|tests?|conftest|[^/]*(?:[._-](?:tests?|spec|cy)|[a-z\d](?:Tests?|Spec|IT)))\.\w+(?:\.snap)?$/
const TEST_FOLDER = /(?:^|\/)(?:[Tt]ests?|specs?|e2e|testdata|__tests__|__snapshots__|__mocks__|[^/]*\.Tests?)\//
const CODE =
  /\.(?:[cm]?[jt]sx?|vue|svelte|astro|pyi?|rs|go|java|kts?|scala|groovy|gradle|cs|fs|vb|[cf]sproj|c|cc|cpp|cxx|h|hpp|mm?|swift|rb|php|exs?|erl|hs|ml|dart|lua|zig|pl|r|jl|clj|sh|ps1|sql|proto)$/i
const PROSE =
  /\.(?:mdx?|markdown|rst|adoc|log)$|(?:^|\/)(?:README|LICEN[CS]E|CHANGELOG|NOTICE|AUTHORS|\.gitignore)(?:\.txt)?$/i
const DOCS_FOLDER = /^(?:docs?|documentation|\.github)\//i
const SCRATCH = /^\/(?:private\/)?(?:dev|tmp|var\/(?:tmp|folders))\/|\/AppData\/Local\/Temp\/|^\$|^nul$/i

/** A path as it is from a folder, if it lies within it. */
export function pathWithin(folder: string | undefined, path: string): string {
  const end = path.slice(-PATH_CHARS)
  const plain = end.includes('\\') ? end.replaceAll('\\', '/') : end
  if (folder === undefined || !/^(?:\/|\w:)/.test(plain)) return plain.startsWith('./') ? plain.slice(2) : plain
  const root = `${folder.replaceAll('\\', '/').replace(/\/$/, '')}/`
  return plain.toLowerCase().startsWith(root.toLowerCase()) ? plain.slice(root.length) : plain
}

/** Takes a path from `pathWithin`, since the folders above a project say nothing of its files. */
export function kindOfFile(path: string): FileKind {
  if (SCRATCH.test(path) || PROSE.test(path) || DOCS_FOLDER.test(path)) return 'aside'
  if (TEST_FOLDER.test(path) || TEST_NAME.test(path)) return 'test'
  return CODE.test(path) ? 'code' : 'data'
}

/** A project in another language often has a web page too, which its runner never sees. */
export function isBeyond(language: string | undefined, path: string): boolean {
  return language !== undefined && language !== 'js' && /\.(?:[cm]?[jt]sx?|vue|svelte|astro)$/i.test(path)
}
