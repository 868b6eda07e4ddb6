/** Which herdr the double plays. What 0.8.2 was seen to do holds for all, unless a later one is known to differ. */
export const VERSION = process.env.DOUBLE_VERSION ?? '0.9.5'

export const isAtLeast = (oldest) => VERSION.localeCompare(oldest, 'en', { numeric: true }) >= 0

export const PROTOCOL = isAtLeast('0.9.0') ? 22 : 20
