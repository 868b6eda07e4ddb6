/** Measures the running app. */
import { App } from '../support/app.ts'

export async function withApp(sandbox, work) {
  const app = await App.launch(sandbox)
  try {
    app.page.setDefaultTimeout(600_000)
    return await work(app)
  } finally {
    await app.close()
  }
}

/** Runs in the page. Times each condition from an event to the frame that shows it. */
async function timeConditions(element, { wanted, isDrop }) {
  const dropped = (resolve) => addEventListener('drop', resolve, { capture: true, once: true })
  const start = isDrop ? (await new Promise(dropped)).timeStamp : performance.now()
  const times = []
  if (!isDrop) element.click()
  for (const [selector, text] of wanted) {
    const holds = () => [...document.querySelectorAll(selector)].some((found) => found.textContent.includes(text))
    do await new Promise(requestAnimationFrame)
    while (!holds())
    times.push(performance.now() - start)
  }
  return times
}

export function timeFromClick(locator, wanted) {
  return locator.evaluate(timeConditions, { wanted })
}

export async function timeFromDrop(app, path, wanted) {
  const body = await app.page.$('body')
  const [times] = await Promise.all([body.evaluate(timeConditions, { wanted, isDrop: true }), app.drop(path)])
  return times
}

/** The longest stall of main's event loop, and the slowest answer of the engine, while something runs. */
export async function stallsDuring(app, work) {
  await app.electron.evaluate(() => {
    globalThis.delays = process.getBuiltinModule('node:perf_hooks').monitorEventLoopDelay({ resolution: 2 })
    globalThis.delays.enable()
  })
  // Timed in main, so that the page's own work is not taken for the engine's.
  await app.electron.evaluate(async ({ BrowserWindow }) => {
    const { mainFrame: senderFrame, ipc } = BrowserWindow.getAllWindows()[0].webContents
    globalThis.slowest = 0
    const ask = async () => {
      const start = performance.now()
      await ipc._invokeHandlers.get('companion:call')({ senderFrame }, 'settings', [])
      globalThis.slowest = Math.max(globalThis.slowest, performance.now() - start)
    }
    // Awaited once, so that a call that cannot be made is an error and not a time of 0.
    await ask()
    globalThis.slowest = 0
    globalThis.asking = setInterval(() => void ask(), 25)
  })
  const result = await work()
  const stalls = await app.electron.evaluate(() => {
    clearInterval(globalThis.asking)
    globalThis.delays.disable()
    return { mainMs: globalThis.delays.max / 1e6, engineMs: globalThis.slowest }
  })
  return { ...stalls, result }
}

/** The lengths of the frames, and the page's longest task, while the ledger scrolls and jumps and the timeline zooms. */
export function frameTimes(app) {
  return app.ledger.evaluate(async (ledger) => {
    const canvas = document.querySelector('canvas')
    const lengths = [0]
    const observer = new PerformanceObserver((list) =>
      lengths.push(...list.getEntries().map(({ duration }) => duration)),
    )
    observer.observe({ type: 'longtask' })
    const frames = []
    for (let frame = 0, last = await new Promise(requestAnimationFrame); frame < 360; frame++) {
      if (frame < 180) ledger.scrollTop += 60
      else if (frame >= 270) canvas.dispatchEvent(new WheelEvent('wheel', { ctrlKey: true, deltaY: -30, clientX: 700 }))
      else if (frame % 15 === 0) ledger.scrollTop = (ledger.scrollHeight * ((frame * 7) % 100)) / 100
      const now = await new Promise(requestAnimationFrame)
      frames.push(now - last)
      last = now
    }
    observer.disconnect()
    return { frames, taskMs: Math.max(...lengths) }
  })
}

/** The times of some calls to the engine, as the page sees them. */
export function callTimes(app, calls) {
  return app.page.evaluate(async (list) => {
    const times = []
    for (const [method, ...args] of list) {
      const start = performance.now()
      const { problem } = JSON.parse(await window.companion.call(method, args))
      if (problem) throw new Error(problem.message)
      times.push(performance.now() - start)
    }
    return times
  }, calls)
}

/** The processor time that all the app's processes have used. */
export function cpuSeconds(app) {
  return app.electron.evaluate((electron) =>
    electron.app.getAppMetrics().reduce((sum, { cpu }) => sum + cpu.cumulativeCPUUsage, 0),
  )
}

/** What the page and the engine's threads hold on their heaps and in buffers, once their garbage is collected. */
export async function heldMb(app) {
  const devtools = await app.page.context().newCDPSession(app.page)
  await devtools.send('HeapProfiler.collectGarbage')
  const page = await devtools.send('Runtime.getHeapUsage')
  await devtools.detach()
  const threads = await app.electron.evaluate(async () => {
    const session = new (process.getBuiltinModule('node:inspector/promises').Session)()
    const events = process.getBuiltinModule('node:events')
    const workers = []
    session.connect()
    session.on('NodeWorker.attachedToWorker', ({ params }) => workers.push(params.sessionId))
    await session.post('NodeWorker.enable', { waitForDebuggerOnStart: false })
    const ask = async (sessionId, method) => {
      const reply = events.once(session, 'NodeWorker.receivedMessageFromWorker')
      await session.post('NodeWorker.sendMessageToWorker', { sessionId, message: JSON.stringify({ id: 1, method }) })
      return JSON.parse((await reply)[0].params.message).result
    }
    const usages = []
    for (const worker of workers) {
      await ask(worker, 'HeapProfiler.collectGarbage')
      usages.push(await ask(worker, 'Runtime.getHeapUsage'))
    }
    session.disconnect()
    return usages
  })
  if (threads.length < 3) throw new Error("The engine's threads were not found.")
  return [page, ...threads].reduce((sum, usage) => sum + usage.usedSize + usage.backingStorageSize, 0) / 2 ** 20
}
