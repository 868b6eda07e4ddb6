import { Sandbox } from '#testing/sandbox.ts'
import { FaultyLink } from './faulty-link.ts'
import { OldDsh, RealDsh } from './real-dsh.ts'

/** Starts a DSH, and points its sandbox's app and commands at it. */
export async function running(dsh, provide) {
  try {
    await dsh.start()
    dsh.sandbox.webUrl = dsh.url
    await provide(dsh)
  } finally {
    await dsh.stop()
  }
}

// oxlint-disable-next-line no-empty-pattern -- a fixture's needs are read from this pattern
export async function withSandbox({}, provide) {
  const sandbox = new Sandbox()
  await provide(sandbox)
  sandbox.remove()
}

/** For tests with and without a window. */
export const DSH_FIXTURES = {
  /** DSH 0.2.1 for this test alone: to kill, to install the plugin into, or to have an empty home. */
  dsh: ({ sandbox }, provide) => running(new RealDsh(sandbox), provide),
  /** DSH 0.1.0. */
  oldDsh: ({ sandbox }, provide) => running(new OldDsh(sandbox), provide),
  /** Makes DSHs on the sandbox's home, which the test starts when it has set that up. */
  async newDsh({ sandbox }, provide) {
    const made = []
    await provide((Kind = RealDsh) => made[made.push(new Kind(sandbox)) - 1])
    for (const dsh of made) await dsh.stop()
  },
  /** Puts a `FaultyLink` before a DSH. */
  async linkTo({ sandbox }, provide) {
    let link
    await provide(async (dsh) => {
      link = new FaultyLink(dsh)
      await link.start()
      sandbox.webUrl = link.url
      return link
    })
    link?.stop()
  },
}
