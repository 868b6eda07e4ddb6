import { FolderOpen, ListFilter, Plus, Search, Table2 } from 'lucide-react'
import { useEffect, useEffectEvent, useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { ListItem, SessionEntry } from '#shared/library.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { useWindow } from '../engine/use-window.ts'
import { usePresences } from '../messaging/loaded.tsx'
import { IconButton } from '../ui/button.tsx'
import { MOD } from '../ui/use-keys.ts'
import { VirtualList } from '../ui/virtual-list.tsx'
import { COMMANDS } from '../window/commands.ts'
import { useKept } from '../window/kept.ts'
import { openSession, useNavigation } from '../window/navigation.ts'
import { NoSessionMatches, SessionFilters } from './filters.tsx'
import { FolderOffers } from './folder-offers.tsx'
import { ListRow } from './list-row.tsx'
import styles from './session-list.module.css'
import { SessionMenu } from './session-menu.tsx'
import { releaseSubagents, setFold, useSessionFilter, useSessions } from './store.ts'

export function SessionList(): ReactNode {
  const { t } = useTranslation()
  const selected = useNavigation(({ place }) => place.key)
  const { folds } = useSessions()
  const { filter, isFiltering } = useSessionFilter()
  const [showsFilters, setShowsFilters] = useKept('shows filters', false)
  const { data: shelves, isPending } = useCall('shelves', [])
  const query = { filter, folds, selected, shelves, presences: usePresences() }
  const window = useWindow('list', isPending ? undefined : [query])
  const [menu, setMenu] = useState<{ entry: SessionEntry; at: DOMRect }>()

  // A session that was just imported is listed a moment after it opens, so this is tried until it is found.
  const [target, setTarget] = useState<{ index: number }>()
  const [found, setFound] = useKept<string | undefined>('list found', undefined)
  const loadedAt = window.items.findIndex(({ id }) => id === selected)
  const isLoaded = loadedAt >= 0
  const findSelected = useEffectEvent(async (signal: AbortSignal) => {
    if (selected === undefined || found === selected || isPending) return
    // The engine's list may be ahead of the one that shows, so its index only says which rows to load.
    const index = isLoaded ? window.start + loadedAt : await api.listIndexOf(query).catch(() => -1)
    if (signal.aborted) return
    if (index < 0) return releaseSubagents()
    setTarget({ index })
    if (isLoaded) setFound(selected)
  })
  useEffect(() => {
    const outdated = new AbortController()
    void findSelected(outdated.signal)
    return () => outdated.abort()
  }, [selected, isLoaded, window.total, isPending])

  function pick(item: ListItem): void {
    if (item.kind !== 'session') return setFold(item.id, !item.open)
    if (item.id !== selected) openSession(item.id)
  }

  return (
    <aside className={styles.pane} aria-label={t('screens.sessions')}>
      <button className={styles.search} onClick={COMMANDS.search}>
        <Search />
        <span className="clip">{t('commands.search')}</span>
        <kbd>{MOD} K</kbd>
      </button>
      <div className={styles.tools}>
        <button aria-current={selected === undefined ? 'page' : undefined} onClick={COMMANDS['all-sessions']}>
          <Table2 />
          {t('commands.all-sessions')}
        </button>
        {selected !== undefined && !isFiltering && (
          <IconButton
            icon={ListFilter}
            label={t('list.filter')}
            aria-expanded={showsFilters}
            onPress={() => setShowsFilters(!showsFilters)}
          />
        )}
        <IconButton icon={Plus} label={t('commands.new-session')} onPress={COMMANDS['new-session']} />
        <IconButton icon={FolderOpen} label={t('commands.open')} onPress={COMMANDS.open} />
      </div>
      {selected !== undefined && (showsFilters || isFiltering) && (
        <div className={styles.filters}>
          <SessionFilters />
        </div>
      )}
      {window.total > 0 && (
        <VirtualList
          name="list"
          label={t('list.label')}
          role="tree"
          window={window}
          rowHeight={48}
          target={target}
          render={(item) => <ListRow item={item} />}
          rowProps={(item) => ({
            'aria-level': item.kind === 'project' ? 1 : item.depth + 2,
            ...(item.kind === 'session' ? { 'aria-selected': item.id === selected } : { 'aria-expanded': item.open }),
          })}
          idOf={({ id }) => id}
          selectedId={selected}
          onPick={pick}
          onMenu={(item, at) => item.kind === 'session' && setMenu({ entry: item.entry, at })}
        />
      )}
      {window.total === 0 && isFiltering && selected !== undefined && <NoSessionMatches />}
      {menu && <SessionMenu {...menu} onClose={() => setMenu(undefined)} />}
      <FolderOffers />
    </aside>
  )
}
