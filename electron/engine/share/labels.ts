import type { Catalogue } from '#shared/locales/catalogue.ts'

/** The window's own words, in groups. */
export function labelsOf(catalogue: Catalogue) {
  const { share, ledger, inspector, outcomes, endings, findings, untitled } = catalogue
  const { counts, conversation, concerns, session, timeline, files, usage } = catalogue
  const { turn, passedLater, unfinished, replaced, unverified, topics, from } = ledger
  const titles = Object.fromEntries(Object.entries(findings).map(([kind, { title }]) => [kind, title]))
  const general = {
    ...share.words,
    ...counts,
    ...conversation.deeds,
    ...plural('steps', conversation, 'steps'),
    ...plural('retries', session, 'retries'),
    ...plural('doubts', concerns, 'count'),
    ...plural('changes', files, 'edits'),
    turn,
    passedLater,
    unfinished,
    replaced,
    unverified,
    untitled,
    active: session.active,
    attached: inspector.image,
    someFailed: conversation.someFailed,
    afterTestEdit: concerns.afterTestEdit,
    settled: concerns.settled,
    subagent: files.subagent,
    notCovered: files.notCovered,
    estimate: usage.estimate,
  }
  return {
    general,
    titles: {
      timeline: session.timeline,
      concerns: concerns.title,
      failures: session.tabs.failures,
      files: files.label,
      conversation: conversation.label,
      subagents: share.subagents,
    },
    outcomes,
    endings,
    topics,
    from,
    kinds: inspector.kinds,
    sections: inspector.sections,
    findings: titles,
    lanes: timeline.lanes,
    roles: concerns.roles,
    borneOut: concerns.borneOut,
    fates: { created: files.created, deleted: files.deleted, moved: files.moved },
  }
}

/** A counted text under another name. */
function plural<Name extends string, Key extends string>(
  name: Name,
  group: Record<`${NoInfer<Key>}_other`, string> & Partial<Record<`${NoInfer<Key>}_one`, string>>,
  key: Key,
): Record<`${Name}_other`, string> {
  const texts = group as Record<string, string>
  const forms = { [`${name}_one`]: texts[`${key}_one`], [`${name}_other`]: texts[`${key}_other`] }
  return forms as Record<`${Name}_other`, string>
}

export type Labels = ReturnType<typeof labelsOf>

type Uncounted<Key> = Key extends `${infer Name}_other` ? Name : Key
export type Label = Uncounted<keyof Labels['general']>
