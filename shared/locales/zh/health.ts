import type { Catalogue } from '../catalogue.ts'

export const health: Catalogue['health'] = {
  steps: {
    stop: '停止 DSH。如果生成副本后会话又有新内容，请重新修复。',
    'move-original': '把 {{original}} 移出 DSH 的 sessions 文件夹，并保留它。',
    'make-room': '如果 {{target}} 所在的文件夹里已有日志，把它移出 DSH 的 sessions 文件夹，并保留它。',
    copy: '把 {{copy}} 复制为 {{target}}',
    start: '重新启动 DSH。',
    'other-kind':
      '不要把这个副本放进去：纯文本日志与压缩日志混在一起时，DSH 无法启动。请重新修复，并让副本的扩展名与此文件相同：{{target}}',
  },
  table: '有问题的文件',
  pane: '问题与修复',
  columns: { file: '文件', why: '原因', effect: '影响' },
  checked_other: '已检查 {{count, number}} 个文件',
  again: '重新检查',
  none: '日志一切正常',
  noLogs: '没有可检查的日志',
  noneHint: '没有发现 DSH 会拒绝加载、或会使它无法启动的文件。',
  fromSession: '修复…',
  open: '打开',
  repair: '修复',
  planning: '正在分析所需的改动…',
  noChanges: '日志本身无需改动。',
  repairHint: '以下改动只写入副本。原文件保持不变，也不会丢弃任何对话。',
  save: '保存修复后的副本…',
  putInPlace: '已保存。替换步骤',
  outdated: '副本已过期',
  outdatedHint: '保存 {{copy}} 之后，日志又有变化。请勿用该副本替换日志：它缺少此后的内容。',
  dismiss: '关闭',
}
