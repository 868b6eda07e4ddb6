import type { Catalogue } from './en.ts'
import { agentErrors } from './zh-agent-errors.ts'
import { harnessErrors } from './zh-harness-errors.ts'
import { healthFindings, repairErrors } from './zh-health-problems.ts'
import { pluginErrors } from './zh-plugin-errors.ts'
import { settingsErrors } from './zh-settings-errors.ts'

const PICK_A_LOG = '请选择 session.jsonl 或 session.jsonl.zstd 文件，或 DSH 中 /export 生成的 ZIP。'
const SALVAGE = '加上 --salvage 可报告能读出的部分，也可以在窗口中打开该文件。'
const BY_NAME = 'DSH 按文件名判断格式，因此会拒绝此日志。内容没有丢失。'

export const errors: Catalogue['errors'] = {
  ...harnessErrors,
  ...pluginErrors,
  ...settingsErrors,
  ...agentErrors,
  ...repairErrors,
  'partly-read': { message: '这需要完整的日志，而读取已被取消。', fix: '请点击时间线上方的“继续读取”。' },
  'too-long-to-share': {
    message: '转成 Markdown 后超过 {{max, number}} 个字符。',
    fix: '请不包含工具调用，或逐行复制。',
  },
  'empty-file': { message: '{{name}} 是空文件。', fix: '如果它还在复制或下载，请等完成后再打开。' },
  picture: { message: '{{name}} 是图片，不是 DSH 日志。', fix: PICK_A_LOG },
  'other-format': {
    message: '{{name}} 是 {{format}} 文件，不是 DSH 日志。',
    fix: '如果它是装有日志的压缩包，请先解压。',
  },
  'utf-16': { message: '{{name}} 以 UTF-16 保存，而 DSH 日志是 UTF-8。', fix: '请打开原始文件，或将它另存为 UTF-8。' },
  'other-json': { message: '{{name}} 是 JSON，但不是每行一个会话事件的 DSH 日志。', fix: PICK_A_LOG },
  'not-a-log': { message: '{{name}} 中既没有 DSH 会话头，也没有会话事件。', fix: PICK_A_LOG },
  'other-zip': { message: '{{name}} 是 ZIP，但不是 DSH 导出包：里面没有会话日志。', fix: PICK_A_LOG },
  'broken-zip': { message: '无法读取 ZIP 文件 {{name}}：{{detail}}', fix: '下载可能不完整，请重新导出或下载。' },
  'several-logs': {
    message: '{{name}} 中有 {{files, number}} 个日志可选：{{detail}}',
    fix: '请用 --entry 加路径或会话 ID 选择其一，或在窗口中打开该 ZIP 以导入全部日志。',
  },
  'no-such-entry': {
    message: '{{name}} 中没有这个名称的日志。其中共有 {{files, number}} 个：{{detail}}',
    fix: '对该 ZIP 运行 "dsh-companion check --json" 可列出全部日志。',
  },
  'logs-skipped': {
    message: '只读取了 {{name}} 中导出的会话。其中的其他日志（{{files, number}} 个）：{{detail}}',
    fix: '请用 --entry 加路径或会话 ID 选择其他日志。',
  },
  'files-skipped': {
    message: '已跳过 {{name}} 中不是日志或属于旧版本日志的文件（{{files, number}} 个）：{{detail}}',
    fix: '如需其中某个文件，请解压后单独打开。',
  },
  'not-a-file': { message: '{{name}} 不是普通文件。', fix: PICK_A_LOG },
  link: { message: '{{name}} 是符号链接。', fix: '请给出它所指向的文件的路径。' },
  'empty-folder': { message: '文件夹 {{name}} 中没有日志。', fix: PICK_A_LOG },
  'missing-file': { message: '{{name}} 不存在。', fix: '请检查路径，文件可能已被移动或删除。' },
  unreadable: { message: '无法读取 {{name}}：{{detail}}', fix: '请确认你有权读取该文件。' },
  changed: {
    message: '{{name}} 在读取过程中发生了变化。',
    fix: '请等会话空闲后再试，或加上 --salvage 报告已读出的部分。',
  },
  limit: {
    message: '日志超出了 {{bound}} 上限（{{max, number}}）。',
    fix: '真实会话一般不会这么大，请确认没有选错文件。',
  },
  'bad-limit': { message: '--limit 必须是 {{min}} 到 {{max}} 之间的整数。', fix: '省略它即可使用默认值。' },
  zstd: { message: '第 {{frame}} 个 Zstandard 帧已损坏或不完整。', fix: SALVAGE },
  utf8: { message: '第 {{line}} 行不是有效的 UTF-8。', fix: SALVAGE },
  json: { message: '第 {{line}} 行不是 JSON 事件。', fix: SALVAGE },
  'session-gone': {
    message: '此会话已不存在。',
    fix: '它的文件已被删除，或所在文件夹已从设置中移除。请选择其他会话。',
  },
  'row-gone': { message: '日志中已没有这一行。', fix: '文件已被重写，请选择其他行。' },
  'stale-logs': {
    message: 'DSH 把 {{name}} 中的会话存进了数据库，那里的日志可能已过时。',
    fix: '请在 DSH 中用 /export 导出会话，再把 ZIP 拖进窗口。',
  },
  'not-saved': { message: '无法保存 {{name}}：{{detail}}', fix: '请确认磁盘还有空间，且你有权写入该文件夹。' },
  'import-cut-short': {
    message: '应用在导入 {{name}} 时停止了，因此没有保留副本。',
    fix: '请重新打开该文件。它没有被改动。',
  },
  'newer-data': {
    message: '{{name}} 由更新版本的 DSH Companion 写入，此版本不会改动它。',
    fix: '请更新 DSH Companion。',
  },
  'thread-stopped': {
    message: '负责读取日志的部分意外停止了。',
    fix: '请重试。如果某个日志每次都导致此问题，请向我们报告。',
  },
  'no-electron': {
    message: '窗口需要 Electron，但未能加载：{{detail}}',
    fix: '请联网后运行“npx install-electron”。命令行功能不需要它。',
  },
  'old-node': { message: '当前是 Node {{name}}，命令行需要 Node {{min}} 或更高版本。', fix: '请安装较新的 Node。' },
  usage: { message: '{{detail}}', fix: '请参见 dsh-companion --help。' },
  cancelled: { message: '已取消。', fix: '没有做任何更改。' },
  unexpected: { message: '出错了：{{detail}}', fix: '请重试。如果反复出现，请向我们报告。' },
}

export const findings: Catalogue['findings'] = {
  ...healthFindings,
  'torn-tail': {
    title: '日志在写入中途结束',
    explanation: '最后 {{bytes, number}} 字节没有写完，常见于崩溃或断电之后。此前的内容完好。',
  },
  'recovered-frame': {
    title: '有一帧损坏，其文本已恢复',
    explanation:
      '第 {{frame}} 帧未通过校验，因此 DSH 会拒绝此日志。从中读出的行标为“未验证”，其文本可能有变。前后的帧完好。',
  },
  'lost-frame': {
    title: '跳过了一个损坏的帧',
    explanation:
      '第 {{frame}} 帧（{{bytes, number}} 字节）无法解码，因此 DSH 会拒绝此日志。其中的事件已丢失，之后的内容照常读取。',
  },
  'bad-json': {
    title: '有一行不是 JSON 事件',
    explanation: '已跳过第 {{line}} 行。DSH 会在此停止读取，或拒绝此日志。',
  },
  'long-line': {
    title: '有一行过大，无法显示',
    explanation: '第 {{line}} 行超出本应用对单行的限制，已跳过：此处和统计中都缺少该事件。文件中仍保留该行，无需修复。',
  },
  'bad-utf8': {
    title: '有一行不是有效的 UTF-8',
    explanation: '第 {{line}} 行含有非文本字节，已用替代字符显示，并标为“未验证”。',
  },
  'no-header': {
    title: '缺少会话头',
    explanation: '第一行本应写明会话、所在文件夹和格式。没有它 DSH 会拒绝此日志，但事件仍可读取。',
  },
  'frame-bounds': {
    title: '分帧方式与 DSH 不同',
    explanation:
      'DSH 要求会话头独占一帧、最后一帧以完整的行结束，否则会拒绝日志。它多半被其他工具重新压缩过。内容没有丢失。',
  },
  'not-compressed': { title: '扩展名是 .zstd，内容却是纯文本', explanation: BY_NAME },
  'not-plain': { title: '扩展名是 .jsonl，内容却已压缩', explanation: BY_NAME },
  'seq-rewind': {
    title: '第二个分支：另一个写入方从更早的位置继续',
    explanation:
      '事件编号从 {{from}} 退回到 {{to}}，这是两个 DSH 主机写同一会话造成的。DSH 会拒绝这样的日志。两个分支会先后显示。',
  },
  'seq-switch': {
    title: '另一个分支继续',
    explanation: '事件编号从 {{from}} 变为 {{to}}，即另一个写入方上次停下的位置。',
  },
  'seq-gap': {
    title: '此处缺少事件',
    explanation: '事件编号从 {{from}} 跳到 {{to}}。DSH 会在此停止读取，或拒绝此日志。',
  },
  'unknown-event': {
    title: '本应用不认识的事件',
    explanation:
      '“{{type}}”由更新的 DSH 或插件写入，这里按原始事件保留。认识它的 DSH 能打开此日志，其他的会拒绝。只有当你的 DSH 拒绝且升级无效时，才需要修复。',
  },
  'newer-version': {
    title: '更新的日志格式',
    explanation: '此日志的格式为 {{version}}，按格式 4 读取，部分事件可能以原始形式显示。',
  },
  'version-mismatch': {
    title: '文件名与会话头不一致',
    explanation: '文件名表示格式 {{named}}，会话头表示格式 {{version}}。以会话头为准。',
  },
  'missing-cut': {
    title: '继承历史的终点没有标记',
    explanation:
      '会话头表明此会话接续另一个会话，却没有标出自身部分从哪里开始。DSH 会拒绝这样的日志。全部内容都计入此会话。',
  },
  'misplaced-descriptor': {
    title: '线程的描述符落在继承部分中',
    explanation:
      '旧版 DSH-better-sidebar 插件把它提前写了一个事件，因此 DSH 将此线程列为损坏，无法恢复。对话内容完整。',
  },
  'missing-descriptor': {
    title: '此子代理没有描述符',
    explanation: '没有描述符，DSH 会将它列为损坏，无法恢复。对话内容完整。',
  },
}
