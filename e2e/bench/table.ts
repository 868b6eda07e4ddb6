/** Prints Markdown tables, a row at a time. */

export const whole = (value) => Math.round(value).toLocaleString('en')
export const ms = (value) => `${whole(value)} ms`
export const mb = (value) => `${whole(value)} MB`

export function table(title) {
  console.log(`\n| ${title} | Measured | Budget | |\n|---|---|---|---|`)
}

/** A figure that has no budget. */
export function note(what, figure) {
  console.log(`| ${what} | ${figure} | | |`)
}

export function judge(what, figure, budget, isMet) {
  console.log(`| ${what} | ${figure} | ${budget} | ${isMet ? 'met' : '**missed**'} |`)
}

/** A figure that may be so many times another. */
export function ratio(what, unit, value, base, budget, baseName) {
  judge(what, `${unit(value)}, ${(value / base).toFixed(2)} ×`, `${budget} × ${baseName}`, value <= budget * base)
}

/** A time that may be so much more than with nothing going on. */
export function aboveIdle(what, value, idle, budgetMs) {
  judge(what, `${ms(value)}; idle, ${ms(idle)}`, `${ms(budgetMs)} above idle`, value - idle <= budgetMs)
}

export function atMost(what, value, budgetMs) {
  judge(what, ms(value), ms(budgetMs), value <= budgetMs)
}
