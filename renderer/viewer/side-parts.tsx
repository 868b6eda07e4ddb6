import type { ReactNode } from 'react'
import { useKept } from '../window/kept.ts'
import { followMedia } from '../window/media.ts'

/** In a small window the side parts give way to the ledger, each until it is asked for. */

const useIsLow = followMedia('(height < 640px)')
const useIsNarrow = followMedia('(width < 1000px)')

export interface SidePart {
  isShown: boolean
  /** Absent where the window has room for the part. */
  toggle: (() => void) | undefined
}

function useSidePart(name: string, givesWay: boolean): SidePart {
  const [isWanted, setWanted] = useKept(`wants ${name}`, false)
  return { isShown: !givesWay || isWanted, toggle: givesWay ? () => setWanted(!isWanted) : undefined }
}

export function useSideParts(): { timeline: SidePart; summary: SidePart } {
  return { timeline: useSidePart('timeline', useIsLow()), summary: useSidePart('summary', useIsNarrow()) }
}

export function SidePartLink({ part, children }: { part: SidePart; children: string }): ReactNode {
  return (
    part.toggle && (
      <button className="link" aria-expanded={part.isShown} onClick={part.toggle}>
        {children}
      </button>
    )
  )
}
