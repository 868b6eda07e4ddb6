import type { Catalogue } from '../catalogue.ts'

export const alertSettings = {
  sessionLimit: {
    label: '单个会话的限额',
    hint: '包含其子代理。每个任务也单独适用此限额。填 5 表示任一货币各 5，也可以填 $5 + ¥30。留空则不限。',
  },
  dayLimit: { label: '每日限额', hint: '自午夜起所有会话和任务的合计。留空则不限。' },
  atLimit: {
    label: '达到限额时',
    hint: '只要本应用在运行，限额就有效，窗口关闭也一样。你给已停止的会话发消息，它就可以再花一份限额。',
  },
  notifyWaiting: { label: '有事等你处理时通知', hint: '审批、提问，或任务受阻。' },
  notifyGoingWrong: { label: '正在出问题时通知', hint: '正在运行的一轮陷入循环、卡住，或长时间没有动静。' },
  notifyEndedBadly: { label: '异常结束时通知', hint: '失败、意外中止，或声称了日志无法证明的结果。' },
  notifyFinished: { label: '完成时通知', hint: '一轮或一个任务正常结束，且没有仍在运行的部分。' },
}

export const limits: Catalogue['limits'] = {
  outcomes: {
    reached: { session: '已达到费用限额', day: '已达到每日费用限额' },
    stopped: { session: '因达到费用限额而停止', day: '因达到每日费用限额而停止' },
    'not-stopped': { session: '已超出费用限额，但未能停止', day: '已超出每日费用限额，但未能停止' },
    uncounted: { session: '无法执行费用限额', day: '无法执行每日费用限额' },
  },
  spent: { session: '当时已花费 {{spent}}，限额为 {{limit}}。', day: '当天已花费 {{spent}}，限额为 {{limit}}。' },
  goOn: '你发一条消息即可继续，并可再花一份限额。',
  unpriced: '部分请求没有价格，因此未计入。请在“用量 > 价格”中填写。',
  otherCurrency: '它已花费 {{spent}}，而该货币没有设置限额。',
  change: '修改限额',
}

export const tray: Catalogue['tray'] = {
  open: '打开 DSH Companion',
  inbox: '收件箱（{{count}}）',
  quit: '退出',
  tip: 'DSH Companion：收件箱中有 {{count}} 项',
  staysTitle: 'DSH Companion 仍在守候',
  staysBody: '还有工作在进行，因此它留在托盘中。再次启动即可恢复窗口。',
}

export const alertErrors = {
  'still-running': { message: '已要求 DSH 停止它，但它仍在运行。', fix: '请在 DSH 中停止它，或结束 DSH。' },
  'out-of-reach': { message: '本应用只能读取该代理的记录，无法停止它。', fix: '请在它自己的终端中停止它。' },
  'notifications-refused': {
    message: '系统拒绝了上一条通知：{{detail}}',
    fix: '请在系统设置中允许 DSH Companion 发送通知。所有事项仍可在收件箱中查看。',
  },
  'no-notifications': {
    message: '此桌面不提供通知。',
    fix: '在 Linux 上，请安装 libnotify 和通知服务。所有事项仍可在收件箱中查看。',
  },
}
