import { basename } from 'node:path'
import { checkLog } from '../electron/engine/health/check.ts'
import { Log } from '../electron/engine/log/log.ts'
import { buildReport } from '../electron/engine/report/report.ts'
import { htmlOf } from '../electron/engine/share/html.ts'
import { markdownOf } from '../electron/engine/share/markdown.ts'
import { sessionDocument } from '../electron/engine/share/session.ts'
import { contextAt } from '../electron/engine/views/context-size.ts'
import { detailOf } from '../electron/engine/views/detail.ts'
import { editsOf } from '../electron/engine/views/edits.ts'
import { factsOf } from '../electron/engine/views/facts.ts'
import { groupFailures } from '../electron/engine/views/failures.ts'
import { summaryOf } from '../electron/engine/views/summary.ts'
import { OpenLog } from '../electron/engine/viewer/open-log.ts'
import { alone } from './sharing.ts'

const ROWS = 64
const PAGE = { what: 'session', format: 'html', calls: true, background: true }

/**
 * Reads a log and asks of it what the window and the report would. Returns the problem if it is refused, and otherwise
 * what `inspect` says. Any other error is thrown.
 */
export async function withEveryView(path, inspect = () => ({})) {
  let open
  try {
    open = new OpenLog(await Log.open({ path }), { path })
    const { log, ledger, children } = open
    await log.read({ settled: true })
    const { session } = log
    const view = { filter: 'all', inherited: true }
    const rows = [0, Math.max(ROWS, session.rows.length - ROWS)].flatMap(
      (start) => ledger.page(view, start, ROWS, children).items,
    )
    // Everything crosses to the window as JSON.
    JSON.stringify([
      rows.map(({ id }) => detailOf(log, id, children)),
      open.conversation.page({ inherited: true, unfolded: [0, session.rows.length] }, 0, ROWS, children),
      open.agenda.read(children),
      open.layout(true).cut({ widthPx: 1000, selected: 0 }),
      [
        summaryOf(session),
        factsOf(session),
        groupFailures(session, true, false),
        await open.find('total', 'all', new AbortController().signal),
      ],
      buildReport(log, { path: basename(path) }, 100, { whole: true, changed: false }),
      checkLog(log),
      await editsOf(log),
      await contextAt(log, undefined, ROWS),
      await sessionDocument(await alone(log), PAGE, { redact: true, language: 'en' }).then((document) =>
        Promise.all([markdownOf(document), htmlOf(document)]),
      ),
    ])
    return inspect(log)
  } catch (error) {
    if (!error.problem) throw error
    return { problem: error.problem }
  } finally {
    open?.close()
  }
}
