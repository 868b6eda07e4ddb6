import type { Catalogue } from '../catalogue.ts'

const BY_NAME = 'DSH 按文件名判断格式，因此会拒绝此日志。内容没有丢失。'

export const findings: Catalogue['findings'] = {
  'torn-tail': {
    title: '日志在写入中途结束',
    explanation: '最后 {{bytes, number}} 字节没有写完，常见于崩溃或断电之后。此前的内容完好。',
  },
  'recovered-frame': {
    title: '有一帧损坏，其文本已恢复',
    explanation:
      '第 {{frame}} 帧未通过校验，因此 DSH 会拒绝此日志。从中读出的行标为“未验证”，其文本可能有变。前后的帧完好。',
  },
  'lost-frame': {
    title: '跳过了一个损坏的帧',
    explanation:
      '第 {{frame}} 帧（{{bytes, number}} 字节）无法解码，因此 DSH 会拒绝此日志。其中的事件已丢失，之后的内容照常读取。',
  },
  'bad-json': {
    title: '有一行不是 JSON 事件',
    explanation: '已跳过第 {{line}} 行。如果这是 DSH 的日志，DSH 会在此停止读取，或拒绝加载。',
  },
  'long-line': {
    title: '有一行过大，无法显示',
    explanation: '第 {{line}} 行超出本应用对单行的限制，已跳过：此处和统计中都缺少该事件。文件中仍保留该行，无需修复。',
  },
  'bad-utf8': {
    title: '有一行不是有效的 UTF-8',
    explanation: '第 {{line}} 行含有非文本字节，已用替代字符显示，并标为“未验证”。',
  },
  'no-header': {
    title: '缺少会话头',
    explanation: '第一行本应写明会话、所在文件夹和格式。没有它 DSH 会拒绝此日志，但事件仍可读取。',
  },
  'frame-bounds': {
    title: '分帧方式与 DSH 不同',
    explanation:
      'DSH 要求会话头独占一帧、最后一帧以完整的行结束，否则会拒绝日志。它多半被其他工具重新压缩过。内容没有丢失。',
  },
  'not-compressed': { title: '扩展名是 .zstd，内容却是纯文本', explanation: BY_NAME },
  'not-plain': { title: '扩展名是 .jsonl，内容却已压缩', explanation: BY_NAME },
  'seq-rewind': {
    title: '第二个分支：另一个写入方从更早的位置继续',
    explanation:
      '事件编号从 {{from}} 退回到 {{to}}，这是两个 DSH 主机写同一会话造成的。DSH 会拒绝这样的日志。两个分支会先后显示。',
  },
  'seq-switch': {
    title: '另一个分支继续',
    explanation: '事件编号从 {{from}} 变为 {{to}}，即另一个写入方上次停下的位置。',
  },
  'seq-gap': {
    title: '此处缺少事件',
    explanation: '事件编号从 {{from}} 跳到 {{to}}。DSH 会在此停止读取，或拒绝此日志。',
  },
  'unknown-event': {
    title: '本应用不认识的事件',
    explanation: '更新的 DSH 或某个插件写入了“{{type}}”，它作为原始事件保留。DSH 能否打开此日志，请看“健康”页面。',
  },
  'newer-version': {
    title: '更新的日志格式',
    explanation: '此日志的格式为 {{version}}，按格式 4 读取，部分事件可能以原始形式显示。',
  },
  'version-mismatch': {
    title: '文件名与会话头不一致',
    explanation: '文件名表示格式 {{named}}，会话头表示格式 {{version}}。以会话头为准。',
  },
  'missing-cut': {
    title: '继承历史的终点没有标记',
    explanation:
      '会话头表明此会话接续另一个会话，却没有标出自身部分从哪里开始。DSH 会拒绝这样的日志。全部内容都计入此会话。',
  },
  'misplaced-descriptor': {
    title: '线程的描述符落在继承部分中',
    explanation:
      '旧版 DSH-better-sidebar 插件把它提前写了一个事件，因此 DSH 将此线程列为损坏，无法恢复。对话内容完整。',
  },
  'missing-descriptor': {
    title: '此子代理没有描述符',
    explanation: '没有描述符，DSH 会将它列为损坏，无法恢复。对话内容完整。',
  },
  'byte-order-mark': {
    title: '会话头前有字节顺序标记',
    explanation: '它由编辑器添加，DSH 因此认不出会话头。内容没有丢失。',
  },
  'blank-line': {
    title: '有空行',
    explanation: '第 {{line}} 行是空行。DSH 会在此停止读取，或拒绝此日志。内容没有丢失。',
  },
  'bad-header': {
    title: '会话头的字段缺失或有误',
    explanation: '由于第一行中的“{{type}}”，DSH 不会把这个文件当作会话。',
  },
  'bad-event': {
    title: '事件没有有效的编号',
    explanation: '第 {{line}} 行不是带有下一个“seq”的事件，DSH 会在此停止读取，或拒绝此日志。它是其他工具写入的。',
  },
  'bad-magic': {
    title: '有一帧的起始标记损坏',
    explanation: '第 {{frame}} 帧的魔数已损坏，因此 DSH 会拒绝此日志。它的校验和无误，内容没有丢失。',
  },
  'foreign-event': {
    title: 'DSH 0.2.1 不认识的事件',
    explanation:
      '某个插件或更新的 DSH 在第 {{line}} 行写入了“{{type}}”，且没有标为可忽略。只有认识它的 DSH 才能打开此日志。',
  },
  'unconvertible-event': {
    title: 'DSH 无法转换的事件',
    explanation:
      '第 {{line}} 行的“{{type}}”不属于这种旧格式的事件。从 0.1.5 起，即使该事件标为可忽略，DSH 也会拒绝这样的日志。',
  },
  'extra-member': {
    title: '事件带有 DSH 不允许的字段',
    explanation: '第 {{line}} 行的“{{type}}”带有“{{member}}”，它是插件或其他版本添加的。对话是完整的。',
  },
  'missing-member': {
    title: '事件缺少 DSH 需要的字段',
    explanation: '第 {{line}} 行的“{{type}}”缺少“{{member}}”。',
  },
  'wrong-member': {
    title: '事件带有 DSH 不允许的值',
    explanation: '第 {{line}} 行的“{{type}}”中，“{{member}}”的值不对。它可能是插件写入的，或者这一行被编辑过。',
  },
  'unknown-source': {
    title: '消息来自 DSH 不认识的来源',
    explanation: '第 {{line}} 行的“{{type}}”中，“{{member}}”不是这种格式所定义的值，多半是插件自定义的。对话是完整的。',
  },
  'no-call-id': {
    title: '调用没有 ID',
    explanation:
      '第 {{line}} 行的“{{type}}”没有“{{member}}”，模型服务商发来不带 ID 的调用时就会这样。DSH 无法把调用与结果配对。对话是完整的。',
  },
  'old-descriptor': {
    title: '子代理的描述符版本较旧',
    explanation: '第 {{line}} 行的“{{type}}”是版本 2，而 DSH 从 0.1.5 起只接受版本 3。对话是完整的。',
  },
  'new-descriptor': {
    title: '子代理的描述符适用于更新的 DSH',
    explanation:
      '第 {{line}} 行的“{{type}}”不是版本 2，因此 DSH 0.1.0 会认为该子代理已损坏。请更新 DSH，或撤销提升版本的那次修复。',
  },
  'later-release': {
    title: '由 0.1.0 之后的 DSH 写入',
    explanation: 'DSH 0.1.0 不接受第 {{line}} 行这样的“{{type}}”。写入它的版本和当前版本都能打开此日志。',
  },
  'before-step': {
    title: '消息出现在所属步骤之前',
    explanation:
      '第 {{line}} 行的“{{type}}”在步骤开始之前就向模型提供了内容。从 0.1.5 起，DSH 无法转换这样的日志。对话是完整的。',
  },
  'turn-order': {
    title: '事件不在所属的轮次或步骤内',
    explanation: '第 {{line}} 行的“{{type}}”与当时进行中的轮次和步骤不符。之后事件的顺序未作检查。',
  },
  'call-order': {
    title: '调用与结果无法配对',
    explanation:
      '在第 {{line}} 行的“{{type}}”处，某个调用未经请求、没有结果，或与另一个调用的 ID 相同。之后事件的顺序未作检查。',
  },
  'unpaired-event': {
    title: '事件缺少与之对应的事件',
    explanation: '第 {{line}} 行的“{{type}}”与之前的事件重复，或者它所属的重试、命令或压缩中的其他事件与它不符。',
  },
  'no-system-prompt': {
    title: '系统提示词不是第一条消息',
    explanation: '第 {{line}} 行的“{{type}}”出现在其他消息之后，而会话并非以系统提示词开头。',
  },
  'bad-queue': {
    title: '提示词队列前后不符',
    explanation: '第 {{line}} 行的“{{type}}”取出了不在队列中的消息，或把同一条消息重复入队。DSH 无法继续该会话。',
  },
  'edited-answer': {
    title: '回答与流式输出的内容不一致',
    explanation:
      '第 {{line}} 行的“{{type}}”与组成它的分块不一致，编辑过后就会这样。当前版本的 DSH 能显示这种旧格式的会话，但会拒绝继续。',
  },
  'bad-reference': {
    title: '事件对其他事件的引用有误',
    explanation: '第 {{line}} 行的“{{type}}”所依据或替换的先前事件不存在，或与它不符。',
  },
  unreadable: { title: '无法作为日志读取', explanation: '请从备份恢复，或把它移出 sessions 文件夹。' },
  'stray-file': {
    title: '日志直接放在项目文件夹中',
    explanation: 'DSH 会把它当作已不再支持的目录结构。请把它移出 sessions 文件夹。',
  },
  'plain-among-compressed': {
    title: '压缩日志中混有纯文本日志',
    explanation:
      'DSH 的一个主目录中只能有一种。如果它是解压出的副本，请移出 sessions 文件夹；如果它是该会话唯一的日志，请换成压缩的副本。',
  },
  'compressed-among-plain': {
    title: '纯文本日志中混有压缩日志',
    explanation:
      'DSH 的一个主目录中只能有一种。如果它是多余的副本，请移出 sessions 文件夹；如果它是该会话唯一的日志，请换成纯文本的副本。',
  },
  'wrong-folder': {
    title: '不在会话头所指的文件夹中',
    explanation: 'DSH 要求此会话位于 {{path}}。请移到那里；如果它只是副本，请移出 sessions 文件夹。',
  },
  'duplicate-id': {
    title: '另一个会话有相同的 id',
    explanation: '{{path}} 的 id 与它相同。请把其中一个移出 sessions 文件夹。',
  },
}
