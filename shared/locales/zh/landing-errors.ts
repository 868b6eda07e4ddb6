export const landingErrors = {
  'lands-elsewhere': { message: '其他机器上的任务不提供合入。', fix: '请在 {{name}} 上用 git 提交并合并它的改动。' },
  'no-worktree-to-land': { message: '{{name}} 没有工作树，它的改动已经在你的检出目录里。', fix: '请用 git 提交。' },
  'no-branch-to-land-on': {
    message: '没有记录此任务应合入哪个分支。',
    fix: '请在 {{name}} 中提交它的改动，再用 git 合并。',
  },
  'worktree-gone': { message: '它的工作树 {{name}} 已不存在。', fix: '如果它的分支上有这些改动，请用 git 合并。' },
  'branch-gone': { message: '分支 {{name}} 已不存在。', fix: '请重新创建它，或用 git 合并此任务的改动。' },
  'nothing-to-land': { message: '这里没有 {{name}} 缺少的内容。', fix: '没有做任何更改。' },
  'land-too-early': { message: '{{name}} 的这一轮还没有结束。', fix: '请等待，或中断它。' },
  'check-under-way': { message: '{{name}} 的检查还没有结束。', fix: '请等待，或取消检查。' },
  'changed-since-review': { message: '这些文件在待合入的状态之后又有改动：{{detail}}', fix: '请审阅后再合入。' },
  'plan-changed': {
    message: '显示合入计划之后，{{name}}、改动或钩子发生了变化。',
    fix: '没有合入任何内容。请重新查看。',
  },
  'work-unfinished': { message: '代理的工作树中有未完成的 {{detail}}。', fix: '请让它完成。' },
  'work-unresolved': { message: '代理留下了未解决的冲突：{{detail}}', fix: '请让它解决。' },
  'work-in-repository': {
    message: '部分改动位于子模块或独立的仓库中，无法合入：{{detail}}',
    fix: '请先在那里提交并推送，或将其移除。',
  },
  'land-conflict': {
    message: '改动与 {{name}} 冲突：{{detail}}',
    fix: '没有做任何更改。请让代理合并 {{name}} 并解决冲突。',
  },
  'must-squash': { message: '合并会带回 {{name}} 已丢弃或已压缩的提交。', fix: '请改用压缩。' },
  'in-the-way': {
    message: '这会覆盖你在 {{name}} 中未提交的内容：{{detail}}',
    fix: '没有做任何更改。请提交、贮藏或移走这些文件后重试。',
  },
  'checkout-unfinished': { message: '{{name}} 中有正在进行的 {{detail}}。', fix: '请完成或中止后重试。' },
  'git-locked': {
    message: 'git 正在此仓库中运行，或曾被中途停止。',
    fix: '请重试。如果没有 git 在运行，请先删除 {{detail}}',
  },
  'no-identity': { message: 'git 不知道你是谁。', fix: '请用“git config”设置 user.name 和 user.email。' },
  'no-message': { message: '提交没有说明。', fix: '请填写说明。' },
  'hooks-changed': { message: '任务开始后钩子有改动，它们将以你的身份运行：{{detail}}', fix: '请阅读后确认接受。' },
  'hook-failed': {
    message: '{{name}} 钩子失败：{{detail}}',
    fix: '没有合入任何内容。请让代理修正它指出的问题，或修改提交说明。',
  },
  'hook-timeout': {
    message: '{{name}} 钩子在 {{max}} 分钟内没有结束。',
    fix: '没有合入任何内容。它可能在等待终端，而这里没有终端。',
  },
  'hook-rewrote': {
    message: '钩子运行期间，工作树中的这些文件有了改动：{{detail}}',
    fix: '没有合入任何内容。请审阅它们现在的内容后再合入。',
  },
  'landing-failed': { message: 'git 出错：{{detail}}', fix: '请修正 git 指出的问题后重试。合入需要 git 2.38。' },
  'would-discard': { message: '没有移除任何内容：{{detail}}', fix: '请保存需要的内容，或加上 --discard-work。' },
  'not-landed': { message: '{{name}} 没有可撤销的合入。', fix: '没有做任何更改。' },
  'landing-gone': { message: '合入的提交已不在 {{name}} 上。', fix: '没有可撤销的内容。' },
  'landing-pushed': { message: '已经推送，无法撤销：{{detail}}', fix: '如需撤回，请使用“git revert”。' },
  'landing-built-on': { message: '已有内容建立在它之上，无法撤销：{{detail}}', fix: '如需撤回，请使用“git revert”。' },
}
