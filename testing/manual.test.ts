import { existsSync, globSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { ERROR_CODES } from '#shared/error-codes.ts'
import { FINDINGS } from '#shared/findings.ts'
import * as en from '#shared/locales/en.ts'
import { SECTIONS } from '#shared/settings.ts'

const INTRODUCTION = `# Settings

Change them in the window or in \`settings.json\` in [the data folder](data.md). Either way they apply at once, in the
window and in the plugin. A field is saved when you leave it, and Esc puts its value back.

A restriction that cannot be read stays in force. The window, the commands and the plugin all name the line at fault.

| In the file | Until it is corrected |
| --- | --- |
| A trailing comma or a comment | Every setting applies |
| A setting with a wrong value, two values, or a misspelled or nested key | It has its default. But \`enabled\`, \`agentsEnabled\` and \`allowResume\` are off, \`allowCwd\` turns \`agentsEnabled\` off, and a limit on agents or on the tools' messages is at its least. A spending limit stays what it was. |
| Anything else that is not a JSON object in UTF-8 | Those three switches and every consent are off. Changing a setting in the window keeps the file as \`settings.unreadable-<time>.json\`, and starts a new one from what is in force. |`

function valuesOf({ control, choices, min, max }) {
  const plain = {
    switch: 'true or false',
    folders: 'a list',
    lines: 'a list',
    money: 'an amount',
    number: `${min} to ${max}`,
  }
  return choices?.join(', ') ?? plain[control] ?? 'text'
}

test('the page of settings is what the schema and the panel say (npx vitest run manual -u rewrites it)', async () => {
  const sections = Object.entries(SECTIONS).map(([section, settings]) => {
    const rows = Object.entries(settings).map(([name, spec]) => {
      const { label, hint } = en.settings[name]
      const cells = [`\`${name}\``, `**${label}.** ${hint}`, valuesOf(spec), `\`${JSON.stringify(spec.default)}\``]
      return `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`
    })
    return [
      `## ${en.settings.pages[section]}\n`,
      '| Key | Meaning | Values | Default |',
      '| --- | --- | --- | --- |',
      ...rows,
    ].join('\n')
  })
  await expect(`${[INTRODUCTION, ...sections].join('\n\n')}\n`).toMatchFileSnapshot('../docs/settings.md')
})

const read = (path) => readFileSync(path, 'utf8')
const READMES = ['README.md', 'README.zh.md']
const PAGES = [...READMES, 'CHANGELOG.md', ...globSync('docs/*.md')]

test.each(READMES)('%s leads to every page of the manual', (readme) => {
  const unlisted = globSync('*.md', { cwd: 'docs' }).filter((page) => !read(readme).includes(`(docs/${page})`))
  expect(unlisted).toEqual([])
})

test('the manual explains every code of an error or a finding', () => {
  const manual = PAGES.map(read).join('\n')
  const codes = new Set([...Object.values(ERROR_CODES), ...Object.values(FINDINGS).map(({ code }) => code)])
  expect([...codes].filter((code) => !manual.includes(`\`${code}\``))).toEqual([])
})

test.each(PAGES)('the links of %s lead to a file and a heading', (page) => {
  const anchorsOf = (path) =>
    [...read(path).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    )
  const broken = [...read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(([, file, anchor]) => {
    const path = file ? join(dirname(page), file) : page
    return !existsSync(path) || (anchor !== '' && !anchorsOf(path).includes(anchor))
  })
  expect(broken.map(([link]) => link)).toEqual([])
})
