import type { Catalogue } from '../catalogue.ts'

export const images: Catalogue['images'] = {
  label: '图片',
  image: '图片',
  add: '添加图片',
  limits: '可粘贴、拖入或选择最多 {{count}} 张图片：PNG、JPEG、WebP 或 GIF，每张 {{eachMb}} MB，合计 {{totalMb}} MB',
  remove: '移除 {{name}}',
  count_other: '{{count}} 张图片',
}

export const slash: Catalogue['slash'] = {
  label: '命令',
  running: '正在运行 {{name}}…',
  ran: '{{name}} 已运行。',
  sendAsText: '作为文本发送',
}

export const permissions: Catalogue['permissions'] = {
  'read-only': { name: '只读', description: '未经询问，不会修改任何文件。' },
  'workspace-write': { name: '工作区可写', description: '可直接修改其文件夹中的文件，越出该范围前会先询问。' },
  'danger-full-access': { name: '完全访问', description: '可运行任何命令、修改你能修改的任何文件，且从不询问。' },
}

export const setup: Catalogue['setup'] = {
  model: '模型',
  effort: '思考强度',
  effortOf: '强度 {{name}}',
  permissions: '权限',
  becomesDefault: '所选的模型和强度也会成为 DSH 新会话的默认值。',
  widen: '将权限放宽为“{{name}}”？',
  ownPreset: '此预设是在 DSH 中定义的，允许的操作可能比当前更多。',
  keep: '保持不变',
  allow: '放宽',
  context: '已用上下文',
  contextFull: '上下文 {{percent}}%',
  contextTokens: '约 {{usedTokens, number}} / {{windowTokens, number}} 个 token',
}

export const failedTurn: Catalogue['failedTurn'] = { retry: '重试' }

export const edit: Catalogue['edit'] = {
  title: '编辑并分支',
  prompt: '提示',
  branch: '分支',
  first: '这是第一条提示，因此会在同一文件夹中开始一个新会话。',
  later: '会话的副本会从这条提示之前继续，原会话保持不变。',
  files: '文件不会回退。',
}
