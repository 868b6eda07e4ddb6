import type { Catalogue } from '../catalogue.ts'

export const cancel = '取消'
export const close = '关闭'
export const dismiss = '知道了'
export const copy = '复制'
export const copied = '已复制。'
export const saved = '已保存为 {{path}}'
export const retry = '重试'
export const resize = '调整窗格大小'
export const earlierRows = '显示更早的行'
export const laterRows = '显示之后的行'
export const untitled = '未命名会话'
export const clearFilters = '清除筛选'

export const units: Catalogue['units'] = {
  ms: '{{value}} 毫秒',
  s: '{{value}} 秒',
  min: '{{value}} 分钟',
  h: '{{value}} 小时',
  d: '{{value}} 天',
}

export const counts: Catalogue['counts'] = {
  turns_other: '{{count, number}} 轮',
  calls_other: '{{count, number}} 次调用',
  failures_other: '{{count, number}} 次失败',
  sessions_other: '{{count, number}} 个会话',
  subagents_other: '{{count, number}} 个子代理',
  causes_other: '{{count, number}} 种原因',
  attachments_other: '{{count, number}} 个附件',
  times_other: '{{count, number}} 次',
  tokens: '{{value}} token',
}

export const dates: Catalogue['dates'] = {
  label: '日期',
  any: '任何时间',
  today: '今天',
  week: '最近 7 天',
  month: '最近 30 天',
  custom: '指定范围…',
  from: '从',
  to: '到',
}
