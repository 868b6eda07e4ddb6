import i18next from 'i18next'
import * as en from '#shared/locales/en.ts'
import * as zh from '#shared/locales/zh.ts'

/** The labels that the engine writes into Markdown, with their slots still open. */
export function markdownWords(): Record<string, string> {
  const { share, outcomes, endings, ledger, inspector, findings, untitled } = i18next.language === 'zh' ? zh : en
  const titles = Object.fromEntries(Object.entries(findings).map(([kind, { title }]) => [kind, title]))
  const groups = {
    outcomes,
    endings,
    topics: ledger.topics,
    from: ledger.from,
    kinds: inspector.kinds,
    findings: titles,
  }
  const grouped = Object.entries(groups).flatMap(([group, words]) =>
    Object.entries<string>(words).map(([name, word]) => [`${group}.${name}`, word] as const),
  )
  const { turn, passedLater, unfinished, unverified } = ledger
  return { ...share.words, turn, passedLater, unfinished, unverified, untitled, ...Object.fromEntries(grouped) }
}
