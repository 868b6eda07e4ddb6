import { workerData } from 'node:worker_threads'
import { serveLibrary } from './library-service.ts'
import type { Places } from '../places.ts'
import type { Upstream } from '../threads/channel.ts'
import { serve } from '../threads/serve.ts'

const { places, folders } = workerData as { places: Places; folders: string[] }

serve<Upstream>((engine) => serveLibrary(places, folders, (event) => void engine.emit(event)))
