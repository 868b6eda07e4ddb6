import { create } from 'zustand'

/**
 * Makes a hook that follows a media query. Chromium sends no event for a change that `matches` was asked about first,
 * so it is asked only once.
 */
export function followMedia(query: string): () => boolean {
  const media = matchMedia(query)
  const useMatches = create(() => media.matches)
  media.addEventListener('change', ({ matches }) => useMatches.setState(matches))
  return useMatches
}
