import { items } from '../engine/json.ts'
import { SAMPLES } from '../resources.ts'
import { recall, remember } from './remembered.ts'

const KEPT = 10

/** The latest first. */
export function recentFiles(): string[] {
  return items(recall('recent-files')).filter((path) => typeof path === 'string')
}

export function addRecentFiles(paths: string[]): void {
  const usersOwn = paths.filter((path) => !SAMPLES.includes(path))
  remember('recent-files', [...new Set([...usersOwn, ...recentFiles()])].slice(0, KEPT))
}

export function clearRecentFiles(): void {
  remember('recent-files', [])
}
