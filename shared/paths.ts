const WINDOWS = /^(?:[a-z]:|\\\\)/i
/** Seen from Windows, a Linux inside WSL still tells capitals apart. */
const WSL = /^\\\\wsl(?:\$|\.localhost)\\[^\\]*/i

/** A log's paths are those of the system that wrote it, which need not be this one. */
export function isWindowsPath(path: string): boolean {
  return WINDOWS.test(path)
}

/** The same for all spellings of one path from a log: `C:\Work\Shop` and `c:/work/shop/` are one folder. */
export function comparablePath(path: string): string {
  if (!isWindowsPath(path)) return path.replace(/(?<=[^/])\/+$/, '')
  const plain = path
    .replaceAll('/', '\\')
    .replace(/^\\\\\?\\UNC\\/i, '\\\\')
    .replace(/^\\\\\?\\/, '')
    .replace(/(?<=[^\\])\\+$/, '')
  return WSL.test(plain) ? plain.replace(WSL, (start) => start.toLowerCase()) : plain.toLowerCase()
}
