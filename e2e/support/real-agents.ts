import { globSync } from 'node:fs'
import { join } from 'node:path'
import { quoted } from '../herdr/shell.ts'
import { ROOT } from '#testing/sandbox.ts'

/** Codex, Claude Code and opencode as they are pinned in `e2e/herdr`, each set up to ask only the scripted model. */

const KEY = 'unused-key-for-a-scripted-model'
const SYSTEM = `${process.platform}-${process.arch}`

/** Their packages link the program in an install script, which is not run. */
function pinned(pattern) {
  const path = join(ROOT, 'e2e/herdr/node_modules', pattern)
  return globSync(path).toSorted().at(-1) ?? path
}

const on = (...names) => Object.fromEntries(names.map((name) => [name, '1']))

export const realAgents = (url) => ({
  codex: {
    program: pinned(`@openai/codex-${SYSTEM}/vendor/*/bin/codex`),
    env: { SCRIPTED_KEY: KEY },
    files: {
      '.codex/config.toml': `model = "gpt-6.2-sol"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features = { api_key_model_discovery = false, apps = false, plugins = false }
model_providers.scripted = { name = "Scripted", base_url = "${url}/v1", wire_api = "responses", env_key = "SCRIPTED_KEY", request_max_retries = 0, stream_max_retries = 0 }
`,
    },
  },
  claude: {
    program: pinned(`@anthropic-ai/claude-code-${SYSTEM}*/claude`),
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_MAX_RETRIES: '0',
      ...on('DISABLE_AUTOUPDATER', 'CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC'),
    },
    files: {
      '.claude.json': JSON.stringify({
        hasCompletedOnboarding: true,
        customApiKeyResponses: { approved: [KEY.slice(-20)] },
      }),
      // Its default mode has each call checked by a model.
      '.claude/settings.json': JSON.stringify({
        permissions: { defaultMode: 'acceptEdits', allow: ['Bash(sh:*)'], ask: ['Bash(rm:*)'] },
      }),
    },
  },
  opencode: {
    // Where there is one, the last is the build that needs no AVX2.
    program: `${pinned(`opencode-${SYSTEM}*`)}/bin/opencode`,
    env: on(
      ...['AUTOUPDATE', 'MODELS_FETCH', 'LSP_DOWNLOAD', 'DEFAULT_PLUGINS'].map((what) => `OPENCODE_DISABLE_${what}`),
    ),
    files: {
      '.config/opencode/opencode.json': JSON.stringify({
        model: 'scripted/demo',
        permission: { bash: { '*': 'allow', 'rm *': 'ask' } },
        provider: {
          scripted: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${url}/v1`, apiKey: KEY },
            models: { demo: {}, other: {} },
          },
        },
      }),
    },
  },
})

/** opencode asks a package registry at every start. The scripted model is their proxy, and refuses all that it is asked for. */
export function launcherOf({ program, env }, url) {
  const proxies = ['http', 'https', 'all'].flatMap((scheme) => [`${scheme}_proxy`, `${scheme.toUpperCase()}_PROXY`])
  const all = {
    ...env,
    ...Object.fromEntries(proxies.map((name) => [name, url])),
    no_proxy: '127.0.0.1,localhost',
    NO_PROXY: '127.0.0.1,localhost',
    npm_config_registry: url,
    LANG: 'C.UTF-8',
  }
  const kept = ['HOME', 'PATH', 'TERM', 'HERDR_ENV', 'HERDR_PANE_ID', 'HERDR_SOCKET_PATH'].map(
    (name) => `${name}="$${name}"`,
  )
  const given = Object.entries(all).map((pair) => quoted(pair.join('=')))
  // Codex makes no sandbox for a home that is inside the folder for temporary files.
  return `#!/bin/sh\nmkdir -p ~/tmp\nexec env -i ${[...kept, ...given].join(' ')} TMPDIR="$HOME/tmp" ${quoted(program)} "$@"\n`
}
