import type { Catalogue } from '../catalogue.ts'

export const health: Catalogue['health'] = {
  effects: {
    stops: 'DSH 无法启动',
    refused: 'DSH 拒绝加载',
    unknown: '本应用无法判断',
    loads: '可加载，有瑕疵',
    'other-agent': '不是 DSH 的日志',
  },
  changes: {
    reframe: '按 DSH 的方式重新压缩：会话头独占一帧，其余每帧都是完整的行。',
    compress: '按 DSH 的方式压缩。',
    decompress: '写成纯文本。',
    rename: '改用与内容相符的文件名。',
    'cut-tail': '去掉未写完的结尾（{{bytes, number}} 字节），保留其中能完整读出的 {{events, number}} 个事件。',
    'drop-mark': '去掉会话头前的字节顺序标记。',
    'drop-blank': '去掉 {{lines, number}} 个空行。',
    'mark-ignorable': '将 {{events, number}} 个“{{type}}”事件标为可忽略，不认识它的 DSH 会保留并跳过它们。',
    'drop-recovery':
      '去掉另一个 DSH 把这一轮记为中断时写下的 {{events, number}} 个事件（从第 {{line}} 行起）。其中没有对话内容。',
    'move-cut': '把继承历史的终点从事件 {{from}} 移到 {{to}}，使描述符及其前面的目录记录归线程自己所有。',
  },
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
}
