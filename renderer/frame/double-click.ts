const CONTROL = 'button, a, label, [role=row], [role=treeitem], [role=option]'
const REST_OF_A_CLICK = ['pointerup', 'mouseup', 'click', 'dblclick']

function swallow(event: Event): void {
  event.preventDefault()
  event.stopImmediatePropagation()
}

/**
 * A click can remove its button or open another screen. The second half of a double click then lands on something that
 * the user has not seen, such as another job's Stop, and is dropped.
 */
export function keepDoubleClicksInPlace(): void {
  let pressed: Element | undefined
  let pointerId = 0
  let dropping = new AbortController()

  function onPointerDown(event: PointerEvent): void {
    dropping.abort()
    pointerId = event.pointerId
  }

  /** Unlike the pointer's event before it, this one tells how many clicks the system has counted. */
  function onMouseDown(event: MouseEvent): void {
    const target = event.target as Element
    if (event.detail !== 2 || pressed?.contains(target)) {
      pressed = target.closest(CONTROL) ?? target
      return
    }
    swallow(event)
    target.dispatchEvent(new PointerEvent('pointercancel', { bubbles: true, pointerId }))
    dropping = new AbortController()
    for (const type of REST_OF_A_CLICK) addEventListener(type, swallow, { capture: true, signal: dropping.signal })
  }

  addEventListener('pointerdown', onPointerDown, true)
  addEventListener('mousedown', onMouseDown, true)
  addEventListener('mouseup', () => setTimeout(() => dropping.abort()), true)
}
