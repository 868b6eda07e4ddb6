#!/usr/bin/env node
import { Argument, Command, CommanderError, Option } from 'commander'
import { fail, problem, toProblem } from '#shared/errors.ts'
import { SEND_MODES } from '#shared/messaging.ts'
import { ROLES } from '#shared/search.ts'
import { GROUPINGS, type UsageQuery } from '#shared/usage.ts'
import type { PluginAction } from '#shared/plugin.ts'
import manifest from '../../package.json' with { type: 'json' }
import { optimiseSparingly } from '../compiler.ts'
import { addAgentCommands } from './agents-commands.ts'
import type { ExportOptions } from './export.ts'
import { printProblem, type OutputOptions } from './output.ts'
import { withScope } from './scope.ts'

const stop = new AbortController()
const { signal } = stop
process.once('SIGINT', () => stop.abort())
// A reader such as `head` may close the pipe early.
process.stdout.on('error', exitSoon)

/** Each command loads only its own code: the report needs neither the index nor Electron. */
const session = () => import('./session.ts')
const library = () => import('./library.ts')
const health = () => import('./health.ts')
const harness = () => import('./send.ts')
const logNamed = async (name: string, options: object): Promise<string> =>
  (await import('./session-names.ts')).logNamed(name, options, signal)

const program = new Command('dsh-companion')
  .description('Read DeepSeek Harness session logs, in a window or here.')
  .version(manifest.version)
  .exitOverride()
  .configureOutput({ outputError: () => {} })
  .enablePositionalOptions()

program
  .argument('[files...]', 'logs, exports or folders to open in the window')
  .action(async (files: string[]) => (await import('./window.ts')).openWindow(files, signal))

program
  .command('session')
  .description("report one log's calls and failures, without its conversation")
  .argument('[session]', 'an id, the start of one, a title, a log or an export')
  .option('--source <file>', 'a log or an export, in place of the session')
  .option('--entry <name>', 'which log of a ZIP: its path there, or its session id')
  .option('--limit <n>', 'how many of the last calls to include, 0 to 100 (default: 20)')
  .option('--salvage', 'report what is readable of a damaged log')
  .option('--json', 'print one JSON value')
  .action(async (name: string | undefined, options: { source?: string }) => {
    if ((name === undefined) === (options.source === undefined))
      fail('usage', { detail: 'session needs either a SESSION or --source <file>' })
    return (await session()).reportSession(
      { ...options, source: options.source ?? (await logNamed(name!, options)) },
      signal,
    )
  })

withScope(program.command('status'))
  .description('list what waits for you, goes wrong, has ended badly or is unread')
  .option('--json', 'print one JSON value')
  .action(async (options: object) => (await import('./status.ts')).printStatus(options, signal))

withScope(program.command('list'))
  .description('list every session')
  .option('--json', 'print one JSON value')
  .action(async (options: object) => (await library()).listSessions(options, signal))

withScope(program.command('search'))
  .description('search titles, prompts, answers, commands and tool output')
  .argument(
    '<text...>',
    'words or parts of words, and phrases in double quotes; put -- before one that starts with a hyphen',
  )
  .option('--tool <name>', 'only the calls of this tool')
  .addOption(new Option('--role <role>', 'only texts of this kind').choices(ROLES))
  .option('--failed', 'only calls and requests that failed')
  .option('--limit <n>', 'the most hits to print (default: 50)')
  .option('--json', 'print one JSON value')
  .action(async (words: string[], options: object) =>
    (await library()).searchSessions(words.join(' '), options, signal),
  )

withScope(program.command('failures'))
  .description('group the failures of all sessions by cause')
  .option('--imports', 'include imported logs')
  .addOption(new Option('--csv', 'print CSV').conflicts('json'))
  .option('--json', 'print one JSON value')
  .action(async (options: object) => (await library()).listFailures(options, signal))

withScope(program.command('concerns'))
  .description('list what went wrong without an error: loops, hidden failures, unsupported claims and the like')
  .argument('[sessions...]', 'ids, the starts of ids, titles, logs or exports (default: all sessions)')
  .option('--imports', 'include imported logs')
  .option('--all', 'include those that you dismissed')
  .option('--json', 'print one JSON value')
  .action(async (names: string[], options: object) =>
    (await import('./concerns.ts')).listConcerns(names, options, signal),
  )

withScope(program.command('usage'))
  .description('total the tokens of all sessions, and estimate their cost')
  .addOption(new Option('--by <what>', 'what each row is').choices(GROUPINGS).default('day'))
  .option('--json', 'print one JSON value')
  .action(async (options: Pick<UsageQuery, 'by'>) => (await import('./usage.ts')).printUsage(options, signal))

program
  .command('export')
  .description('write a session as one web page or Markdown file, for someone without this app')
  .argument('<session>', 'an id, the start of one, a title, a log or an export')
  .requiredOption('--out <file>', 'a web page if it ends in .html, and Markdown if in .md')
  .option('--entry <name>', 'which log of a ZIP: its path there, or its session id')
  .option('--no-calls', 'leave out the tool calls and the changed files')
  .option('--reasoning', 'include reasoning and injected context')
  .option('--subagents', "include the subagents' own logs (default for a page)")
  .option('--no-subagents', 'leave them out (default for Markdown)')
  .option('--images', 'include images, which cannot be redacted')
  .option('--no-redact', 'leave likely credentials in')
  .option('--force', 'replace the file if it exists')
  .option('--json', 'print one JSON value')
  .action(async (name: string, options: ExportOptions) =>
    (await import('./export.ts')).exportSession(name, options, signal),
  )

program
  .command('check')
  .description('name the logs that DSH would refuse, or that would stop it starting')
  .argument('[files...]', 'the logs, ZIPs or sessions to check (default: all sessions)')
  .option('--json', 'print one JSON value')
  .action(async (names: string[], options: object) => {
    const files = await Array.fromAsync(names, (name) => logNamed(name, options))
    return (await health()).check(files, options, signal)
  })

program
  .command('repair')
  .description('repair a log, in place or in a copy, or every log that can be repaired without loss')
  .argument('[file]', 'the log, or its session’s id or title')
  .addOption(new Option('--dry-run', 'only list the plans, the best first').conflicts('undo'))
  .option('--plan <name>', 'the plan to take (default: the best one, if it is lossless)')
  .addOption(
    new Option('--in-place', 'swap the log, and keep the original in the data folder').conflicts(['out', 'entry']),
  )
  .option('--out <file>', 'write a copy: compressed if it ends in .zstd, and plain if in .jsonl')
  .option('--entry <name>', 'which log of a ZIP: its path there, or its session id')
  .addOption(
    new Option('--undo', 'put the original back, or with --all those of the last --all').conflicts([
      'plan',
      'inPlace',
      'out',
      'entry',
    ]),
  )
  .addOption(new Option('--all', 'take every lossless plan, in place').conflicts(['plan', 'out', 'entry']))
  .option('--for-upgrade', 'repair for DSH 0.1.5 and later, whichever DSH you seem to run')
  .option('--yes', 'confirm that DSH is stopped, where nothing proves that it has not loaded the session')
  .option('--json', 'print one JSON value')
  .action(async (file: string | undefined, options: object) =>
    (await import('./repair.ts')).repair(file, options, signal),
  )

program
  .command('send')
  .description('send a message to a session of the running DSH, and print its receipt')
  .argument('<session>', 'its id, the start of that, its title or its file')
  .argument('<text>', 'the message')
  .addOption(new Option('--mode <mode>', 'get a turn of its own, or join the running one').choices(SEND_MODES))
  .addOption(new Option('--as <kind>', 'what a line such as /plan is meant as').choices(['command', 'text']))
  .option('--wait', 'wait for the answer, and print it')
  .option('--json', 'print one JSON value')
  .action(async (id: string, text: string, options: object) => (await harness()).send(id, text, options, signal))

program
  .command('doctor')
  .description('check the set-up, and say how to fix what is wrong')
  .option('--json', 'print one JSON value')
  .action(async (options: object) => (await import('./doctor.ts')).doctor(options))

program
  .command('plugin')
  .description("give DSH's own agents the tools of this app")
  .addArgument(new Argument('<action>').choices(['install', 'remove', 'status']))
  .option('--yes', "change DSH's patch file without asking")
  .option('--home <folder>', 'the one home of DSH to act on (default: each that is found)')
  .option('--json', 'print one JSON value')
  .action(async (action: PluginAction | 'status', options: object) =>
    (await import('./plugin.ts')).plugin(action, options, signal),
  )

addAgentCommands(program, signal)

/** These read no settings, or show what is wrong with them in their own way. */
const NO_WARNING = [program.name(), 'session', 'doctor', 'plugin']
for (const moment of ['preAction', 'postAction'] as const) {
  program.hook(moment, async (_program, command) => {
    const { json = false } = command.opts<OutputOptions>()
    // With --json, the standard error of a command that fails is one value, so a warning waits until it has not.
    if (json === (moment === 'postAction') && !NO_WARNING.includes(command.name()))
      (await import('./settings.ts')).warnOfSettings({ json })
  })
}

/** These need leave nothing in the data folder. The window marks where unread begins by itself. */
const NO_MARK = [...NO_WARNING, 'check', 'repair']
program.hook('preAction', async (_program, command) => {
  if (NO_MARK.includes(command.name())) return
  const [marks, places] = await Promise.all([import('../engine/read-marks.ts'), import('../engine/places.ts')])
  marks.markWhereUnreadBegins(places.placesFrom(process.env).data)
})

try {
  const min = Number(manifest.engines.node.slice('>='.length))
  if (Number.parseInt(process.versions.node) < min) fail('old-node', { name: process.versions.node, min })
  optimiseSparingly()
  await program.parseAsync()
} catch (error) {
  // Commander also throws after it has printed the help or the version.
  if (!(error instanceof CommanderError && error.exitCode === 0)) {
    const isUsage = error instanceof CommanderError
    const cause = isUsage ? problem('usage', { detail: error.message.replace(/^error: /, '') }) : toProblem(error)
    printProblem(cause, process.argv.includes('--json'))
    process.exitCode = signal.aborted ? 130 : 1
  }
}

// A server that never finishes closing its socket must not keep a finished command alive.
process.stdout.write('', () => process.stderr.write('', exitSoon))

/**
 * Lets the process end by itself if it can. `process.exit` straight after work can hang for ever: it waits for V8's
 * compiler thread, which may be waiting for this one to collect garbage.
 */
function exitSoon(): void {
  setTimeout(() => process.exit(), 100).unref()
}
