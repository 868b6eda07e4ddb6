import type { Catalogue } from '../catalogue.ts'

export const search: Catalogue['search'] = {
  placeholder: '搜索所有会话，或输入命令',
  results: '结果',
  none: '没有同时包含这些词的内容。',
  indexing: '部分会话仍在建立索引。',
  more: '还有更多结果，再加一个词可缩小范围。',
}

export const hitLabels: Catalogue['hitLabels'] = {
  title: '标题',
  prompt: '提示词',
  answer: '回答',
  report: '汇报',
  error: '错误',
}
