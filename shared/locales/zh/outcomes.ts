import type { Catalogue } from '../catalogue.ts'

export const endings: Catalogue['endings'] = {
  completed: '已完成',
  error: '失败',
  aborted: '已取消',
  open: '未结束',
  interrupted: '被中断',
  'max-tokens': '达到输出上限',
  blocked: '被阻止',
  unanswered: '未作答',
  refused: '被模型拒绝',
  forked: '已分叉',
}

export const decisions: Catalogue['decisions'] = {
  'allowed-once': '已批准',
  rejected: '审批被拒绝',
  cancelled: '审批已取消',
  unavailable: '无人审批',
  policy: '被策略拒绝',
  waiting: '审批未答复',
}

export const todoStates: Catalogue['todoStates'] = {
  pending: '待办',
  unfinished: '未完成',
  in_progress: '进行中',
  completed: '已完成',
}

export const outcomes: Catalogue['outcomes'] = {
  ok: '成功',
  background: '未记录结束',
  'subagent-failed': '子代理失败',
  'nested-error': '内部出错',
  'tool-error': '工具错误',
  exit: '命令失败',
  'hidden-failure': '失败被掩盖',
  signal: '被终止',
  timeout: '超时',
  'shell-reset': 'shell 已重置',
  'model-error': '模型错误',
  'turn-error': '本轮出错',
  retry: '已重试',
  'no-result': '没有结果',
  unknown: '结果未知',
  'not-started': '未开始',
  'no-match': '无匹配',
  rejected: '被你拒绝',
  cancelled: '已取消',
  stopped: '已停止',
}

export const exitCode = '退出码 {{code}}'
export const killedBy = '被 {{signal}} 终止'
export const timedOutAfter = '超时，{{duration}}'
