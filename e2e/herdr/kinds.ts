export const KINDS = ['pi', 'claude', 'codex']
