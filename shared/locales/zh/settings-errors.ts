const WHAT_IT_TAKES = '输入框上方写明了可取的值。原来的值仍然有效。'
const HELD = '在此之前，代理工具、启动代理和唤醒未加载的会话均为关闭。'
const OR_AFRESH = '在设置中做任何更改，都会另存该文件并新建一份。'
const CORRECT_ONE = '请在文件中修正，或在设置中重新设定。在此之前，它可能限制的功能会关闭或取最小值。'

export const settingsErrors = {
  'bad-setting': { message: '此设置不能取这个值。', fix: WHAT_IT_TAKES },
  'bad-setting-line': { message: '此列表中不能有“{{detail}}”。', fix: WHAT_IT_TAKES },
  'bad-amount': { message: '限额须是大于零且不含逗号的金额，如 5、$2.50 或 $5 + ¥30。', fix: '仍沿用之前的值。' },
  'bad-number': { message: '这不是 {{min, number}} 到 {{max, number}} 之间的整数。', fix: '仍沿用之前的值。' },
  'bad-folder': { message: '{{name}} 不是这台电脑上的文件夹。', fix: '请给出一个已存在的文件夹的完整路径。' },
  'settings-unreadable': { message: '无法读取 {{name}}：{{detail}}。', fix: `请确保它是你有权读取的文件。${HELD}` },
  'settings-not-json': {
    message: '无法读取 {{name}} 的第 {{line}} 行：该文件必须是一个 JSON 对象。',
    fix: `请修正这一行，或上一行的末尾。${HELD}${OR_AFRESH}`,
  },
  'settings-not-utf8': {
    message: '{{name}} 的第 {{line}} 行不是 UTF-8 文本。',
    fix: `请把文件另存为 UTF-8。${HELD}${OR_AFRESH}`,
  },
  'settings-not-strict': {
    message: '{{name}} 的第 {{line}} 行有多余的逗号或注释，JSON 不允许这样写。',
    fix: '请删掉它。这些设置在这里仍然生效，但 0.1.0 版的插件会忽略全部设置。',
  },
  'settings-bad-value': {
    message: '{{name}} 的第 {{line}} 行给“{{detail}}”设了它不能取的值。可取的值形如 {{format}}。',
    fix: CORRECT_ONE,
  },
  'settings-bad-item': {
    message: '{{name}} 第 {{line}} 行开始的列表“{{detail}}”中不能有 {{format}}。',
    fix: CORRECT_ONE,
  },
  'settings-twice': { message: '{{name}} 的第 {{line}} 行给“{{detail}}”设了另一个不同的值。', fix: CORRECT_ONE },
  'settings-misnamed': {
    message: '{{name}} 的第 {{line}} 行似乎是指“{{detail}}”。它必须这样拼写，且不能放在分组中。',
    fix: CORRECT_ONE,
  },
  'settings-kept-aside': {
    message: '已根据能读出的内容新建设置文件。原文件已保留为 {{name}}。',
    fix: '代理工具、启动代理和唤醒未加载的会话保持关闭，直到你重新开启。',
  },
}
