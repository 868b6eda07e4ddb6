import type { Catalogue } from '../catalogue.ts'
import { agentErrors } from './agent-errors.ts'
import { alertErrors } from './alerts.ts'
import { landingErrors } from './landing-errors.ts'
import { messagingErrors } from './messaging-errors.ts'
import { pluginErrors } from './plugin-errors.ts'
import { repairErrors } from './repair-errors.ts'
import { settingsErrors } from './settings-errors.ts'

const PICK_A_LOG =
  '请选择 session.jsonl 或 session.jsonl.zstd 文件，DSH 中 /export 生成的 ZIP，或 Codex、Claude Code、opencode、pi 的会话记录。'
const SALVAGE = '加上 --salvage 可报告能读出的部分，也可以在窗口中打开该文件。'

export const errors: Catalogue['errors'] = {
  ...messagingErrors,
  ...agentErrors,
  ...alertErrors,
  ...landingErrors,
  ...repairErrors,
  ...pluginErrors,
  ...settingsErrors,
  'partly-read': { message: '这需要完整的日志，而读取已被取消。', fix: '请点击时间线上方的“继续读取”。' },
  'too-long-to-share': {
    message: '导出的内容将超过 {{max, number}} 个字符。',
    fix: '请不包含工具调用、子代理或图片，或逐行复制。',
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
  'broken-gzip': {
    message: '无法读取 gzip 文件 {{name}}：{{detail}}',
    fix: '下载可能不完整，请重新获取，或用 zcat 解出现有的部分。',
  },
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
  'folder-skipped': {
    message: '已跳过 {{name}} 中的旧版本日志、其他文件，以及链接或层级过深的文件夹（{{files, number}} 个）：{{detail}}',
    fix: '如需其中某个文件，请单独拖入。',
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
  shrank: {
    message: '{{name}} 在导入时被截短了，因此没有保留副本。',
    fix: '请等到没有程序写入该文件后再打开。',
  },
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
