import { workerData } from 'node:worker_threads'
import { loadZstd } from '../log/bytes/zstd.ts'
import type { Places } from '../places.ts'
import { serveViewer, type ViewerLinks } from './viewer-service.ts'
import { serve } from '../threads/serve.ts'

const { places, folders } = workerData as { places: Places; folders: string[] }

serve<ViewerLinks>((engine) => serveViewer(places, folders, engine))

// Compiling it now takes that time off the first log.
void loadZstd()
