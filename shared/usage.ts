export interface Usage {
  /** Prompt tokens that were not read from the cache. */
  inputTokens: number
  cachedTokens: number
  outputTokens: number
}

export function promptTokens(usage: Usage): number {
  return usage.inputTokens + usage.cachedTokens
}

export function totalTokens(usage: Usage): number {
  return promptTokens(usage) + usage.outputTokens
}
