import { app, BrowserWindow } from 'electron'
import type { Showing } from '#shared/calls/host.ts'
import type { AppEvent } from '#shared/events.ts'
import type { Catalogue } from '#shared/locales/catalogue.ts'
import type { Settings } from '#shared/settings.ts'
import type { Engine } from '../engine/engine.ts'
import { fields, items } from '../engine/json.ts'
import type { Supervisor } from '../engine/threads/supervisor.ts'
import { Notifier } from './notifier.ts'
import { notify } from './notify.ts'
import { recall, remember } from './remembered.ts'
import { hideTray, showTray } from './tray.ts'

export interface Preferences {
  settings: Settings
  words: Catalogue
}

/** What the app does beside its window, and without one: the count, notifications, and staying in the tray. */
export class Background {
  /** What the window last said that it shows. */
  showing: Showing | undefined
  readonly #engine: Supervisor<Engine>
  readonly #preferences: () => Preferences
  readonly #show: (event?: AppEvent) => void
  readonly #notifier: Notifier
  #count = 0
  #isInTray = false
  #takeDownNote: (() => void) | undefined

  constructor(engine: Supervisor<Engine>, preferences: () => Preferences, show: (event?: AppEvent) => void) {
    this.#engine = engine
    this.#preferences = preferences
    this.#show = show
    this.#notifier = new Notifier(
      {
        settings: () => preferences().settings,
        words: () => preferences().words,
        showing: () => (BrowserWindow.getAllWindows()[0]?.isFocused() ? this.showing : undefined),
        notify,
        open: (destination) => show({ kind: 'go-to', destination }),
        remember: (ids) => remember('notified', ids),
      },
      items(recall('notified')).map(String),
    )
  }

  async inboxChanged(): Promise<void> {
    // The window asks too, and shows why there is no answer.
    const inbox = await this.#engine.call('inbox').catch(() => undefined)
    if (!inbox) return
    this.#notifier.update(inbox)
    if (inbox.items.length === this.#count) return
    this.#count = inbox.items.length
    app.setBadgeCount(this.#count)
    if (this.#isInTray) this.#drawTray()
  }

  windowOpened(): void {
    this.showing = undefined
    this.#isInTray = false
    this.#takeDownNote?.()
    this.#takeDownNote = undefined
    hideTray()
  }

  /** Once in the tray, it stays there after the work has ended, so that the news can still be opened. */
  async windowClosed(): Promise<void> {
    // On macOS an app outlives its windows anyway, and the Dock has the count.
    if (process.platform === 'darwin') return
    // An import that goes down with its thread is reported at the next start.
    await this.#engine.call('importsDone').catch(() => {})
    const isAtWork = await this.#engine.call('isAtWork').catch(() => true)
    if (BrowserWindow.getAllWindows().length > 0) return
    if (!isAtWork) return app.quit()
    this.#isInTray = true
    this.#drawTray()
    if (fields(recall('tray')).isExplained) return
    const { staysTitle, staysBody } = this.#preferences().words.tray
    const onShown = (): void => remember('tray', { isExplained: true })
    this.#takeDownNote = notify(staysTitle, staysBody, () => this.#show(), onShown)
  }

  #drawTray(): void {
    showTray(this.#count, this.#preferences().words.tray, {
      open: () => this.#show(),
      openInbox: () => this.#show({ kind: 'go-to', destination: {} }),
    })
  }
}
