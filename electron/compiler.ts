import { setFlagsFromString } from 'node:v8'

/**
 * Reading a log makes hundreds of functions warm at once, and V8's last compiler would take a core from the reading threads
 * to optimise them all. This leaves it the few that are hot. It holds for the whole process, so the plugin does not call it.
 */
export function optimiseSparingly(): void {
  setFlagsFromString('--invocation-count-for-turbofan=100000')
}
