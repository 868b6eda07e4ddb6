const EARLIER_VALUE = 'The earlier value still applies.'
const HELD = 'Until then the agent tools, starting agents and waking cold sessions are off.'
const OR_AFRESH = 'Changing anything in Settings keeps the file aside and starts a new one.'
const CORRECT_ONE =
  'Correct it there, or set it again in Settings. Until then, what it could restrict is off or at its least.'

export const settingsErrors = {
  'bad-setting': {
    message: 'That is not a value that this setting can have.',
    fix: `The text above the field says what it takes. ${EARLIER_VALUE}`,
  },
  'bad-setting-line': {
    message: '"{{detail}}" cannot be in this list.',
    fix: `The text above the field says what it takes. ${EARLIER_VALUE}`,
  },
  'bad-amount': {
    message: 'A limit is an amount above zero, with no commas, such as 5, $2.50 or $5 + ¥30.',
    fix: EARLIER_VALUE,
  },
  'bad-number': {
    message: 'That is not a whole number from {{min, number}} to {{max, number}}.',
    fix: EARLIER_VALUE,
  },
  'bad-folder': {
    message: '{{name}} is not a folder on this computer.',
    fix: 'Give the full path of a folder that exists.',
  },
  'settings-unreadable': {
    message: '{{name}} cannot be read: {{detail}}.',
    fix: `Make it a file that you can read. ${HELD}`,
  },
  'settings-not-json': {
    message: 'Line {{line}} of {{name}} cannot be read: the file must be one JSON object.',
    fix: `Correct that line, or the end of the one before it. ${HELD} ${OR_AFRESH}`,
  },
  'settings-not-utf8': {
    message: 'Line {{line}} of {{name}} is not UTF-8 text.',
    fix: `Save the file as UTF-8. ${HELD} ${OR_AFRESH}`,
  },
  'settings-not-strict': {
    message: 'Line {{line}} of {{name}} has a trailing comma or a comment, which JSON does not allow.',
    fix: 'Take it out. The settings apply here all the same, but a plugin from version 0.1.0 would ignore them all.',
  },
  'settings-bad-value': {
    message: 'Line {{line}} of {{name}} gives "{{detail}}" a value that it cannot have. It takes one like {{format}}.',
    fix: CORRECT_ONE,
  },
  'settings-bad-item': {
    message: 'Line {{line}} of {{name}} starts the list "{{detail}}", which cannot hold {{format}}.',
    fix: CORRECT_ONE,
  },
  'settings-twice': {
    message: 'Line {{line}} of {{name}} gives "{{detail}}" a second, different value.',
    fix: CORRECT_ONE,
  },
  'settings-misnamed': {
    message: 'Line {{line}} of {{name}} seems to mean "{{detail}}", which must be spelled so, and stand in no section.',
    fix: CORRECT_ONE,
  },
  'settings-kept-aside': {
    message: 'A new settings file was started, from what could be read. The old one was kept as {{name}}.',
    fix: 'The agent tools, starting agents and waking cold sessions stay off until you turn them on.',
  },
}
