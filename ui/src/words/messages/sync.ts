/** The conflicts and warnings of a sync or an undo. */
export const SYNC = {
  "there is no project hub here to trust": "这里没有可信任的项目配置库",
  "the project has changed since it was reviewed, so nothing was trusted": "项目在审阅之后已有变化，因此未信任任何内容",
  "Review it again.": "请重新审阅。",
  "the plan has no conflict over {0} in {1}": "计划中没有{1}里关于{0}的冲突",
  "the conflict": "该冲突",
  "the plan": "计划",
  "the plan has no change to {0} in {1}": "计划中没有对{1}里{0}的更改",
  '"keep {0}" does not apply to {1} ({2})': "“keep {0}”不适用于{1}（{2*}）",
  "the history has no run {0}": "历史记录中没有操作{0}",
  "`loadout adopt {0}` keeps it; `loadout sync --force {1}` adds the hub's beside it.":
    "`loadout adopt {0}` 保留它；`loadout sync --force {1}` 在它旁边加入配置库的版本。",
  "seems to have been edited since it was adopted": "纳入之后似乎被修改过",
  "Keep it in an environment variable, and name that in the command.": "请把它放入环境变量，再在命令中引用。",
  "{0} has a literal token in its command, so it is not synced": "{0}的命令中有明文令牌，因此不会同步",
  "Make the change in permissions.yaml; `loadout sync --force permissions` then replaces this.":
    "请在 permissions.yaml 中修改，再用 `loadout sync --force permissions` 替换此处。",
  "Codex does not run a new or changed hook until you trust it, and does not say so":
    "在你信任之前，Codex 不会运行新增或改动的钩子，也不会提示",
  "Open Codex, and approve it in /hooks.": "请打开 Codex，在 /hooks 中批准它。",
  "your user hub corrects {0}, which does not count in a project that lists its targets":
    "你的用户配置库修正了{0}，但在列出了同步目标的项目中不生效",
  "only your user hub defines {0}, so teammates cannot sync this project":
    "只有你的用户配置库定义了{0}，因此团队成员无法同步此项目",
  "Copy its row under `tools` into this file.": "请把 `tools` 下它的那一项复制到此文件。",
  "the user paths of {0} lead out of the project; skipped": "{0}的用户级路径指向项目之外；已跳过",
  "They belong in the user hub's loadout.yaml.": "它们应写在用户配置库的 loadout.yaml 中。",
  "{0} starts through `loadout mcp {1}`, so teammates need Loadout on their PATH":
    "{0}经 `loadout mcp {1}` 启动，因此团队成员的 PATH 中需要有 Loadout",
  "It starts once approved with `loadout trust`, on this machine too.":
    "经 `loadout trust` 批准后它才会启动，本机也不例外。",
  "the ledger is a link": "同步记录文件是链接",
  "Delete the link.": "请删除该链接。",
  "a line is not a ledger line": "同步记录中有一行格式不对",
  "{0} is outside the project": "{0}在项目之外",
  "{0}; skipped": "{0*}；已跳过",
  "Delete that line.": "请删除该行。",
  "a file stands where the skill's folder is needed": "技能文件夹的位置被一个文件占用",
  "this is the hub's own folder or file, directly or through a link; left alone":
    "这是配置库自己的文件夹或文件（直接或经由链接）；未作改动",
  "Keep the hub apart from the tools' folders.": "请把配置库与工具的文件夹分开。",
  "but has disable-model-invocation, so it stays listed": "但它设置了 disable-model-invocation，因此仍会列出",
  "and a pattern can set only expose": "而通配模式只能设置 expose",
  "but not in the hub": "但不在配置库中",
  "but a project cannot narrow a server of yours that is direct": "但项目不能收窄你的直连服务器",
  "and a project can only narrow a server of yours": "而项目只能收窄你的服务器",
  "{0} is under items, {1}": "{0}列在 items 下，{1*}",
  "{0} is in the profile {1}, but not in the hub": "{0}在配置方案{1}中，但不在配置库中",
  "{0} is there too; the tool merges them, and the .jsonc wins": "{0}也存在；该工具会合并两者，并以 .jsonc 为准",
  "the entry for {0} is not a map of keys": "{0}的配置不是键值映射",
  "{0} and {1} would both be written here": "{0}和{1}都会写到这里",
  "Rename one of them.": "请重命名其中一个。",
  "an entry¦ of that name is already there, and differs from the hub": "那里已有同名配置，且与配置库不同",
  "something¦ of that name is already there, and differs from the hub": "那里已有同名内容，且与配置库不同",
  "edited since Loadout wrote it{0}": "在 Loadout 写入之后被修改过{0*}",
  ", and no longer wanted there": "，且那里已不再需要它",
  "`loadout sync --force{0}` ¦deletes¦ it": "`loadout sync --force{0}` 可删除它",
  "`loadout sync --force{0}` ¦replaces¦ it": "`loadout sync --force{0}` 可替换它",
  "`loadout adopt {0}` keeps it; {1}.": "`loadout adopt {0}` 可保留它；{1*}。",
  "its trigger phrases have to be added to its description": "它的触发短语需要加入描述",
  "its file is named {0}, and tools look for SKILL.md": "它的文件名是{0}，而工具查找的是 SKILL.md",
  "Windows has no link that git would carry": "Windows 上没有 git 能保存的链接",
  "this system refused a link there; `loadout sync --force` tries again":
    "系统拒绝在那里创建链接；`loadout sync --force` 可重试",
  "it is your original; `loadout sync --force {0}` puts a link in its place":
    "它是你的原件；`loadout sync --force {0}` 可将其换成链接",
  "its folder holds files that are not the hub's": "它的文件夹中有不属于配置库的文件",
  "Clone with `git -c core.symlinks=true`, or delete the file and set `mode: copy` in loadout.yaml.":
    "请用 `git -c core.symlinks=true` 克隆，或删除该文件并在 loadout.yaml 中设置 `mode: copy`。",
  "a file stands in place of the link, as git leaves where links are off":
    "链接的位置是一个文件，git 在禁用链接时会这样处理",
  "{0} is a copy here, not a link: {1}": "{0}在这里是副本而非链接：{1*}",
  "Update Loadout, or delete its lines from {0}.": "请更新 Loadout，或从{0}中删除相关的行。",
  "the ledger lists this, but it is no place that a known tool reads; skipped":
    "同步记录列出了此处，但已知的工具都不读取这里；已跳过",
  "{0}: not in the hub, and left alone": "{0}：不在配置库中，未作改动",
  "{0} and {1} ¦more file¦: not in the hub, and left alone": "{0}及另外{1}个文件：不在配置库中，未作改动",
  "{0} and {1} ¦more file¦s¦: not in the hub, and left alone": "{0}及另外{1}个文件：不在配置库中，未作改动",
  "`loadout adopt {0}` takes them in, unless git ignores them.": "`loadout adopt {0}` 可纳入它们，被 git 忽略的除外。",
  "Make the change in {0}; `loadout sync --force {1}` replaces this.":
    "请在{0}中修改；`loadout sync --force {1}` 会替换此处。",
  "`loadout sync --force {0}` moves it out.": "`loadout sync --force {0}` 可将其移出。",
  "{0} keeps its literal token in {1}": "{0}的明文令牌仍留在{1+}中",
  "If it has moved, run `loadout sync` in its new place.": "如果它已移动，请在新位置运行 `loadout sync`。",
  "this project was synced before, and has no hub now; skipped": "此项目以前同步过，但现在没有配置库；已跳过",
  "the saved copy in the undo history is damaged": "撤销历史中保存的副本已损坏",
  "{0} has changed since it was shown, so nothing was done": "{0*}在显示之后已有变化，因此未执行任何操作",
  "Look at it again.": "请重新查看。",
  "`loadout adopt` makes one from what your tools hold; `loadout init` makes an empty one.":
    "`loadout adopt` 可用工具中已有的内容创建配置库；`loadout init` 可创建空配置库。",
  "Write KIND/NAME. `loadout list` and `loadout status` show the items.":
    "请写成 KIND/NAME。`loadout list` 和 `loadout status` 可列出条目。",
  "Name the tools under `targets` in loadout.yaml, or with `loadout sync --targets`.":
    "请在 loadout.yaml 的 `targets` 下或用 `loadout sync --targets` 指定工具。",
  "no tool was found to sync this hub to": "没有找到可同步此配置库的工具",
  "that run is no longer the latest, so nothing was taken back": "该操作已不是最近一次，因此未撤销任何内容",
  "Look at the history again.": "请重新查看历史记录。",
  "the runs up to {0} are no longer in the undo history, so what they changed stays":
    "{0} 及更早的操作已不在撤销历史中，它们所做的更改会保留",
  "Text of yours that they replaced is under saved/ in the state folder.":
    "被它们替换的你的文本保存在状态文件夹的 saved/ 下。",
  "{0}, so it was saved¦ under {1}": "{0*}，因此已另存到{1}",
  "{0}, so it was saved¦, with {1}, under {2}": "{0*}，因此已连同{1*}另存到{2}",
  "it had changed": "它已被改动",
  "`loadout undo --keep` leaves it as it is; `loadout undo --force` takes it back and saves a copy.":
    "`loadout undo --keep` 保留现状；`loadout undo --force` 撤销它并保存一份副本。",
  "changed since that {0}, so it was not taken back": "在那次{0}之后被改动过，因此未撤销",
  "what it was made from has gone": "它的来源已不存在",
  "Run `loadout undo` in {0}.": "请在{0}中运行 `loadout undo`。",
  "Run `loadout undo --global`.": "请运行 `loadout undo --global`。",
  "that {0} also changed this hub's files": "那次{0}也改动了此配置库的文件",
};
