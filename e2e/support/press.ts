/** A double click as a hand makes it: the page has changed, as `changed` waits to see, before the second half. */
export async function pressTwice(target, changed) {
  await target.click()
  await changed()
  await target.page().mouse.down({ clickCount: 2 })
  await target.page().mouse.up({ clickCount: 2 })
}

/**
 * Presses a button that ignores a click just after it has moved (`use-steady.ts`). Such a button looks ready until its
 * next look at itself, so this watches it for longer than that, and clicks from within the page, before it can move again.
 */
export async function pressSteady(button) {
  await button.click({ trial: true })
  await button.evaluate(async (element) => {
    const card = element.closest('article') ?? element
    const look = () =>
      JSON.stringify([element.ariaDisabled, ...[card, element].map((it) => it.getBoundingClientRect())])
    for (let still = 0, before = look(); still < 5 || element.ariaDisabled === 'true';) {
      await new Promise((resolve) => setTimeout(resolve, 50))
      if (!element.isConnected) throw new Error(`"${element.textContent}" went away before it could be pressed`)
      still = look() === before ? still + 1 : 0
      before = look()
    }
    element.click()
  })
}
