import { workerData } from 'node:worker_threads'
import { serveLibrary, type LibraryNeeds } from './library-service.ts'
import { rehearse } from '../log/rehearsal.ts'
import type { Places } from '../places.ts'
import { serve } from '../threads/serve.ts'

const { places, folders } = workerData as { places: Places; folders: string[] }

serve<LibraryNeeds>((engine) => serveLibrary(places, folders, engine))

rehearse(() => Promise.all([import('./importing.ts'), import('./importer.ts')]))
