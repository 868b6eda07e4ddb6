// Where the toolchain keeps what it installs, for itself and for the tests.
import { homedir } from 'node:os'
import { join } from 'node:path'

export const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'dsh-companion', 'toolchain')

const DSH_VERSION = '0.2.1rc2'
/** Not in the checkout, which may be under /tmp: DSH's sandbox hides that folder, and `run_code` needs the program. */
const folder = join(CACHE, `dsh-${DSH_VERSION}`)
const system = { darwin: 'macos', win32: 'win' }[String(process.platform)] ?? process.platform

/** DSH as its makers publish it: one program with Node inside, in a Python wheel. */
export const DSH_WHEEL = {
  requirement: `deepseek-harness-runtime-bin==${DSH_VERSION}`,
  folder,
  program: join(folder, `deepseek_harness_runtime/runtime/deepseek-harness-sdk-runtime-${system}-${process.arch}`),
}

/** conda-forge's OpenSSH. A system's package of the server would also start it as a service. */
export const OPENSSH = join(CACHE, 'openssh')
