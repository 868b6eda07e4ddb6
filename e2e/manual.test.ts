import { expect, test } from 'vitest'
import { SECTIONS } from '#shared/settings.ts'
import { en } from '../renderer/locales/en.ts'

const INTRODUCTION = `# Settings

Change them in the window, where they apply at once, or in \`settings.json\` in [the data folder](data.md). The plugin
follows the file as it changes, and the window reads it when it starts. If the file cannot be read, the app keeps it as
\`settings.unreadable-<time>.json\`, says so, and goes on with whatever was usable.`

function valuesOf({ control, choices, min, max }) {
  const plain = { switch: 'true or false', folders: 'a list', lines: 'a list', number: `${min} to ${max}` }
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
