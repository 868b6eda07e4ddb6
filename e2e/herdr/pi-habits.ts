/** A pi extension with two habits of real agents: asking before a risky command, and dropping a prompt. */
export default function habits(pi) {
  let hasDropped = false
  pi.on('input', ({ text }) => {
    if (hasDropped || !text.includes('DROPPED')) return { action: 'continue' }
    hasDropped = true
    return { action: 'handled' }
  })
  pi.on('tool_call', async ({ input }, context) => {
    if (!input.command?.includes('migrate')) return undefined
    pi.events.emit('herdr:blocked', { active: true })
    const isAllowed = await context.ui.confirm('Run this command?', input.command)
    pi.events.emit('herdr:blocked', { active: false })
    return isAllowed ? undefined : { block: true, reason: 'The user said no.' }
  })
}
