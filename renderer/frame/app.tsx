import type { ReactNode } from 'react'
import { I18nProvider } from 'react-aria-components'
import { useTranslation } from 'react-i18next'
import { NewAgentDialog } from '../agents/new-agent-dialog.tsx'
import { CleanUpDialog } from '../landing/clean-up-dialog.tsx'
import { LandDialog } from '../landing/land-dialog.tsx'
import { AsideDialog } from '../messaging/aside-dialog.tsx'
import { ArchiveDialog, RenameDialog } from '../messaging/keeping.tsx'
import { EditDialog } from '../messaging/edit-prompt.tsx'
import { NewSessionDialog } from '../messaging/new-session-dialog.tsx'
import { RelayDialog } from '../messaging/relay-dialog.tsx'
import { Palette } from '../search/palette.tsx'
import { ShareDialog } from '../share/share-dialog.tsx'
import { Boundary } from '../ui/boundary.tsx'
import { useKeys } from '../ui/use-keys.ts'
import { useToday } from '../ui/use-today.ts'
import { useAppearance } from '../window/appearance.ts'
import { COMMANDS } from '../window/commands.ts'
import { useNavigation } from '../window/navigation.ts'
import { useOverlay } from '../window/overlays.ts'
import styles from './app.module.css'
import { DropZone } from './drop-zone.tsx'
import { Help } from './help.tsx'
import { focusLandmark } from './landmarks.ts'
import { NoticeList } from './notice-list.tsx'
import { Rail } from './rail.tsx'
import { SCREEN_PARTS } from './screens.ts'
import { StatusLine } from './status-line.tsx'

export function App(): ReactNode {
  const { i18n } = useTranslation()
  const screen = useNavigation(({ place }) => place.screen)
  const overlay = useOverlay(({ open }) => open)
  const isStyled = useAppearance()
  // A time without a date means today, so every screen is drawn again at midnight.
  useToday()
  useKeys({
    'mod+k': COMMANDS.search,
    '?': COMMANDS.help,
    f6: ({ shiftKey }) => focusLandmark(shiftKey ? -1 : 1),
    'alt+arrowleft': COMMANDS.back,
    'alt+arrowright': COMMANDS.forward,
  })
  if (!isStyled) return null

  const { View } = SCREEN_PARTS[screen]
  return (
    <I18nProvider locale={i18n.language}>
      <div
        className={styles.app}
        onAuxClick={({ button }) => {
          if (button === 3) COMMANDS.back()
          if (button === 4) COMMANDS.forward()
        }}
      >
        <Rail />
        <Boundary key={screen}>
          <View />
        </Boundary>
        <NoticeList />
        <StatusLine />
      </div>
      <DropZone />
      {overlay?.kind === 'search' && <Palette />}
      {overlay?.kind === 'help' && <Help />}
      {overlay?.kind === 'new-session' && <NewSessionDialog />}
      {overlay?.kind === 'new-agent' && <NewAgentDialog {...overlay} />}
      {overlay?.kind === 'land' && <LandDialog {...overlay} />}
      {overlay?.kind === 'clean-up' && <CleanUpDialog {...overlay} />}
      {overlay?.kind === 'share' && <ShareDialog subject={overlay.subject} />}
      {overlay?.kind === 'aside' && <AsideDialog {...overlay} />}
      {overlay?.kind === 'rename' && <RenameDialog {...overlay} />}
      {overlay?.kind === 'archive' && <ArchiveDialog {...overlay} />}
      {overlay?.kind === 'edit' && <EditDialog {...overlay} />}
      {overlay?.kind === 'relay' && <RelayDialog {...overlay} />}
    </I18nProvider>
  )
}
