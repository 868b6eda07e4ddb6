import { composingErrors } from './composing-errors.ts'

const PASTE_THE_URL = '请把“dsh web”启动时打印的地址连同令牌粘贴到设置中。'
const REFUSED = 'DSH 拒绝了：{{detail}}'

export const messagingErrors = {
  ...composingErrors,
  'dsh-unreachable': {
    message: '{{name}} 上没有 DSH 应答。',
    fix: '请启动“dsh web”。如果它在别的地址运行，请把地址粘贴到设置中。',
  },
  'dsh-stalled': {
    message: '{{name}} 上的 DSH 没有响应。',
    fix: '它可能正忙，或在终端中被挂起。它恢复应答后会自动重新连接。',
  },
  'dsh-signed-out': { message: '{{name}} 上的 DSH 需要登录，而登录信息缺失或已过期。', fix: PASTE_THE_URL },
  'dsh-forbidden': { message: '{{name}} 上的 DSH 拒绝通过此地址访问。', fix: '请使用“dsh web”打印的 127.0.0.1 地址。' },
  'dsh-unknown-reply': {
    message: '{{name}} 上的服务器给出了此版本不认识的应答：{{detail}}',
    fix: '请确认这是“dsh web”的地址。如果是，请更新 DSH Companion，或把诊断页的问题报告发给我们。',
  },
  'dsh-no-reply': {
    message: '{{name}} 上的 DSH 没有应答，操作可能已执行，也可能没有。',
    fix: '请先查看会话，再决定是否重试。',
  },
  'dsh-other-home': {
    message: '{{name}} 上的 DSH 把会话存放在本应用没有读取的文件夹中。',
    fix: '请在设置的“文件夹”中添加那个 DSH 的主目录，或用相同的 DSH_HOME 启动本应用。',
  },
  'no-home': {
    message: '{{name}} 中没有 DSH 会话。',
    fix: '请先运行一次 DSH、把 DSH_HOME 设为其主目录，或在设置中添加会话所在的文件夹。',
  },
  'bad-address': { message: '这不是 http 或 https 地址。', fix: PASTE_THE_URL },
  'bad-web-url': {
    message: 'DSH_WEB_URL 不是 http 或 https 地址。',
    fix: '请把它设为“dsh web”打印的地址，或取消设置，然后重新启动本应用。',
  },
  'store-unusable': {
    message: '无法使用 {{name}} 中的已发消息记录：{{detail}}',
    fix: '请确认磁盘还有空间。如果文件已损坏，把它移走即可开始新的记录。',
  },
  'empty-body': { message: '消息是空的。', fix: '请先写点内容。' },
  'too-long': {
    message: '消息有 {{length, number}} 个字符，上限是 {{max, number}}。',
    fix: '请缩短，或存成文件后发送其路径。没有截断或发送任何内容。',
  },
  'not-found': {
    message: '正在运行的 DSH 没有会话 {{name}}。',
    fix: '请检查 id。其他主目录中的会话需要那个主目录的 DSH。',
  },
  'not-messageable': { message: '此会话是子代理，只接受其父会话的消息。', fix: '请给父会话发消息，或在侧线程提问。' },
  archived: { message: '此会话已归档，DSH 会丢弃发给它的消息。', fix: '请先取消归档。' },
  'resume-disabled': {
    message: '此会话未加载，且已关闭唤醒未加载的会话。',
    fix: '请先在 DSH 中打开它，或在设置中开启“唤醒未加载的会话”。',
  },
  'maybe-cold': {
    message: '此版本的 DSH 不说明会话是否已加载，且已关闭唤醒未加载的会话。',
    fix: '请先在 DSH 中给它发一条消息，或在设置中开启“唤醒未加载的会话”。',
  },
  'self-send': { message: '会话不能给自己发消息。', fix: '请选择其他会话。' },
  'imitates-frame': { message: '文本中含有跨会话消息框的某一行，接收方可能误认发送者。', fix: '请删掉那一行。' },
  rejected: { message: REFUSED, fix: '请在 DSH 自己的界面中打开该会话，查看它需要什么。' },
  'no-model': { message: REFUSED, fix: '请在 DSH 中为此会话选择模型，并检查其 API 密钥。' },
  'writer-held': { message: REFUSED, fix: '另一个 DSH 正打开着此会话。请关闭它，或改为连接它。' },
  'no-fork': { message: '此会话还没有完成任何一轮，DSH 暂时无法复制它。', fix: '请等它完成一轮后再问。' },
  'not-parked': { message: '那条消息已不在等待。', fix: '会话已读到它，或它已在别处被移除。' },
  'side-unsafe': {
    message: '未能确保侧线程安全，因此没有发送任何内容。{{detail}}',
    fix: '请重试。在成功之前，该侧线程在 DSH 中可能不是只读的。',
  },
  'not-read-only': {
    message: '此侧线程的日志没有显示它是只读的。',
    fix: '从 DSH Companion 给它发一条消息即可恢复只读。',
  },
  'already-answered': { message: '它已被答复，或所在的一轮已结束。', fix: '会话明细中可以看到结果。' },
}
