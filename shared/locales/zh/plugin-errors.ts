const INSTALL = '请在“设置 > 代理工具”中安装，或运行 "dsh-companion plugin install"。'

export const pluginErrors = {
  'patch-unusable': { message: '无法修改 {{name}}：{{detail}}', fix: '请修正该文件后重试。它没有被改动。' },
  'not-confirmed': { message: '没有做任何改动。', fix: '请回答 y，或加上 --yes。' },
  'plugin-missing': { message: '{{name}} 中尚未安装插件。', fix: INSTALL },
  'plugin-outdated': { message: '已安装的插件来自另一个版本。', fix: INSTALL },
  'plugin-unloaded': {
    message: '没有正在运行的 DSH 加载了插件。',
    fix: '请启动 DSH。如果它已在运行，请重启它，并在其输出中查找 dsh-companion 的消息。',
  },
  'plugin-broken': {
    message: '插件在 DSH 中无法工作（{{detail}}）。',
    fix: '请重新安装并重启 DSH。如果仍然不行，请附上此消息反馈。',
  },
  'no-sign-in': {
    message: '此 DSH 没有可由插件转交的登录凭据。它的桌面应用可能没有这种凭据。',
    fix: '会话仍可阅读，工具也可使用；若要在本应用中发送和回答，请改为运行“dsh web”。',
  },
  'tools-off': { message: '代理工具已关闭。', fix: '用户可在“设置 > 代理工具”中开启。' },
  'plugin-stale': { message: 'DSH 仍在运行插件的旧副本。', fix: '请重启 DSH。' },
  'plugin-twice': {
    message: '插件被挂载了两次，第二次不起作用。',
    fix: '请移除其中一个：cordis.patch.yml 中的条目，或 DSH 插件列表中的包。',
  },
  'tool-taken': {
    message: '其他插件已提供这些工具，因此不再提供我们的：{{name}}。',
    fix: '请从 DSH 中移除 dsh-cross-session、dsh-herdr 或 dsh-developer，然后重启。',
  },
  'service-missing': {
    message: '此 DSH 缺少服务 {{name}}，{{detail}} 需要它。',
    fix: '请使用 DSH 的 web 或 desktop 配置，或添加提供该服务的插件。',
  },
  'tools-stopped': {
    message: 'DSH Companion 的引擎在调用期间停止，正在重启。',
    fix: '它可能已经执行了操作。再次发送或启动之前请先查看。',
  },
  'bad-arguments': { message: '参数有误：{{detail}}', fix: '请更正后重新调用。' },
  'more-privileged': {
    message: '那个会话的权限（{{name}}）高于本会话（{{detail}}）。',
    fix: '请在此处作答以供读取，或请用户转发。',
  },
  'reply-loop': {
    message: '自用户上次发言以来，本会话已向那个会话发送了 {{max}} 条消息。',
    fix: '请到此为止，并向用户说明现状。',
  },
  'not-approved': {
    message: '这需要用户批准，但未获批准（{{detail}}）。',
    fix: '请勿另寻他法。用户可在 DSH Companion 的设置中预先允许。',
  },
  'dialog-for-user': {
    message: '代理正在显示对话框，只有用户可以作答。',
    fix: '它在 DSH Companion 的收件箱中。代理结束时会通知本会话。',
  },
  'outside-workspace': { message: '{{name}} 不是本会话工作区内的文件。', fix: '请让用户把日志复制到工作区中。' },
}
