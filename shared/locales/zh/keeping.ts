import type { Catalogue } from '../catalogue.ts'

export const keeping: Catalogue['keeping'] = {
  groups: { active: '进行中', pinned: '已置顶', archived: '已归档' },
  rename: '重命名…',
  renameTitle: '重命名会话',
  name: '标题',
  save: '重命名',
  pin: '置顶',
  unpin: '取消置顶',
  archive: '归档',
  restore: '从归档恢复',
  archived: '“{{name}}”已移到列表末尾的“已归档”。',
  busyTitle: '停止并归档？',
  busy: '“{{name}}”正在工作。归档会停止它的这一轮、后台任务和子代理。',
  stopAndArchive: '停止并归档',
}
