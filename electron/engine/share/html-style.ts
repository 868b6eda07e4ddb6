/** The exported page's looks: the window's colours, in the reader's own fonts. Its two switches need no script. */
export const STYLE = `
:root {
  color-scheme: light;
  --canvas: light-dark(#fff, #16171b);
  --side: light-dark(#f7f8fa, #101114);
  --raised: light-dark(#eff0f4, #202228);
  --line: light-dark(#14162a1a, #ffffff17);
  --text: light-dark(#1a1c23, #e7e8ec);
  --dim: light-dark(#5a5f6e, #9da1ae);
  --accent: light-dark(#4350cf, #8f9dff);
  --selected: light-dark(#e9ebfc, #232639);
  --model: light-dark(#8462e8, #a78bfa);
  --tool: light-dark(#1894a6, #4fb7c5);
  --subagent: light-dark(#56779f, #7f9fc9);
  --neutral: light-dark(#c9ccd6, #474a55);
  --failed: light-dark(#bd2424, #f87a7a);
  --warn: light-dark(#8a5400, #f5b74f);
  --amber: light-dark(#e09a1c, #f5b74f);
  --ok: light-dark(#16703f, #58c28b);
  --match: light-dark(#ffe27a, #6d5608);
  --sans: Inter, system-ui, 'Segoe UI', 'PingFang SC', 'Microsoft YaHei UI', 'Noto Sans CJK SC', sans-serif;
  --mono: 'JetBrains Mono', ui-monospace, Menlo, Consolas, monospace;
  --width: 880px;
}
@media screen {
  :root:has(#theme:checked) { color-scheme: dark }
}
@media screen and (prefers-color-scheme: dark) {
  :root { color-scheme: dark }
  :root:has(#theme:checked) { color-scheme: light }
}
* { box-sizing: border-box; min-width: 0 }
body { margin: 0; background: var(--canvas); color: var(--text); font: 15px/1.6 var(--sans); overflow-wrap: anywhere }
main { max-width: var(--width); margin: auto; padding: 44px 24px 72px }
h1, h2, h3, h4, p, dl, dd, pre { margin: 0; font: inherit }
a { color: var(--accent); text-decoration: none }
a:hover { text-decoration: underline }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px }
code { font: 0.9em/1.55 var(--mono); font-variant-ligatures: none }
mark { border-radius: 3px; background: var(--match); color: var(--text) }
img { display: block; max-width: 100%; max-height: 480px; margin: 8px 0; border-radius: 8px }
pre {
  margin: 8px 0; padding: 10px 14px; border: 1px solid var(--line); border-radius: 8px; background: var(--side);
  color: var(--text); font-size: 14px; line-height: 1.4; white-space: pre-wrap; tab-size: 4;
}
pre.output { background: none }
.diff { padding: 8px 0 }
.diff code > span { display: block; padding: 0 14px 0 calc(14px + 2ch); text-indent: -2ch }
.added { background: color-mix(in srgb, var(--ok) 14%, transparent) }
.removed { background: color-mix(in srgb, var(--failed) 14%, transparent) }
.ok { color: var(--ok) }
.failed { color: var(--failed) }
.unsure { color: var(--warn) }
.quiet, .gap, .dot, .aside, .gist, .omission, .note { color: var(--dim) }
.dot { font-style: normal; font-weight: 400; opacity: 0.6 }
.line, .omission { font-size: 13px }
[id] { scroll-margin-top: 60px }

nav {
  position: sticky; top: 0; z-index: 1; display: flex; align-items: center; gap: 18px; height: 46px; padding: 0 24px;
  border-bottom: 1px solid var(--line); background: var(--canvas); font-size: 13px; white-space: nowrap;
}
nav div { display: flex; gap: 18px; overflow-x: auto; scrollbar-width: none }
nav div a { flex: none; color: var(--dim) }
nav a:hover { color: var(--text); text-decoration: none }
.home { flex: 1; overflow: hidden; color: var(--text); font-weight: 600; text-overflow: ellipsis }
nav label { flex: none; padding: 2px 10px; border: 1px solid var(--line); border-radius: 6px; cursor: pointer; user-select: none }
nav label + label { margin-left: -10px }
nav input { position: absolute; opacity: 0 }
nav label:has(:focus-visible) { outline: 2px solid var(--accent) }
nav label:hover, nav label:has(#unfold:checked) { background: var(--selected) }
:root:has(#unfold:checked) details::details-content { content-visibility: visible }
@supports not selector(::details-content) {
  nav label:has(#unfold) { display: none }
}

h1 { font-size: 30px; font-weight: 650; line-height: 1.25; letter-spacing: -0.02em }
h1 + .line { margin-top: 8px; color: var(--dim) }
.figures {
  display: flex; gap: 1px; overflow: hidden; margin-top: 28px;
  border: 1px solid var(--line); border-radius: 12px; background: var(--line);
}
.figures div { flex: 1 1 auto; min-width: min-content; padding: 14px 16px; overflow-wrap: normal; background: var(--side) }
dt { color: var(--dim); font-size: 12px }
.value { margin-bottom: 4px; font-size: 22px; font-weight: 600; line-height: 1.4; letter-spacing: -0.01em; white-space: nowrap }
.note { font-size: 12.5px; line-height: 1.5 }
.section { margin-top: 40px }
.section > header { margin-bottom: 12px }
h2 { font-size: 17px; font-weight: 600; letter-spacing: -0.01em }
.section > .omission { margin-top: 8px }
main > .section + .omission { margin-top: 56px; padding-top: 16px; border-top: 1px solid var(--line) }

header, summary { display: flex; align-items: baseline; gap: 10px }
header { flex-wrap: wrap; row-gap: 0 }
.aside { flex: none; margin-left: auto; font-size: 12px; font-variant-numeric: tabular-nums }
section, .body { position: relative }
.link { position: absolute; top: 0; left: -20px; width: 20px; color: var(--dim); font-size: 13px; line-height: 24px; opacity: 0 }
header:hover > .link, :is(.prompt, .answer):hover > header > .link, .body:hover > .link, .link:focus-visible { opacity: 1 }
:is(.prompt, .answer, .event):target, .turn:target > header, summary:has(+ :target) {
  border-radius: 6px; background: var(--selected); box-shadow: 0 0 0 4px var(--selected);
}

.chart {
  display: grid; grid-template-columns: auto 1fr; align-items: center; gap: 3px 14px; padding: 14px 16px 8px;
  border: 1px solid var(--line); border-radius: 12px; color: var(--dim); font-size: 11px;
}
.chart svg { width: 100%; overflow: visible }
.chart rect { rx: 1.5px }
.lane-turns { fill: var(--neutral) }
.lane-turns a rect { stroke: var(--canvas) }
.lane-model { fill: var(--model) }
.lane-tools { fill: var(--tool) }
.lane-subagents { fill: var(--subagent) }
.lane-context { fill: var(--neutral) }
.lane-context rect { rx: 0; shape-rendering: crispEdges }
.lane-flags, .chart .unsure { fill: var(--amber) }
.lane-ticks { fill: var(--dim) }
.chart .failed { fill: var(--failed) }
.chart .quiet { fill: var(--neutral) }
.chart .idle { fill: var(--raised) }
.chart a:hover > * { fill: var(--accent) }

.concern {
  margin: 8px 0; padding: 8px 14px; border-left: 3px solid var(--amber); border-radius: 0 8px 8px 0;
  background: color-mix(in srgb, var(--amber) 9%, transparent); font-size: 14px;
}
.concern .head { font-weight: 600 }
.concern.is-quiet { border-color: var(--neutral); background: var(--side) }
.concern .line { margin-top: 2px }
.concern a code { color: var(--text) }
.list, .todos { margin: 0; padding: 0; list-style: none }
.todos { margin: 8px 0 }
.list li { padding: 9px 0; border-top: 1px solid var(--line); font-size: 13px }
.list .head > :first-child { font-weight: 600 }
.list .head a { white-space: nowrap }
.list .line + .line { color: var(--dim) }

.turn { margin: 32px 0 }
.section > header + .turn, .body > .turn { margin-top: 12px }
.turn > header { margin-bottom: 12px; padding-bottom: 4px; border-bottom: 1px solid var(--line); font-size: 13px }
h3 > :first-child { font-weight: 600 }
.turn > .line:has(> .ok)::before { content: '✓ '; color: var(--ok) }
.prompt, .answer, .event { margin: 12px 0 }
.prompt { padding: 10px 16px; border-radius: 12px; background: var(--raised) }
.prompt pre { margin: 0; padding: 0; border: 0; font-size: inherit }
.prompt code { font: 15px/1.6 var(--sans) }
:is(.prompt, .answer) .head { color: var(--dim); font-size: 12px }
:is(.prompt, .answer) .head:not(:has(.dot)) { position: absolute; clip-path: inset(50%) }
.event { padding-left: 14px; border-left: 3px solid var(--neutral); font-size: 14px }
.event > header { color: var(--dim); font-size: 13px }
.event:has(> header .failed) { border-color: var(--failed) }
.event.is-unsure { border-color: var(--amber) }

summary { margin: 0 -8px; padding: 3px 8px; border-radius: 6px; font-size: 13px; list-style: none; cursor: pointer }
summary::-webkit-details-marker { display: none }
summary:hover { background: var(--raised) }
summary::before {
  content: ''; flex: none; width: 6px; height: 6px; border: solid var(--dim); border-width: 0 1.5px 1.5px 0;
  translate: 0 -1px; rotate: -45deg;
}
[open] > summary::before, :root:has(#unfold:checked) summary::before { translate: 0 -3px; rotate: 45deg }
.gist { flex: 1; overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
.steps { margin: 10px 0 }
.steps > summary { color: var(--dim) }
.steps > .body, .subagent > .body { margin-left: 3px; padding-left: 18px; border-left: 1px solid var(--line) }
.steps .answer { margin: 0 0 0 16px; font-size: 14px }
.steps .answer .prose > * { margin: 4px 0 }
.step .prose { padding-left: 14px; border-left: 3px solid var(--line) }
.step > summary .head > :first-child { font-weight: 600 }
:is(.step, .file) > .body { display: flow-root; margin: 0 0 6px 16px; font-size: 14px }
.body[id] { scroll-margin-top: 120px }
.answer { display: flow-root; margin: 2px 0 }
.answer > header > .link { top: 10px }
.step > .body > .link { top: 12px }
.file, .subagent { padding: 4px 0; border-top: 1px solid var(--line) }
.file .line { margin-top: 8px }
.subagent > summary .head > :first-child { font-weight: 600 }

.prose > *, .prose li > * + * { margin: 10px 0 }
.prose :is(p, li) { white-space: pre-line }
.prose :is(ul, ol) { padding-left: 24px }
.prose h4 { margin-top: 18px; font-weight: 650 }
.prose :not(pre) > code { padding: 1px 5px; border-radius: 4px; background: var(--raised) }
.prose blockquote { padding-left: 14px; border-left: 3px solid var(--line); color: var(--dim) }
.prose hr { border: 0; border-top: 1px solid var(--line) }
.prose table { display: block; overflow-x: auto; border-collapse: collapse; font-size: 14px; overflow-wrap: normal }
.prose :is(th, td) { padding: 5px 12px; border: 1px solid var(--line); text-align: left }
.prose th { background: var(--side) }
.prose .center { text-align: center }
.prose .right { text-align: right }

@media (max-width: 860px) {
  .home { display: none }
  nav div { flex: 1; gap: 13px }
  .value { font-size: 19px }
  main { padding-top: 24px }
  h1 { font-size: 24px }
}
@media (max-width: 700px) {
  .figures { flex-wrap: wrap }
  .figures div { flex-basis: 40% }
  .lane-ticks text:nth-child(even) { display: none }
}
@media print {
  nav, .link { display: none }
  .concern, .prompt, .list li, .figures, .chart { break-inside: avoid; print-color-adjust: exact }
}
`
