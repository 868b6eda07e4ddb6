import { workerData } from 'node:worker_threads'
import { serveEngine, type EngineNeeds } from './engine.ts'
import type { Places } from './places.ts'
import { serve } from './threads/serve.ts'

const { places, scripts } = workerData as { places: Places; scripts: string }

serve<EngineNeeds>((host) => serveEngine(places, new URL(scripts), host))
