// Loaded into DSH 0.2.1 with --require. Its wheel has two packaging faults that an installed DSH does not have: without
// this, `workspace/*` gives 404, and a prompt to a log of an older format fails.
const { registerHooks } = require('node:module')
const threads = require('node:worker_threads')

delete process.env.NODE_OPTIONS

// The package that `workspace/*` depends on is packed where its importer does not look.
const PICKER = '@deepseek-ai/dsh-host-directory-picker'
const PACKED_AT = `file:///snapshot/node/node_modules/@deepseek-ai/dsh/node_modules/${PICKER}-browse/node_modules/${PICKER}`
registerHooks({
  resolve(specifier, context, next) {
    return specifier === PICKER ? { url: `${PACKED_AT}/lib/index.js`, shortCircuit: true } : next(specifier, context)
  },
})

// The packager later puts in a Worker of its own, which finds a packed script by its path but not by its URL.
let Worker = threads.Worker
Object.defineProperty(threads, 'Worker', {
  get: () => Worker,
  set(PackagersWorker) {
    Worker = function (script, options) {
      return new PackagersWorker(script.pathname?.startsWith('/snapshot/') ? script.pathname : script, options)
    }
  },
})
