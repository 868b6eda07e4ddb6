import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { chromium, _electron as electron, test as base, expect } from '@playwright/test'
import { HAS_XVFB, withOwnDisplay } from './display.ts'
import { withSandbox } from './fixtures.ts'
import { ROOT } from '#testing/sandbox.ts'

export const ELECTRON_FLAGS = process.getuid?.() === 0 ? ['--no-sandbox'] : []

/** The real app, in the real Electron. */
export class App {
  pageErrors = []

  /** Most tests are about what the ledger shows. With `reads: 'conversation'` the app is as a new user finds it. */
  static async launch(sandbox, { files = [], executablePath, colorScheme = 'dark', reads = 'steps' } = {}) {
    const app = new App()
    const args = executablePath ? files : [ROOT, ...ELECTRON_FLAGS, ...files]
    app.electron = await electron.launch({ executablePath, args, env: sandbox.env, colorScheme })
    app.page = await app.electron.firstWindow()
    app.page.on('pageerror', (error) => app.pageErrors.push(error.message))
    await app.page.getByRole('navigation').waitFor()
    if (reads === 'steps') await app.preferSteps()
    return app
  }

  /** Runs a program that opens the window with `--remote-debugging-port`. An installed app has no other way in. */
  static async attach(program, args, options) {
    const child = spawn(program, args, { ...options, stdio: ['ignore', 'ignore', 'pipe'] })
    const exited = once(child, 'exit')
    let said = ''
    child.stderr.on('data', (text) => (said += text))
    const app = new App()
    app.close = async () => {
      child.kill()
      await exited
    }
    try {
      await expect.poll(() => said).toContain('DevTools listening')
      const [context] = (await chromium.connectOverCDP(/ws:\S+/.exec(said)[0])).contexts()
      app.page = context.pages()[0] ?? (await context.waitForEvent('page'))
    } catch (error) {
      await app.close()
      throw error
    }
    return app
  }

  /** As if the user had chosen Steps before. A file that was given at the start may be opening or open already. */
  preferSteps() {
    return this.page.waitForFunction(() => {
      localStorage.setItem('reads steps', 'true')
      dispatchEvent(new StorageEvent('storage'))
      document.querySelectorAll('main header [role=radio]')[1]?.click()
      return !document.querySelector('progress[aria-label="Opening…"]')
    })
  }

  get conversation() {
    return this.page.getByRole('treegrid', { name: 'Conversation' })
  }

  /** Picks from the menu in a session's header. */
  async more(name) {
    await this.page.getByRole('button', { name: 'More actions' }).click()
    await this.page.getByRole('menuitem', { name }).click()
  }

  get list() {
    return this.page.getByRole('tree')
  }

  get ledger() {
    return this.page.getByRole('grid', { name: 'Ledger' })
  }

  get selectedRow() {
    return this.ledger.getByRole('row', { selected: true })
  }

  get inspector() {
    return this.page.getByRole('complementary', { name: 'Inspector' })
  }

  get title() {
    return this.page.getByRole('heading', { level: 1 })
  }

  get composer() {
    return this.page.getByRole('region', { name: 'Messages to this session' })
  }

  receipt(text) {
    return this.composer.getByRole('listitem').filter({ hasText: text })
  }

  async send(text) {
    const box = this.composer.getByRole('textbox', { name: 'Message this session' })
    await box.fill(text)
    await box.press('Enter')
    await expect(box).toHaveValue('')
  }

  listed(title) {
    return this.list.locator('[aria-selected]').filter({ hasText: title }).first()
  }

  async open(title) {
    // The list puts the latest first, so a row can move from under the pointer.
    await expect(async () => {
      await this.listed(title).click()
      await expect(this.title).toHaveText(title, { timeout: 3000 })
    }).toPass()
  }

  /** A list may still be growing, so End is pressed until `last` shows. */
  async toEnd(list, last) {
    await expect(async () => {
      await list.press('End')
      await expect(last).toBeInViewport({ timeout: 2000 })
    }).toPass()
  }

  goTo(screen) {
    return this.page.getByRole('navigation').getByRole('button', { name: screen }).click()
  }

  /** Drags files onto the window as the system would. */
  drop(...files) {
    return this.dropAt({ x: 600, y: 400 }, files)
  }

  async dropAt({ x, y }, files) {
    const devtools = await this.page.context().newCDPSession(this.page)
    for (const type of ['dragEnter', 'dragOver', 'drop']) {
      await devtools.send('Input.dispatchDragEvent', {
        type,
        x,
        y,
        data: { items: [], files, dragOperationsMask: 1 },
      })
    }
    await devtools.detach()
  }

  /** The system's file dialogs cannot be driven, so they are answered in their place. */
  answerDialogs(path) {
    return this.electron.evaluate(({ dialog }, chosen) => {
      dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [chosen] })
      dialog.showSaveDialog = async () => ({ canceled: false, filePath: chosen })
    }, path)
  }

  menu(id) {
    return this.electron.evaluate(({ Menu }, item) => Menu.getApplicationMenu().getMenuItemById(item).click(), id)
  }

  /** Ends one of the app's threads from outside, through Node's inspector. */
  killThread(name) {
    return this.electron.evaluate((_electron, thread) => {
      const session = new (process.getBuiltinModule('node:inspector').Session)()
      session.connect()
      return new Promise((resolve) => {
        session.on('NodeWorker.attachedToWorker', ({ params: { sessionId, workerInfo } }) => {
          if (!workerInfo.title.endsWith(thread)) return
          const params = { expression: 'setTimeout(() => process.exit(1))' }
          const message = JSON.stringify({ id: 1, method: 'Runtime.evaluate', params })
          session.once('NodeWorker.detachedFromWorker', () => resolve(session.disconnect()))
          session.post('NodeWorker.sendMessageToWorker', { sessionId, message })
        })
        session.post('NodeWorker.enable', { waitForDebuggerOnStart: false })
      })
    }, name)
  }

  /** Chromium may or may not have written the window's place before a kill. */
  async forgetPlace() {
    await this.page.evaluate(() => addEventListener('pagehide', () => localStorage.removeItem('place')))
    await this.page.reload()
  }

  async kill() {
    const child = this.electron.process()
    child.kill('SIGKILL')
    await once(child, 'exit')
  }

  close() {
    return this.electron.close()
  }
}

export const test = base.extend({
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  display: [({}, provide) => (HAS_XVFB ? withOwnDisplay(provide) : provide()), { scope: 'worker', auto: true }],
  sandbox: withSandbox,
  async launch({ sandbox }, provide) {
    const apps = []
    await provide(async (options) => apps[apps.push(await App.launch(sandbox, options)) - 1])
    for (const app of apps) await app.close()
    expect(apps.flatMap((app) => app.pageErrors)).toEqual([])
  },
})

export { expect }
