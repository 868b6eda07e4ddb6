import type { Catalogue } from '../catalogue.ts'

export const screens: Catalogue['screens'] = {
  label: '页面',
  sessions: '会话',
  failures: '失败',
  usage: '用量',
  health: '健康',
  agents: '代理',
  inbox: '收件箱',
  settings: '设置',
}

export const commands: Catalogue['commands'] = {
  open: '打开日志…',
  'new-session': '新建会话…',
  'new-agent': '新建代理…',
  agents: '代理',
  inbox: '收件箱',
  sessions: '会话',
  'open-folder': '打开文件夹…',
  'all-sessions': '全部会话',
  failures: '所有会话的失败',
  usage: '用量与费用',
  health: '日志健康与修复',
  'share-session': '导出会话…',
  'share-row': '将此行复制为 Markdown…',
  'save-report': '保存报告',
  samples: '打开示例会话',
  settings: '设置',
  help: '快捷键',
  search: '搜索所有会话',
  back: '后退',
  forward: '前进',
}

export const help: Catalogue['help'] = {
  screens: '切换页面',
  landmarks: '转到下一个列表或窗格',
  search: '搜索所有会话，或运行命令',
  open: '打开日志',
  find: '在本会话中查找',
  rows: '下一行、上一行',
  failures: '下一个、上一个失败',
  share: '将所选行复制为 Markdown',
  zoom: '放大、缩小时间线（或 Ctrl + 滚轮）',
  pan: '平移时间线（或拖动）',
  fit: '显示整个会话',
  deselect: '取消选择',
  rename: '重命名会话',
  pin: '置顶或取消置顶',
  archive: '归档或恢复',
  history: '后退、前进',
}

export const status: Catalogue['status'] = {
  looking: '正在查找会话…',
  indexing: '正在建立索引，还剩 {{count, number}} 个',
  indexed_other: '已索引 {{count, number}} 个会话',
  importing: '正在复制 {{name}}',
  problems_other: '{{count}} 个问题',
}

export const restarted: Catalogue['restarted'] = {
  engine: '引擎意外停止，已重新启动。你的位置没有变。',
  viewer: '日志读取线程意外停止，已重新启动。你的位置没有变。',
  library: '索引线程意外停止，已重新启动。你的位置没有变。',
}
