export function isShell(tool: string): boolean {
  return tool === 'bash' || tool === 'pwsh'
}

export function startsSubagent(tool: string): boolean {
  return tool === 'subagent' || tool === 'subagent_fork'
}
