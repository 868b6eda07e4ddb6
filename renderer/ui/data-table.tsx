import {
  type ExpandedState,
  createColumnHelper,
  createExpandedRowModel,
  createSortedRowModel,
  rowExpandingFeature,
  rowSortingFeature,
  sortFn_alphanumeric,
  sortFn_text,
  tableFeatures,
  useTable,
  type ColumnDef,
  type ColumnHelper,
  type RowData,
  type SortingState,
} from '@tanstack/react-table'
import { ArrowDown, ArrowUp } from 'lucide-react'
import type { ReactNode } from 'react'
import type { ListWindow } from '../engine/use-window.ts'
import { useKept } from '../window/kept.ts'
import styles from './data-table.module.css'
import { VirtualList } from './virtual-list.tsx'

export interface ColumnLook {
  /** In pixels. Without it, the column shares what is left. */
  width?: number
  numeric?: boolean
  /** Left out of a table that is narrower than this. */
  shownFromPx?: 480 | 640 | 780 | 880 | 1120
}

const features = tableFeatures({
  rowSortingFeature,
  rowExpandingFeature,
  sortedRowModel: createSortedRowModel(),
  expandedRowModel: createExpandedRowModel(),
  sortFns: { alphanumeric: sortFn_alphanumeric, text: sortFn_text },
  columnMeta: {} as ColumnLook,
})

// oxlint-disable-next-line typescript/no-explicit-any -- each column has a value type of its own
export type Columns<T extends RowData> = ColumnDef<typeof features, T, any>[]

export function columnsFor<T extends RowData>(): ColumnHelper<typeof features, T> {
  return createColumnHelper<typeof features, T>()
}

interface Props<T extends RowData> {
  /** Its scroll position and its open rows are kept with the place, under this name. */
  name: string
  label: string
  columns: Columns<T>
  /** Either all the rows, which are sorted here, or a window of rows that the engine has sorted. */
  rows: T[] | ListWindow<T>
  idOf: (row: T) => string
  childrenOf?: (row: T) => T[] | undefined
  sorting: SortingState
  onSort: (sorting: SortingState) => void
  rowHeight: number
  isSelected?: (row: T) => boolean
  onPick?: (row: T) => void
  onOpen: (row: T) => void
}

export function DataTable<T extends RowData>(props: Props<T>): ReactNode {
  const { name, label, columns, rows, idOf, childrenOf, sorting, onSort, rowHeight, isSelected, onPick, onOpen } = props
  const isWhole = Array.isArray(rows)
  const [expanded, setExpanded] = useKept<ExpandedState>(`${name} expanded`, {})
  const table = useTable({
    features,
    columns,
    data: isWhole ? rows : rows.items,
    getRowId: idOf,
    getSubRows: childrenOf,
    manualSorting: !isWhole,
    enableSortingRemoval: isWhole,
    enableMultiSort: false,
    autoResetExpanded: false,
    state: { sorting, expanded },
    onExpandedChange: (update) => setExpanded(typeof update === 'function' ? update(expanded) : update),
    onSortingChange: (update) => onSort(typeof update === 'function' ? update(sorting) : update),
  })
  const shown = table.getRowModel().rows
  const cellProps = (look: ColumnLook = {}): object => ({
    className: styles.cell,
    style: { flex: look.width === undefined ? 1 : `0 0 ${look.width}px` },
    'data-numeric': look.numeric,
    'data-shown-from': look.shownFromPx,
  })

  const header = (
    <div role="row" className={styles.header}>
      {table.getHeaderGroups()[0]!.headers.map((cell) => {
        const { column } = cell
        const order = column.getIsSorted()
        const title = <table.FlexRender header={cell} />
        return (
          <div
            key={cell.id}
            role="columnheader"
            aria-sort={order ? `${order}ending` : undefined}
            {...cellProps(column.columnDef.meta)}
          >
            {column.getCanSort() ? (
              <button onClick={column.getToggleSortingHandler()}>
                {title}
                {order && (order === 'asc' ? <ArrowUp /> : <ArrowDown />)}
              </button>
            ) : (
              title
            )}
          </div>
        )
      })}
    </div>
  )

  return (
    <VirtualList
      name={name}
      label={label}
      role={childrenOf ? 'treegrid' : 'grid'}
      header={header}
      window={{ start: 0, total: shown.length, ...(isWhole ? {} : rows), items: shown }}
      rowHeight={rowHeight}
      idOf={({ id }) => id}
      rowProps={(row) => ({
        'aria-selected': isSelected?.(row.original),
        'aria-expanded': row.getCanExpand() ? row.getIsExpanded() : undefined,
        'aria-level': childrenOf && row.depth + 1,
      })}
      onPick={
        onPick &&
        ((row) => {
          if (row.getCanExpand()) row.toggleExpanded()
          onPick(row.original)
        })
      }
      onOpen={(row) => onOpen(row.original)}
      render={(row) => (
        <div
          role="presentation"
          className={styles.row}
          data-depth={row.depth}
          style={{ minHeight: row.depth === 0 ? rowHeight : 28 }}
        >
          {row.getAllCells().map((cell) => (
            <div key={cell.id} role="gridcell" {...cellProps(cell.column.columnDef.meta)}>
              <table.FlexRender cell={cell} />
            </div>
          ))}
        </div>
      )}
    />
  )
}
