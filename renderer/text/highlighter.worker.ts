import { createBirpc } from 'birpc'
import { tokensOf } from './tokens.ts'

const highlighter = { highlight: tokensOf }

export type Highlighter = typeof highlighter

createBirpc(highlighter, {
  post: (message) => self.postMessage(message),
  on: (listener) => self.addEventListener('message', ({ data }) => listener(data)),
})
