import axe from 'axe-core'

/** Colours are all that a theme changes, so the second one is checked for contrast alone. */
const THEMES = { dark: {}, light: { runOnly: ['color-contrast'] } }

export async function seriousFaults(page) {
  if (!(await page.evaluate(() => 'axe' in globalThis))) await page.evaluate(axe.source)
  const found = []
  for (const [colorScheme, rules] of Object.entries(THEMES)) {
    await page.emulateMedia({ colorScheme })
    await page.locator(`html[data-theme=${colorScheme}]`).waitFor()
    const { violations } = await page.evaluate(async (options) => {
      const ending = document.getAnimations().filter(({ effect }) => effect.getTiming().iterations !== Infinity)
      await Promise.allSettled(ending.map(({ finished }) => finished))
      // React Aria keeps what it has announced for some seconds, even once the button that it names is gone.
      return globalThis.axe.run(
        { exclude: ['[data-live-announcer]'] },
        { ...options, resultTypes: ['violations'], preload: false },
      )
    }, rules)
    for (const { id, impact, nodes } of violations)
      if (impact === 'serious' || impact === 'critical')
        found.push(`${colorScheme}, ${id}: ${nodes[0].html.slice(0, 200)} ${nodes[0].failureSummary}`)
  }
  return found
}
