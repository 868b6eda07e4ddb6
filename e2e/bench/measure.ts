import { spawnSync } from 'node:child_process'
import { join } from 'node:path'

const PRINT_PEAK = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))'

/** Runs a Node program. Returns its JSON output, its time from start to exit, and its peak memory. */
export function runNode(args, env) {
  const start = performance.now()
  const { status, stdout, stderr } = spawnSync(process.execPath, ['--import', PRINT_PEAK, ...args], {
    env,
    encoding: 'utf8',
    maxBuffer: 1e9,
  })
  if (status !== 0) throw new Error(stderr)
  return {
    ...JSON.parse(stdout),
    wallMs: performance.now() - start,
    peakMb: Number(stderr.trim().split('\n').at(-1)) / 1024,
  }
}

export function runReader(env, ...args) {
  return runNode([join(import.meta.dirname, 'readers.ts'), ...args], env)
}

export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))]
}

/** Clicks an element from inside the page, and times each condition from the click to the frame that shows it. */
export function timeFromClick(locator, conditions) {
  return locator.evaluate(async (element, wanted) => {
    const start = performance.now()
    const times = []
    element.click()
    for (const [selector, text] of wanted) {
      const holds = () => [...document.querySelectorAll(selector)].some((found) => found.textContent.includes(text))
      do await new Promise(requestAnimationFrame)
      while (!holds())
      times.push(performance.now() - start)
    }
    return times
  }, conditions)
}

/** The longest stall of main's event loop, and the slowest answer of the engine, while something runs. */
export async function stallsDuring(app, work) {
  await app.electron.evaluate(() => {
    globalThis.delays = process.getBuiltinModule('node:perf_hooks').monitorEventLoopDelay({ resolution: 2 })
    globalThis.delays.enable()
  })
  // Timed in main, so that the page's own work is not taken for the engine's.
  await app.electron.evaluate(({ BrowserWindow, ipcMain }) => {
    const senderFrame = BrowserWindow.getAllWindows()[0].webContents.mainFrame
    globalThis.slowest = 0
    const ask = async () => {
      const start = performance.now()
      await ipcMain._invokeHandlers.get('companion:call')({ senderFrame }, 'settings', [])
      globalThis.slowest = Math.max(globalThis.slowest, performance.now() - start)
    }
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

/** The lengths of the frames while the ledger scrolls, jumps, and the timeline zooms. */
export function frameTimes(app) {
  return app.ledger.evaluate(async (ledger) => {
    const canvas = document.querySelector('canvas')
    const frames = []
    for (let frame = 0, last = await new Promise(requestAnimationFrame); frame < 360; frame++) {
      if (frame < 180) ledger.scrollTop += 60
      else if (frame >= 270) canvas.dispatchEvent(new WheelEvent('wheel', { ctrlKey: true, deltaY: -30, clientX: 700 }))
      else if (frame % 15 === 0) ledger.scrollTop = (ledger.scrollHeight * ((frame * 7) % 100)) / 100
      const now = await new Promise(requestAnimationFrame)
      frames.push(now - last)
      last = now
    }
    return frames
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
