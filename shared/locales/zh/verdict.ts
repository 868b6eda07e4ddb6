import type { Catalogue } from '../catalogue.ts'

export const verdict: Catalogue['verdict'] = {
  dsh: { old: 'DSH 0.1.0', current: 'DSH 0.2.1' },
  checked: {
    old: '已按 DSH 0.1.0 的规则以及升级到 0.2.1 的要求检查：每个文件的位置、帧与校验和、会话头，以及事件的编号、字段和顺序。未检查附件和插件自己的数据。',
    current:
      '已按 DSH 0.2.1 的规则检查：每个文件的位置、帧与校验和、会话头、事件的编号、字段和顺序，以及旧格式的转换。未检查附件和插件自己的数据。',
  },
  plans: { mend: '修复', 'set-aside': '把文件移到一旁' },
  losses: { session: 'DSH 中将不再有这个会话。文件会保留。' },
  effects: {
    stops: 'DSH 无法启动',
    refused: 'DSH 拒绝加载',
    unknown: '本应用无法判断',
    upgrade: '升级后会被拒绝',
    loads: '可加载，有瑕疵',
    'other-agent': '不是 DSH 的日志',
  },
  changes: {
    reframe: '按 DSH 的方式重新压缩：会话头独占一帧，其余每帧都是完整的行。',
    compress: '按 DSH 的方式压缩。',
    decompress: '写成纯文本。',
    rename: '改用与内容相符的文件名。',
    'cut-tail': '去掉未写完的结尾（{{bytes, number}} 字节），保留其中能完整读出的 {{events, number}} 个事件。',
    'drop-mark': '去掉会话头前的字节顺序标记。',
    'drop-blank': '去掉 {{lines, number}} 个空行。',
    'mark-ignorable': '将 {{events, number}} 个“{{type}}”事件标为可忽略，不认识它的 DSH 会保留并跳过它们。',
    'drop-recovery':
      '去掉另一个 DSH 把这一轮记为中断时写下的 {{events, number}} 个事件（从第 {{line}} 行起）。其中没有对话内容。',
    'move-cut': '把继承历史的终点从事件 {{from}} 移到 {{to}}，使描述符及其前面的目录记录归线程自己所有。',
  },
}
