/** The screens, in the order of the rail. The menu, the palette and the shortcuts are made from this too. */
export const SCREENS = ['sessions', 'failures', 'usage', 'health', 'agents', 'inbox', 'settings'] as const

export type Screen = (typeof SCREENS)[number]

/** Those that Ctrl+1 and up go to. Settings has the key that it has in every app. */
export const NUMBERED_SCREENS = SCREENS.filter((screen) => screen !== 'settings')
