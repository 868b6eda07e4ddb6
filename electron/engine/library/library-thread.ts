import { workerData } from 'node:worker_threads'
import { serveLibrary, type LibraryNeeds } from './library-service.ts'
import { loadZstd } from '../log/bytes/zstd.ts'
import type { Places } from '../places.ts'
import { serve } from '../threads/serve.ts'

const { places, folders } = workerData as { places: Places; folders: string[] }

serve<LibraryNeeds>((engine) => serveLibrary(places, folders, engine))

// Compiling it now takes that time off the first drop.
void loadZstd()
