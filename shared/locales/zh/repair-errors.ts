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
  'no-lossless-plan': {
    message: '{{name}} 的每种修复方案都有损失，必须选定一种：{{detail}}。',
    fix: '请用 --dry-run 查看各方案的损失，再用 --plan 指定。',
  },
  'plan-refused': {
    message: '修复后，你的 DSH 会拒绝加载 {{name}}，因此必须明确选定方案：{{detail}}。',
    fix: '请先升级 DSH，或用 --plan 指定方案。',
  },
  'no-such-plan': { message: '此文件没有“{{name}}”方案。可用方案：{{detail}}。', fix: '请重新查看它的方案。' },
  'repair-overtaken': {
    message: '制定修复方案之后，{{name}} 又有变化，因此未做任何改动。',
    fix: '请重新查看它的方案。如果 DSH 正在写入，请先停止 DSH。',
  },
  'session-loaded': {
    message: 'DSH 已加载 {{name}}。即使会话空闲，下一条提示也会损坏被替换的日志。',
    fix: '请停止或重启 DSH，在那里打开此会话之前再试一次。',
  },
  'dsh-not-saying': { message: '{{name}} 上有 DSH 应答，但它没有说明加载了哪些会话。', fix: '请停止它，然后重试。' },
  'not-known-stopped': {
    message: '无法得知是否有 DSH 加载了此会话，因此未做任何改动。',
    fix: '请停止 DSH，并确认它已停止（在命令行中用 --yes）。',
  },
  'place-taken': {
    message: '修复后的日志应放在 {{name}}，但那里已有另一个文件。',
    fix: '请移走其中一个，或把修复后的副本保存到别处。',
  },
  'not-in-place': { message: '{{name}} 不是 DSH 正在使用的文件，不会就地修改。', fix: '请改为保存修复后的副本。' },
  'not-swapped': {
    message: '无法替换 {{name}}：{{detail}}',
    fix: '没有丢失任何内容。请检查其所在文件夹和数据文件夹的剩余空间与权限，然后重试。',
  },
  'no-repair-to-undo': {
    message: '没有 {{name}} 的修复记录。',
    fix: '请给出日志原来或现在的路径。“健康”页列出了保留的原文件。',
  },
  'changed-since-repair': {
    message: '{{name}} 在修复之后又有变化，撤销会丢失此后的内容。',
    fix: '原文件仍保留在 {{detail}}',
  },
  'original-damaged': {
    message: '保留的原文件 {{name}} 已丢失或被改动。',
    fix: '请从备份把它放回原处。修复后的日志保持不变。',
  },
  'copy-among-sessions': {
    message: '{{name}} 位于 DSH 的会话文件夹中，多出的日志可能使 DSH 无法启动。',
    fix: '请把副本保存到别处，或就地修复。',
  },
  'home-stopped': {
    message: 'DSH 无法提供 {{name}} 中的任何会话，原因是：{{detail}}',
    fix: '请在“健康”页修复或移走它，也可用“dsh-companion repair FILE --dry-run”。然后重启 DSH。',
  },
  'copy-folder-missing': { message: '用于保存副本的文件夹 {{name}} 不存在。', fix: '请创建该文件夹，或另选一个。' },
  'copy-exists': { message: '{{name}} 已存在，修复不会覆盖任何文件。', fix: '请换一个名字。' },
}
