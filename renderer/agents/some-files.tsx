import { useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'

const STEP = 200

interface Props<T> {
  files: T[]
  first?: number
  children: (file: T, index: number) => ReactNode
}

/** The first of what may be thousands, and more on request. */
export function SomeFiles<T>({ files, first = STEP, children }: Props<T>): ReactNode {
  const { t } = useTranslation()
  const [shown, setShown] = useState(first)
  return (
    <>
      {files.slice(0, shown).map(children)}
      {files.length > shown && (
        <button className="link" onClick={() => setShown(shown + STEP)}>
          {t('agents.diff.more', { left: files.length - shown })}
        </button>
      )}
    </>
  )
}
