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
