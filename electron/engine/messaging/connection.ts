import { setTimeout } from 'node:timers/promises'
import { AppError, fail, problem, toProblem, type Problem } from '#shared/errors.ts'
import type { Link } from '#shared/messaging.ts'
import type { chooseAddress } from './address.ts'
import { dial } from './dial.ts'
import { Host, type HostEvents } from './host.ts'
import type { SignInFile } from './sign-in-file.ts'

const RETRY_MS = { first: 250, longest: 4000 }
/** Sessions whose logs are looked for, to tell whether DSH's home is one that we read. */
const HOME_SAMPLE = 20
/** DSH writes a session's log within this time of listing it as prompted. */
const NEW_LOG_MS = 2000
/** Announcements within this time share one check. */
const ANNOUNCEMENTS_MS = 500

export interface ConnectionOptions extends HostEvents {
  where: () => ReturnType<typeof chooseAddress>
  signIns: SignInFile
  hasLog: (sessionIds: string[]) => boolean
}

/** The link to the user's DSH. It only ever attaches: a second DSH on one home would corrupt its logs. */
export class Connection {
  readonly #options: ConnectionOptions
  #host: Host | undefined
  #problem: Problem | undefined
  #attempt: Promise<void> | undefined
  #rest = new AbortController()
  /** The host whose home is known to be one of ours. */
  #atHome: Host | undefined
  #isHomeCheckDue = false

  constructor(options: ConnectionOptions) {
    this.#options = options
  }

  get host(): Host | undefined {
    return this.#host?.isOpen ? this.#host : undefined
  }

  get link(): Link {
    const { address, source } = this.#options.where()
    const { host } = this
    const origin = address?.origin ?? ''
    const cause = host?.isStalled ? problem('dsh-stalled', { name: origin }) : this.#problem
    return {
      state: host && !host.isStalled ? 'connected' : cause ? 'down' : 'connecting',
      origin,
      source,
      protocol: host?.protocol.name,
      problem: cause,
      presences: host?.presences() ?? {},
      others: host?.others,
    }
  }

  /** The connected DSH, after one more try if there is none. */
  async require(): Promise<Host> {
    if (!this.host) await this.connect()
    if (!this.host || this.host.isStalled) throw new AppError(this.link.problem ?? this.#unreachable)
    return this.host
  }

  connect(): Promise<void> {
    return (this.#attempt ??= this.#attach().finally(() => (this.#attempt = undefined)))
  }

  /** Connects, and again whenever the link is lost, for as long as the thread lives. */
  async keepUp(): Promise<never> {
    for (let restMs = RETRY_MS.first; ; restMs = Math.min(RETRY_MS.longest, restMs * 2)) {
      if (!this.host) await this.connect()
      const since = performance.now()
      await this.host?.ended
      if (performance.now() - since > RETRY_MS.longest) restMs = RETRY_MS.first
      await setTimeout(restMs, undefined, this.#rest).catch(() => {})
    }
  }

  /** Drops the link and makes a new one, as after a change of address. */
  async restart(): Promise<void> {
    await this.#attempt
    this.close()
    await this.connect()
    this.#rest.abort()
    this.#rest = new AbortController()
  }

  close(): void {
    const host = this.#host
    this.#host = undefined
    host?.close()
  }

  /** DSH does not say where its home is. If none of its sessions has a log here, it is not one of ours. */
  checkHome(): void {
    const { host } = this
    if (!host) return
    const prompted = host
      .rows()
      .filter(({ blank }) => !blank)
      .slice(0, HOME_SAMPLE)
      .map(({ sessionId }) => sessionId)
    this.#atHome = this.#options.hasLog(prompted) ? host : undefined
    const isOurs = prompted.length === 0 || this.#atHome === host
    this.#report(isOurs ? undefined : problem('dsh-other-home', { name: this.link.origin }))
  }

  /** For when DSH has gained sessions since it was last asked for its list. */
  async checkHomeAfresh(graceMs = 0): Promise<void> {
    await this.host?.refresh().catch(() => {})
    await setTimeout(graceMs, undefined, { ref: false })
    this.checkHome()
  }

  /** A DSH with no sessions proves nothing about its home, so it is checked again as it announces some. */
  #heardOfSession(): void {
    this.#options.onPresence?.()
    if (this.#atHome === this.#host || this.#isHomeCheckDue) return
    this.#isHomeCheckDue = true
    void setTimeout(ANNOUNCEMENTS_MS, undefined, { ref: false }).then(() => {
      this.#isHomeCheckDue = false
      return this.checkHomeAfresh(NEW_LOG_MS)
    })
  }

  get #unreachable(): Problem {
    return problem('dsh-unreachable', { name: this.#options.where().address?.origin })
  }

  async #attach(): Promise<void> {
    const { where, signIns, onLink, onAsks } = this.#options
    try {
      const protocol = await dial(where().address ?? fail('bad-web-url'), signIns)
      const events = { onLink, onAsks, onPresence: () => this.#heardOfSession() }
      const host = (this.#host = await Host.attach(protocol, events))
      void host.ended.then((error) => {
        if (this.#host === host) this.#report(error ? toProblem(error) : this.#unreachable)
        onAsks?.()
      })
      this.checkHome()
      onLink?.()
      onAsks?.()
    } catch (error) {
      this.#report(toProblem(error))
    }
  }

  #report(cause: Problem | undefined): void {
    const isNews = cause?.message !== this.#problem?.message
    this.#problem = cause
    if (isNews) this.#options.onLink?.()
  }
}
