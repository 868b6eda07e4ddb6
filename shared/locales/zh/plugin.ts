import type { Catalogue } from '../catalogue.ts'

export const plugin: Catalogue['plugin'] = {
  label: '插件',
  hint: '让 DSH 自己的代理能读取彼此的会话、互发消息，并启动 herdr 代理。关闭本窗口后它仍然工作。',
  states: {
    missing: '未安装',
    outdated: '已安装，但来自其他版本',
    installed: '已安装，尚无运行中的 DSH 加载它',
    broken: '已安装，但无法工作',
    loaded: '已安装，DSH 已加载',
  },
  install: '安装…',
  reinstall: '重新安装…',
  update: '更新…',
  remove: '移除…',
  titles: { install: '安装插件', remove: '移除插件' },
  effects: {
    install: '插件的一份副本会放入 {{folder}}。',
    remove: '{{folder}} 中的副本会被删除，除非 DSH 自己的插件列表中还有它。',
  },
  change: 'DSH 的补丁文件将作如下修改，旁边会保留一份备份：',
  noChange: 'DSH 的补丁文件保持不变。',
  confirm: { install: '安装', remove: '移除' },
  desktop: '在 DSH 桌面应用中，选择 Plugins > Add plugin，并指定此文件夹：',
}
