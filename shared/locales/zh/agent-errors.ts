const LOOK_FIRST = '请先查看代理的窗格，再决定是否重试。'

export const agentErrors = {
  'herdr-missing': {
    message: '未找到用于运行代理的 herdr。',
    fix: '请从 github.com/herdrdev/herdr 安装 herdr 0.9.0 或更高版本，或在设置中填写它的路径。',
  },
  'herdr-stopped': { message: 'herdr 服务没有运行。', fix: '请在终端中运行“herdr”或“herdr server”。' },
  'machine-down': {
    message: '无法连接机器 {{name}}：{{detail}}',
    fix: '请确认 ssh 无需交互即可连上，且那台机器上运行着 herdr。',
  },
  'herdr-too-old': {
    message: '需要 herdr {{name}} 或更高版本，当前是 {{detail}}。',
    fix: '请更新 herdr 并重启其服务。',
  },
  'herdr-mismatch': { message: 'herdr 程序与正在运行的服务版本不同。', fix: '请重启 herdr 服务。' },
  'herdr-garbled': { message: 'herdr 没有给出可用的应答，操作可能已执行，也可能没有：{{detail}}', fix: LOOK_FIRST },
  'herdr-refused': { message: 'herdr 拒绝了：{{detail}}', fix: '请改正它指出的问题后重试。' },
  'herdr-timeout': { message: 'herdr 未能按时完成：{{detail}}', fix: LOOK_FIRST },
  'agent-not-found': { message: 'herdr 中没有这个代理：{{detail}}', fix: '它可能已经退出。请查看代理列表。' },
  'pane-gone': { message: '代理已不在它的窗格中。', fix: '请恢复该任务；如果这种代理无法恢复，请新建任务。' },
  'agent-blocked': { message: '代理正在显示对话框或选择列表，因此没有发送。', fix: '请先在窗格中回答或关闭它。' },
  'editor-not-empty': {
    message: '{{name}} 的输入框里已有文字，提示会和它连在一起，因此没有发送。',
    fix: '请在窗格中发送或清除这些文字，然后重试。',
  },
  'editor-unrecognised': {
    message: '无法检查 {{name}} 的屏幕上是否有对话框或草稿，因此没有发送。',
    fix: '请查看窗格。如果输入框已就绪且为空，请选择“现在输入”，或加上 --go-ahead。',
  },
  'task-unsent': {
    message: '代理 {{name}} 还没有收到任务，因此没有发送后续消息。',
    fix: '请查看任务，其中说明了它在等什么。',
  },
  'nothing-to-send': { message: '任务 {{name}} 没有等待输入的提示。', fix: '请向它发送后续消息。' },
  'not-stopped': {
    message: '已要求代理 {{name}} 停止，但没有看到它停下。',
    fix: '请查看它的窗格。关闭任务会结束代理。',
  },
  'dialog-changed': {
    message: '代理的屏幕与你看到的不同，因此没有发送按键。',
    fix: '请阅读它现在显示的内容，再作答。',
  },
  'pane-size-unknown': {
    message: '无法测量此窗格的宽度，接管会同时改变它在 herdr 中的大小。',
    fix: '请同意调整，或直接在 herdr 中输入。',
  },
  'agent-stalled': { message: '代理对上一条提示没有可见的反应，提示可能已送达，也可能没有。', fix: LOOK_FIRST },
  'agent-busy': { message: '任务 {{name}} 仍在进行。', fix: '请等待或中断它。' },
  'agent-suspended': {
    message: '代理 {{name}} 已在窗格中挂起（例如按了 Ctrl+Z）。',
    fix: '请在它的窗格中输入 fg 让它继续，或关闭任务。',
  },
  'pane-in-use': {
    message: '重新启动 {{name}} 会关闭它的窗格，而代理正在那里做别的工作。',
    fix: '请等它做完，或在窗格中让它停下。',
  },
  'already-open': { message: '{{name}} 的代理仍在它的窗格中。', fix: '请向它发送后续消息。' },
  'other-herdr': {
    message: '任务 {{name}} 在另一个 herdr 会话中：{{detail}}。',
    fix: '要查看它的窗格或操作它，请让 HERDR_SESSION 或设置中的套接字指向该会话。',
  },
  'agent-failed': {
    message: '代理失败了：{{detail}}',
    fix: '请解决它指出的问题，再发送后续消息重试。',
  },
  'turn-interrupted': {
    message: '代理在完成之前被中断。',
    fix: '请查看它已做的更改；如需继续，请发送后续消息。',
  },
  'turn-cut-off': {
    message: '代理在完成之前意外中止。',
    fix: '请查看它已做的更改，再发送后续消息让它继续。如果它没有窗格，请先启动 herdr 或恢复任务。',
  },
  'answer-cut-off': {
    message: '代理的回答达到模型的输出上限而被截断。',
    fix: '请发送后续消息让它继续。',
  },
  'result-unknown': {
    message: '代理已停止，记录和 result.md 都没有说明工作结果。',
    fix: '请查看它的窗格和更改，或发送后续消息让它写出 result.md。',
  },
  'shell-busy': {
    message: '新窗格的 shell 在 {{max}} 秒后仍未启动完毕，因此没有启动代理。',
    fix: '请精简 shell 的启动文件，或在设置中提高 startTimeoutMs，然后重新启动任务。',
  },
  'shell-asks': {
    message: '新窗格的 shell 正在等待回答，因此没有启动代理：{{detail}}',
    fix: '请在窗格中回答，或让 shell 的启动文件不再提问，然后重新启动任务。',
  },
  'gone-before-task': {
    message: '任务发送之前，代理或 herdr 已停止。',
    fix: '没有发送任何内容。如仍需要，请重新启动它。',
  },
  'spawning-off': { message: '启动代理的功能已关闭。', fix: '请在设置的“代理”中开启。' },
  'not-started': { message: '代理没有启动：{{detail}}', fix: '请查看它的窗格。代理程序必须在 herdr 服务的 PATH 中。' },
  'name-taken': { message: '已有名为 {{name}} 的代理在运行。', fix: '请换一个名称，或留空。' },
  'queue-full': { message: '{{max}} 个名额都已占用，队列也已满。', fix: '请等某个代理结束，或在设置中提高上限。' },
  'queue-timeout': {
    message: '等待超时，仍没有空出名额。没有启动任何代理。',
    fix: '请回答或关闭受阻的代理，或在设置中提高上限。',
  },
  'already-queued': { message: '{{name}} 已在排队，因此这条没有发送。', fix: '请等它轮到，或先将它移出队列。' },
  'not-queued': { message: '{{name}} 不在队列中。', fix: '它可能刚刚轮到。请中断或关闭它。' },
  'already-started': {
    message: '{{name}} 正在进行，或已经收到过任务。',
    fix: '请发送后续消息、恢复它，或新建一个任务。',
  },
  'start-cut-short': { message: '代理启动之前，应用已停止。', fix: '没有发送任何内容。如仍需要，请重新启动它。' },
  'still-at-work': { message: '任务 {{name}} 仍在进行。', fix: '请等待或中断它。' },
  'bad-name': { message: '名称最多 {{max}} 个字符，且只能有一行。', fix: '请换一个较短的名称，或留空。' },
  'folder-not-allowed': { message: '{{name}} 不在允许代理工作的文件夹内。', fix: '请换一个文件夹，或在设置中允许它。' },
  'no-such-folder': { message: '{{name}} 在那台机器上不是文件夹。', fix: '请给出已存在的文件夹的完整路径。' },
  'no-such-machine': {
    message: '机器 {{name}} 尚未配置。',
    fix: '请在设置的“机器”中列出它，并填写 SSH 目标或标为已挂载。',
  },
  'no-such-model': {
    message: '{{name}} 既不是 {{detail}} 中的别名，也不是 provider/model 形式。',
    fix: '请准确拼写别名，或留空以使用代理自己的模型。',
  },
  'takes-no-model': {
    message: '不能为 {{name}} 选择模型或思考级别。',
    fix: '请留空，或把该代理自己的选项作为额外参数传入。',
  },
  'takes-no-effort': { message: '不能为 {{name}} 选择思考级别。', fix: '请留空，并在该代理自己的配置中设置。' },
  'no-such-effort': { message: '{{name}} 没有这个思考级别。', fix: '请从 {{detail}} 中选择。' },
  'model-needs-provider': {
    message: '{{name}} 的模型须写成 provider/model 形式。',
    fix: '请按此形式填写，或留空以使用代理自己的模型。',
  },
  'bad-spawn': { message: '“{{name}}”的值无法使用。', fix: '它不能为空或过长，也不能含控制字符。' },
  'command-too-long': {
    message: '文本超出了 herdr 命令行的长度；在 Windows 上，命令行最多 32,767 个字符。',
    fix: '请把它存入文件，再给出文件名。没有截断或发送任何内容。',
  },
  'prompt-too-long': {
    message: '文本有 {{length, number}} 字节，上限是 {{max, number}}。',
    fix: '请把它存入文件，再给出文件名。没有截断或发送任何内容。',
  },
  'no-such-kind': { message: 'herdr 不认识名为 {{name}} 的代理种类。', fix: '请在设置中选择其他默认种类。' },
  'git-failed': {
    message: 'git 出错：{{detail}}',
    fix: '请先解决 git 指出的问题再重试。新建工作树需要至少有一次提交的仓库。',
  },
  'snapshot-failed': {
    message: '无法创建或读取文件夹的快照：{{detail}}',
    fix: '请确认磁盘有空间，并让 git 忽略你无权读取的文件。没有快照就不会发送提示词。',
  },
  'too-many-files': {
    message: '仓库中的文件超过 {{max}} 个，无法创建快照。',
    fix: '请让 git 忽略生成的文件，或为代理创建工作树。',
  },
  'snapshots-deleted': {
    message: '此任务的快照已在关闭 30 天后删除。',
    fix: '仍可查看它的差异。',
  },
  'no-such-round': {
    message: '任务没有这一轮，它共有 {{max}} 轮。',
    fix: '轮次从 1 开始计。',
  },
  'not-changed': {
    message: '代理没有改动 {{name}}，或不是在那一轮改动的。',
    fix: '请按任务差异中的写法给出路径，从仓库顶层算起。',
  },
  'not-kept': {
    message: '没有保留 {{name}} 的早先版本。',
    fix: '快照不含被忽略的文件和很大的文件；0.1.0 或 dsh-herdr 的任务开始时没有快照。',
  },
  'nothing-to-undo': {
    message: '{{name}} 没有被恢复过，因此无可撤销。',
    fix: '没有改动任何内容。',
  },
  'restore-blocked': {
    message: '无法恢复 {{name}}，因为 {{detail}} 占了它的位置。',
    fix: '请先把它移开，然后重试。',
  },
  'restore-at-work': {
    message: '{{name}} 仍在处理这些文件。',
    fix: '请等它这一轮结束，或中断它。',
  },
  'no-such-branch': { message: '仓库中没有本地分支 {{name}}。', fix: '请选择“git branch”列出的分支。' },
  'bad-attempts': { message: '尝试的数量只能是 1 到 {{max}}。', fix: '请给出这个范围内的数量。' },
  'bad-attempt-list': {
    message: '{{name}} 只能有一个值，或为 {{max}} 个尝试各给一个值。',
    fix: '请用逗号分隔。留空表示使用默认值。',
  },
  'set-up-failed': {
    message: '准备命令失败，因此没有启动代理：{{detail}}',
    fix: '它的输出在 {{name}}。请修正后重新启动任务。',
  },
  'set-up-timeout': {
    message: '准备命令没有按时结束，因此没有启动代理。',
    fix: '它的输出在 {{name}}。如果需要更长时间，请在设置中提高上限。',
  },
  'check-needs-git': {
    message: '检查需要 git 仓库，而 {{name}} 不在仓库中。',
    fix: '请在那里运行“git init”，或不带检查启动任务。',
  },
  'no-check': {
    message: '{{name}} 启动时没有指定检查。',
    fix: '请在窗口中为该任务添加检查，或在启动任务时用 --check 指定。',
  },
  'cannot-check': {
    message: '{{name}} 正在工作、尚未开始或已经关闭。',
    fix: '只有未关闭且一轮工作已结束的任务才能检查。',
  },
  'no-commit': {
    message: '{{name}} 所在的仓库还没有提交。',
    fix: '工作树需要至少一个提交。请先提交，或不使用工作树。',
  },
  'unmerged-work': {
    message: '工作树没有删除。其中有：{{detail}}。',
    fix: '请保存需要的内容，或确认删除。分支总会保留。',
  },
  'work-changed': {
    message: '询问之后工作树又有变化，因此没有删除。现在其中有：{{detail}}。',
    fix: '请保存需要的内容，或再次确认删除。分支总会保留。',
  },
  'work-for-user': {
    message: '工作树没有删除。其中有：{{detail}}。',
    fix: '只有用户才能在 DSH Companion 中丢弃文件。关闭任务时请不要带 remove_worktree。若只有未合并的提交，则需要 force。',
  },
  'worktree-in-use': {
    message: '{{name}} 正在这个工作树中工作，或正等着在其中工作。',
    fix: '请等它结束，或先关闭它。',
  },
  'task-not-found': { message: '没有任务或代理 {{name}}。', fix: '请查看代理列表。' },
  'not-ours': { message: '那个代理不是在这里启动的。', fix: '请在 herdr 中管理它。' },
  'unconfirmed-pane': {
    message: '窗格 {{name}} 的名称、种类和文件夹与此任务相符，但终端与记录不同。',
    fix: '请查看该窗格并确认它就是此任务。',
  },
  'no-transcript': {
    message: '此任务没有对话记录。',
    fix: 'pi、Claude Code、Codex 和 opencode 在收到提示后才有对话记录，pi 还需先运行“herdr integration install pi”。',
  },
  'spawn-aborted': { message: '任务已取消。', fix: '如仍需要，请重新启动它。' },
  'state-unusable': { message: '无法使用 {{name}}：{{detail}}', fix: '请检查它的权限和剩余空间。没有覆盖任何内容。' },
  'state-kept-aside': {
    message: '任务记录已损坏，因此新建了一份。',
    fix: '旧记录已保留为 {{name}}。代理本身仍在运行。',
  },
  'no-editor': { message: '无法启动编辑器。{{detail}}', fix: '请在设置的“代理”中填写编辑器命令。' },
  'no-pi-integration': {
    message: 'herdr 的 pi 集成缺失或已过时，因此 pi 任务没有对话记录。',
    fix: '请运行“herdr integration install pi”。',
  },
  'no-agent-program': {
    message: '在当前 PATH 中没有找到 {{name}}，或它无法运行。',
    fix: '如需使用请安装它，除非 herdr 服务能在它自己的 PATH 中找到。',
  },
  'not-signed-in': {
    message: '{{name}} 已安装（{{detail}}），但它表示尚未登录。',
    fix: '请运行它并登录，除非它从 herdr 的环境或自己的配置中获得密钥或提供方。',
  },
  'no-pi': {
    message: '在当前 PATH 中没有找到 pi。',
    fix: '请安装 @earendil-works/pi-coding-agent，除非 herdr 服务能在它自己的 PATH 中找到。',
  },
}
