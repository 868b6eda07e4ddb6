/** Apart from the calls, so that the preload script need not hold their checks. */
export const CHANNELS = { call: 'companion:call', abort: 'companion:abort', event: 'companion:event' } as const
