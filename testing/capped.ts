/** `capped.ts PATH`: shows and indexes one log of the DSH home, and prints what came of it and the memory that it took. */
import { Library } from '../electron/engine/library/library.ts'
import { search } from '../electron/engine/library/search.ts'
import { findingsOf } from '../electron/engine/log/model/findings.ts'
import { placesFrom } from '../electron/engine/places.ts'
import { withEveryView } from './every-view.ts'

const { problem, ...shown } = await withEveryView(process.argv[2], ({ session }) => ({
  calls: session.totals.calls,
  findings: findingsOf(session).map(({ kind }) => kind),
}))
if (!problem) {
  const library = new Library({ places: placesFrom(process.env), folders: [] })
  await library.scan()
  await library.update()
  shown.hits = search(library.index, library.catalog, 'needle', { limit: 1 }).hits.length
}
const refused = problem && (problem.bound ?? problem.reason)
console.log(JSON.stringify({ outcome: { ...shown, refused }, peakMb: process.resourceUsage().maxRSS / 1024 }))
