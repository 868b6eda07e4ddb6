import type { Catalogue } from '../catalogue.ts'

export const inbox: Catalogue['inbox'] = {
  waiting: '{{count}} 项待处理',
  none: '没有会话在等你',
  noneHint: '所有会话的审批、提问和未送达的消息都会出现在这里。',
  approval: '允许 {{tool}}？',
  someApproval: '审批',
  question: '提问',
  unreadable: '此版本无法读取该会话的请求。请在 DSH 中答复。',
  readOnly: '此会话是只读的。一旦允许，它就能修改文件，包括其他会话正在处理的文件。',
  lines: '共 {{count, number}} 行',
  blankLines: '⋯ {{count, number}} 个空行 ⋯',
  allow: '允许一次',
  reject: '拒绝',
  answer: '回答',
  skip: '跳过',
  skipRest: '跳过其余',
  other: '其他答案',
  yourAnswer: '你的回答',
  readingCall: '正在从日志读取这次调用…',
  noCall: '无法从日志读出这次调用。请先在 DSH 中查看，再决定是否允许。',
  cut: '最后 {{count, number}} 个字符未显示。',
}
