// Given to Node with --require. It kills the process just before its Nth change to a file, where N is KILL_AT_STEP.
const fs = require('node:fs')
const { syncBuiltinESMExports } = require('node:module')

let left = Number(process.env.KILL_AT_STEP)

function mortal(owner, name) {
  const real = owner[name]
  owner[name] = function (...args) {
    if (--left > 0) return real.apply(this, args)
    // A write can also be cut off in the middle.
    if (name === 'copyFile') fs.writeFileSync(args[1], fs.readFileSync(args[0]).subarray(0, 20))
    if (name === 'writeFile') fs.writeFileSync(args[0], args[1].slice(0, 20))
    process.kill(process.pid, 'SIGKILL')
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)
  }
}

for (const name of ['copyFile', 'writeFile', 'rm']) mortal(fs.promises, name)
mortal(fs, 'renameSync')
syncBuiltinESMExports()
