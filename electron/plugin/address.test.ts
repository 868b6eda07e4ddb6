import { expect, test } from 'vitest'
import { addressOf } from './address.ts'

const ORIGIN = 'http://[::1]:4100'
const SIGNED = `${ORIGIN}/?token=secret`

/** DSH 0.2.2 and the desktop app as upstream describes them. The versions that can be run are tested end to end. */
function dshWith(entries, services = {}) {
  const webServer = { port: 4100, getOrigin: () => ORIGIN }
  return {
    get: (name) => ({ webServer, connection: {}, ...services })[name],
    emit(subject, event, origin, list) {
      if (subject === webServer && event === 'webserver/entry-url' && origin === ORIGIN) list.push(...entries)
    },
  }
}

test.each([
  ['as its address', { url: SIGNED }],
  ['beside the address that is printed', { url: ORIGIN, openUrl: SIGNED }],
])("the token is found in an entry that has it %s, and not in another plugin's", (_where, entry) => {
  const others = [`${ORIGIN}/hub?token=theirs`, 'https://tunnel.example/?token=theirs', 'no address']
  expect(addressOf(dshWith([...others.map((url) => ({ url })), entry]))).toEqual({ address: SIGNED })
})

test('a DSH that gives out no token is said to, and one without a server has no address', () => {
  expect(addressOf(dshWith([]))).toEqual({ address: ORIGIN, lacksSignIn: true })
  expect(addressOf(dshWith([], { webServer: undefined }))).toEqual({})
})
