import { once } from 'node:events'

/** The test's display has no notification service and no tray, so what the app gives them is recorded. */
export async function watchDesktop(app) {
  await app.electron.evaluate(({ Notification, Tray }) => {
    globalThis.desktop = { notifications: [] }
    Notification.isSupported = () => true
    Notification.prototype.show = function show() {
      globalThis.desktop.notifications.push(this)
      if (globalThis.desktop.refusal) this.emit('failed', {}, globalThis.desktop.refusal)
      else this.emit('show')
    }
    const { setContextMenu } = Tray.prototype
    Tray.prototype.setContextMenu = function record(menu) {
      Object.assign(globalThis.desktop, { tray: this, menu })
      setContextMenu.call(this, menu)
    }
  })
  const run = (work, argument) => app.electron.evaluate(work, argument)
  const reopening = async (action) => ([app.page] = await Promise.all([app.electron.waitForEvent('window'), action()]))
  async function focus(isInFront) {
    await run(({ BrowserWindow }, value) => void (BrowserWindow.prototype.isFocused = () => value), isInFront)
    await app.page.evaluate((value) => void (document.hasFocus = () => value), isInFront)
  }
  return {
    /** A line for each item that was notified, whether alone or with others. */
    notified: () =>
      run(() =>
        globalThis.desktop.notifications.flatMap(({ title, body }) =>
          /^\d+ new/.test(title) ? body.split('\n') : `${title}: ${body}`,
        ),
      ),
    refuse: (reason) =>
      run((_electron, refusal) => Object.assign(globalThis.desktop, { refusal }) && undefined, reason),
    /** As if another program's window were in front. */
    goBehind: () => focus(false),
    comeForward: () => focus(true),
    /** The labels of the tray's menu, or none while there is no tray. */
    tray: () =>
      run(() => {
        const { tray, menu } = globalThis.desktop
        return tray && !tray.isDestroyed() ? menu.items.flatMap(({ label }) => label || []) : []
      }),
    renderers: () => run((electron) => electron.app.getAppMetrics().filter(({ type }) => type === 'Tab').length),
    closeWindow: () =>
      run(({ BrowserWindow }) => {
        const [window] = BrowserWindow.getAllWindows()
        return new Promise((resolve) => window.once('closed', () => resolve()).close())
      }),
    reopening,
    clickLatest: () => reopening(() => run(() => globalThis.desktop.notifications.at(-1).emit('click'))),
    /** Resolves once the app has ended. */
    exiting: (action) => Promise.all([once(app.electron.process(), 'exit'), action().catch(() => {})]),
    pickInTray: (index) => run((_electron, at) => globalThis.desktop.menu.items.at(at).click(), index),
  }
}
