import { workerData } from 'node:worker_threads'
import { serveEngine } from './engine.ts'
import type { Places } from './places.ts'
import type { Upstream } from './threads/channel.ts'
import { serve } from './threads/serve.ts'

const { places, scripts } = workerData as { places: Places; scripts: string }

serve<Upstream>((host) => serveEngine(places, new URL(scripts), (event) => void host.emit(event)))
