import type { MouseEvent } from 'react'

/** For a button that goes away when it is pressed: the rest of a double click would reach the one that moves in. */
export function onFirstClick(act: () => void): (event: MouseEvent) => void {
  return ({ detail }) => {
    if (detail < 2) act()
  }
}
