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

export function addUsage(sum: Usage, usage: Usage): void {
  sum.inputTokens += usage.inputTokens
  sum.cachedTokens += usage.cachedTokens
  sum.outputTokens += usage.outputTokens
}
