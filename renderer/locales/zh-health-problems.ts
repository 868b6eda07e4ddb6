const STILL_READABLE = '窗口会显示所有能读出的内容，并可将其保存为 Markdown。'
const RESTORE = `请从备份恢复该文件。${STILL_READABLE}`

export const repairErrors = {
  'lost-text': { message: '第 {{frame}} 帧已损坏，副本要么缺少其中的事件，要么含有可能已变的文本。', fix: RESTORE },
  'lost-line': {
    message: '第 {{line}} 行无法读取，副本将不得不丢弃或改动可能是对话的内容。',
    fix: `请在副本中手动改正该行，或从备份恢复。${STILL_READABLE}`,
  },
  'lost-events': { message: '第 {{line}} 行之前缺少事件，副本将不得不丢弃其后的全部内容。', fix: RESTORE },
  'two-conversations': {
    message: '两个写入方在第 {{line}} 行分开，并且都继续了会话。副本将不得不丢弃其中一方的对话。',
    fix: `请在新会话中继续。${STILL_READABLE}`,
  },
  'unknown-message': {
    message: '第 {{line}} 行的未知事件是发给模型的消息，跳过它就会丢弃对话。',
    fix: '请用写入它的 DSH 和插件打开此会话。',
  },
  'bad-event': {
    message: '第 {{line}} 行的字段与 DSH 的事件不符，DSH 同样会拒绝副本。',
    fix: `请在副本中手动改正该行，或从备份恢复。${STILL_READABLE}`,
  },
  'would-invent': { message: '日志中没有改正“{{name}}”所需的内容，而修复不会凭空编造。', fix: RESTORE },
  'other-writer': {
    message: '{{name}} 不是 DSH 的格式 0 至 4，修复无法判断自己改动了什么。',
    fix: '请用写入它的程序打开。',
  },
  'repair-overtaken': { message: '{{name}} 在修复过程中被写入，副本会缺少它的结尾。', fix: '请停止 DSH 后重新修复。' },
  'copy-among-sessions': {
    message: '{{name}} 位于 DSH 的会话文件夹中，应用从不在那里写入。多出的日志可能使 DSH 无法启动。',
    fix: '请把副本保存到别处，在 DSH 停止后再替换。',
  },
  'copy-folder-missing': { message: '用于保存副本的文件夹 {{name}} 不存在。', fix: '请创建该文件夹，或另选一个。' },
  'copy-exists': { message: '{{name}} 已存在，修复不会覆盖任何文件。', fix: '请换一个名字。' },
}

export const healthFindings = {
  'byte-order-mark': {
    title: '会话头前有字节顺序标记',
    explanation: '它由编辑器添加，DSH 因此认不出会话头。内容没有丢失。',
  },
  'blank-line': {
    title: '有空行',
    explanation: '第 {{line}} 行是空行。DSH 会在此停止读取，或拒绝此日志。内容没有丢失。',
  },
  'bad-header': {
    title: '会话头的字段缺失或有误',
    explanation: 'DSH 要求第一行含有有效的“{{type}}”，否则不把此文件当作会话。',
  },
  'bad-event': {
    title: '事件没有编号',
    explanation: '第 {{line}} 行没有“seq”，DSH 会在此停止读取，或拒绝此日志。它是其他工具写入的。',
  },
  unreadable: { title: '无法作为日志读取', explanation: '请从备份恢复，或把它移出 DSH 的 sessions 文件夹。' },
  'stray-file': {
    title: '日志直接放在项目文件夹中',
    explanation: 'DSH 会把它当作已不再支持的目录结构。请把它移出 sessions 文件夹。',
  },
  'plain-among-compressed': {
    title: '压缩日志中混有纯文本日志',
    explanation:
      'DSH 的一个主目录中只能有一种。如果它是解压出的副本，请移出 sessions 文件夹；如果它是该会话唯一的日志，请换成压缩的副本。',
  },
  'compressed-among-plain': {
    title: '纯文本日志中混有压缩日志',
    explanation:
      'DSH 的一个主目录中只能有一种。如果它是多余的副本，请移出 sessions 文件夹；如果它是该会话唯一的日志，请换成纯文本的副本。',
  },
  'wrong-folder': {
    title: '不在会话头所指的文件夹中',
    explanation: 'DSH 要求此会话位于 {{path}}。请移到那里；如果它只是副本，请移出 sessions 文件夹。',
  },
  'duplicate-id': {
    title: '另一个会话有相同的 id',
    explanation: '{{path}} 的 id 与它相同。请把其中一个移出 sessions 文件夹。',
  },
}
