import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import Ajv from 'ajv/dist/2020.js'

const SCHEMA_FILE = join(import.meta.dirname, '../../../shared/data/herdr/herdr-api.schema.0.8.2.json')

/** herdr's own schema is kept beside the checkout. Where it is absent, traffic goes unchecked. */
const schema = existsSync(SCHEMA_FILE) ? JSON.parse(readFileSync(SCHEMA_FILE, 'utf8')) : undefined
const ajv =
  schema && new Ajv({ strict: false, validateFormats: false, code: { optimize: false } }).addSchema(schema, 'herdr')

/** What is wrong with a message. herdr ignores a key that it does not know, so a misspelt one is caught here. */
export function faultOf(kind, message) {
  if (!schema) return undefined
  if (kind !== 'request')
    return ajv.validate(`herdr#/schemas/${kind}`, message) ? undefined : ajv.errorsText().slice(0, 500)
  const { oneOf, $defs } = schema.schemas.request
  const params = oneOf.find(({ properties }) => properties.method.const === message.method)?.properties.params.$ref
  if (!params || typeof message.id !== 'string') return 'no such method, or no id'
  if (!ajv.validate(`herdr${params}`, message.params)) return ajv.errorsText()
  const unknown = Object.keys(message.params).find(
    (key) => !(key in ($defs[params.split('/').at(-1)].properties ?? {})),
  )
  return unknown && `unknown key ${unknown}`
}
