import { isMarker } from '../formats/formats.ts'

const SEARCH = /^(?:\S*[/\\])?(?:[ef]?grep|rg|ag|ack|pgrep|findstr|git(?: -C \S+)? grep)(?:\.exe)?(?:\s|$)/
const CHANGE_DIRECTORY = /^cd\s/

/** Whether a command's exit status is that of a search, for which 1 means "nothing found". */
export function isSearch(command: string): boolean {
  const unquoted = command.slice(0, 4096).replace(/\\.|'[^']*'|"(?:\\.|[^"\\])*"/gs, '_')
  const lastStatement = unquoted.trim().replace(/;$/, '').split(/[;\n]/).at(-1)!
  // In `a && b` either side can be the silent one, so each must be a search. A pipeline has its last stage's status.
  const stages = lastStatement
    .split(/&&|\|\|/)
    .map((pipeline) => pipeline.split('|').at(-1)!.trim())
    .map((stage) => stage.replace(/^(?:\w+=\S*\s+)+/, ''))
    .filter((stage) => !CHANGE_DIRECTORY.test(stage))
  return stages.length > 0 && stages.every((stage) => SEARCH.test(stage))
}

export function printedNothing(text: string): boolean {
  return text.length < 200 && text.split(/\r?\n/).every((line) => line.trim() === '' || isMarker(line))
}
