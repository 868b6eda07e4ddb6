import type { Catalogue } from '../catalogue.ts'

export const imports: Catalogue['imports'] = {
  drop: '松开即可打开',
  dropHint: '会话日志、/export 生成的 ZIP，或装有它们的文件夹',
  notOnDisk: '这不是本机上的文件。请先保存，再把保存的文件拖进来。',
  opened: '已打开 {{count}} 个日志。',
  someKnown: '已打开 {{count}} 个日志，其中 {{known}} 个之前导入过。',
  known: '{{name}} 之前已导入。',
  updated: '已更新 {{name}} 的副本。',
  someUpdated: '已打开 {{count}} 个日志，其中 {{updated}} 个更新了之前的副本。',
  isCopy: '这是 {{when}} 的副本，{{name}} 此后已有变化。',
  update: '更新',
  loose: '零散文件',
  moreRefused: '另有 {{count}} 个无法打开。',
  remove: '移除导入',
  removeTitle: '移除这份导入？',
  removeHint_other: '将删除应用保存的 {{name}} 副本及其中的 {{count, number}} 个会话：',
  sessions: '将被移除的会话',
  more: '另有 {{count, number}} 个',
  untouched: '你导入的原文件不受影响。',
  onlyCopy: {
    gone: '原文件已不在 {{path}}，这可能是仅存的副本。',
    changed: '{{path}} 此后已有变化，这可能是其原有内容仅存的副本。',
  },
  confirmRemove: '移除',
  thisFile: '此文件',
}

export const welcome: Catalogue['welcome'] = {
  title: '把 DSH 日志拖到这里',
  hint: '在 {{home}} 下没有找到会话。把会话日志、/export 生成的 ZIP 或文件夹拖到窗口任意位置即可。',
  addFolder: '关注其他文件夹',
}

export const kinds: Catalogue['kinds'] = { session: '会话', fork: '分叉', subagent: '子代理', 'side-thread': '侧线程' }

export const list: Catalogue['list'] = {
  label: '按项目分组的会话',
  filter: '筛选会话',
  imports: '已导入',
  offer: { title: '{{agent}} 的会话保存在这里', accept: '添加 {{agent}} 的会话', decline: '暂不添加' },
  noProject: '无项目',
  orphan: '父会话缺失',
  unreadable: '无法读取',
  damaged: '已损坏',
  flawed: '有异常',
  wasInterrupted: '曾被中断',
  inBackground: '后台运行中',
  noTurns: '没有对话',
  outcome: '最后一轮',
  anyOutcome: '任何结果',
  states: { failures: '有失败', concerns: '有疑点', interrupted: '曾被中断', damaged: '有损坏' },
  noMatch: '没有符合条件的会话',
  columns: {
    title: '会话',
    project: '项目',
    outcome: '结果',
    lastAt: '最近活动',
    turns: '轮数',
    toolCalls: '调用',
    failures: '失败',
    tokens: 'Token',
    cost: '费用',
  },
}
