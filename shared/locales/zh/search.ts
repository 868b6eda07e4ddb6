import type { Catalogue } from '../catalogue.ts'

export const search: Catalogue['search'] = {
  placeholder: '搜索所有会话，或输入命令',
  results: '结果',
  none: '没有同时包含这些词的内容。',
  indexing: '部分会话仍在建立索引。',
  more: '还有更多结果，再加一个词可缩小范围。',
  role: '位置',
  anyRole: '任何内容',
  roles: {
    prompt: '提示词',
    answer: '回答',
    call: '工具参数',
    output: '工具输出',
    report: '子代理的汇报',
    error: '模型的错误',
    title: '标题',
  },
  failed: '失败',
}

export const hitLabels: Catalogue['hitLabels'] = {
  id: '会话 ID',
  title: '标题',
  prompt: '提示词',
  answer: '回答',
  report: '汇报',
  error: '错误',
}
