export const composingErrors = {
  'old-dsh': { message: '无法从这里让此版本的 DSH 执行该操作。', fix: '请更新 DSH，或使用 DSH 自己的页面。' },
  'is-command': {
    message: '{{name}} 是 DSH 的命令，作为消息发送只会被模型读到。',
    fix: '加上 --as command 来运行它，或加上 --as text 按原样发送。',
  },
  'unknown-command': { message: 'DSH 没有 {{name}} 命令。', fix: '请改正名称，或作为文本发送。' },
  'page-command': {
    message: '{{name}} 只能在 DSH 自己的页面中使用。',
    fix: '请在那里运行，或在这里用“分享”保存会话。',
  },
  'command-failed': { message: '命令失败：{{detail}}', fix: '请改正，或稍后再试。' },
  'stays-read-only': { message: '侧线程始终是只读的。', fix: '请在它的来源会话中提出修改。' },
  'not-an-image': {
    message: '{{name}} 不是 PNG、JPEG、WebP 或 GIF 图片。',
    fix: '请另存为其中一种格式，或在消息中写出它的路径。',
  },
  'image-too-large': { message: '{{name}} 超过了单张图片 {{max, number}} MB 的上限。', fix: '请裁剪或压缩后再试。' },
  'too-many-images': {
    message: '一条消息最多带 {{files, number}} 张图片，合计不超过 {{max, number}} MB。',
    fix: '请把其余的放在另一条消息中。',
  },
  'image-refused': {
    message: 'DSH 拒绝了这些图片：{{detail}}',
    fix: '请移除图片，或选择能读图的模型。没有发送任何内容。',
  },
  'cannot-resend': { message: '无法从这里重新发送附件 {{name}}。', fix: '请另写一条消息，或使用 DSH 自己的页面。' },
  'nothing-to-retry': { message: '那一轮已不是最后一轮，或并没有失败。', fix: '请查看会话之后做了什么。' },
  'no-branch': { message: '无法从这条消息开始分支。', fix: '请在非侧线程的会话中，编辑你开启某一轮的提示。' },
  'not-set-up': { message: '未能为新会话设置模型和权限，因此没有发送任何内容。{{detail}}', fix: '请重试。' },
  'not-logged': { message: 'DSH 还没有写出该会话的日志。', fix: '请确认其磁盘还有空间。' },
}
