/** How a tab's room is shared. A tree is a pane's id, or `{ direction, first, second }`. */

const SIDEBAR_COLUMNS = 26
const TAB_BAR_ROWS = 1
const NO_CLIENT = { width: 120, height: 40 }
const LEAST = { columns: 4, rows: 2 }

const isPane = (tree) => typeof tree === 'string'

export function areaOf({ width, height } = NO_CLIENT) {
  return { x: SIDEBAR_COLUMNS, y: TAB_BAR_ROWS, width: width - SIDEBAR_COLUMNS, height: height - TAB_BAR_ROWS }
}

/** The tree with another in a pane's place, or without the pane. */
export function replaced(tree, paneId, other) {
  if (isPane(tree)) return tree === paneId ? other : tree
  const [first, second] = [tree.first, tree.second].map((half) => replaced(half, paneId, other))
  return first && second ? { ...tree, first, second } : (first ?? second)
}

/** The rectangles of the panes and of the splits. The first half gets the odd cell. */
export function arrange(tree, rect, id = 'split') {
  if (isPane(tree)) return { panes: [{ pane_id: tree, rect }], splits: [] }
  const { direction } = tree
  const [start, length] = direction === 'right' ? ['x', 'width'] : ['y', 'height']
  const half = Math.ceil(rect[length] / 2)
  const first = arrange(tree.first, { ...rect, [length]: half }, `${id}_0`)
  const second = arrange(
    tree.second,
    { ...rect, [start]: rect[start] + half, [length]: rect[length] - half },
    `${id}_1`,
  )
  return {
    panes: [...first.panes, ...second.panes],
    splits: [{ id, direction, ratio: 0.5, rect }, ...first.splits, ...second.splits],
  }
}

/** What a rectangle leaves for its terminal: a scroll bar takes a column, and beside other panes there is a frame. */
export function inside({ width, height }, isFramed) {
  const frame = isFramed ? 2 : 0
  return [Math.max(width - 1 - frame, LEAST.columns), Math.max(height - frame, LEAST.rows)]
}
