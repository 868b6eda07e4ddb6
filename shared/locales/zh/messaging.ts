import type { Catalogue } from '../catalogue.ts'

export const presences: Catalogue['presences'] = {
  running: '运行中',
  waiting: '等你处理',
  live: '空闲',
  cold: '未加载',
  idle: '空闲',
}

export const link: Catalogue['link'] = {
  connecting: '正在查找 DSH…',
  connected: 'DSH 已连接',
  off: 'DSH 未连接',
  stalled: 'DSH 没有响应',
  signIn: 'DSH 需要登录',
  otherHome: 'DSH 使用另一个主目录',
  problem: 'DSH 无法使用',
}

export const composer: Catalogue['composer'] = {
  label: '发给此会话的消息',
  placeholder: '给此会话发消息',
  send: '发送',
  mode: '投递方式',
  cancelTurn: '取消本轮',
  unarchive: '取消归档',
  parkedFirst_other: '{{count}} 条待处理的消息会先运行。',
  runParked_other: '立即运行',
  effects: {
    running: { queue: '本轮结束后，它会单独占一轮。', steer: '正在运行的工具结束后，它会在下一步加入本轮。' },
    waiting: {
      queue: '本轮正在等你处理；本轮结束后，它会单独占一轮。',
      steer: '它会加入本轮，但在你答复之前不会被读到。',
    },
  },
}

export const receipts: Catalogue['receipts'] = {
  label: '回执',
  sent: '已发出',
  accepted: '已接收',
  read: '第 {{turn}} 轮已读',
  answered: '已回答',
  noAnswer: '{{ending}}，没有回答',
  unconfirmed: '未确认',
  unconfirmedHint: '会话日志中没有这条消息。除非你要求，否则不会重发。',
  removed: '已移除',
  failedIn: '在第 {{turn}} 轮失败',
  neverRead: '失败：本轮在读到它之前就结束了',
  from: '来自',
  to: '发往',
  parked: { queue: '待处理', steer: '等待下一步' },
  remove: '移除',
  sendAgain: '重新发送',
  earlier: '显示更早的 {{count}} 条',
  fewer: '收起',
}

export const newSession: Catalogue['newSession'] = {
  title: '新建会话',
  folder: '工作文件夹',
  first: '第一条消息',
  start: '开始',
  hint: 'DSH 会使用其默认的模型和权限。',
  unconfirmed: '没有日志显示你的消息已送达。它保存在收件箱中。',
}

export const undelivered: Catalogue['undelivered'] = {
  causes: {
    unconfirmed: '消息未确认',
    'never-read': '消息未被读到',
    'ask-gone': '回答未送达',
    command: '命令未确认',
    'no-session': '没有会话的文本',
    'no-task': '没有任务的文本',
  },
  noTask: '它所属的任务已不在记录中。',
  noSession: '这里没有它所属会话的日志。',
  edit: '放入消息框',
  editInNew: '用于新会话',
  discard: '丢弃…',
  discardIt: '本应用没有在别处保存这段文本。',
  discardForGood: '永久丢弃',
  keep: '保留',
  dismissed: '已忽略但未送达：{{count}} 条',
}

export const aside: Catalogue['aside'] = {
  title: '在侧线程提问',
  fromTurn: '从第 {{turn}} 轮起在侧线程提问',
  question: '你的问题',
  ask: '提问',
  hint: '由会话的只读副本来回答。原会话不会改变，也看不到这段对话。',
}

export const relay: Catalogue['relay'] = {
  title: '转发给另一个会话',
  find: '按标题查找会话',
  to: '接收方',
  text: '要转发的内容',
  sendTo: '发送给 {{title}}',
}
