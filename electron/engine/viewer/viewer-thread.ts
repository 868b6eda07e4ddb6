import { workerData } from 'node:worker_threads'
import { rehearse } from '../log/rehearsal.ts'
import type { Places } from '../places.ts'
import { OpenLog } from './open-log.ts'
import { serveViewer, type ViewerLinks } from './viewer-service.ts'
import { serve } from '../threads/serve.ts'

const { places, folders } = workerData as { places: Places; folders: string[] }

serve<ViewerLinks>((engine) => serveViewer(places, folders, engine))

rehearse((log, source) => {
  const { ledger, conversation, children } = new OpenLog(log, source)
  ledger.page({ filter: 'all', inherited: false }, 0, Infinity, children)
  conversation.page({ inherited: false, unfolded: [] }, 0, Infinity, children)
})
