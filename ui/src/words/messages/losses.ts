/** What a tool cannot take as the hub has it. */
export const LOSSES = {
  "its override for this tool would allow more than the hub does, so it was not used":
    "针对该工具的覆盖设置比配置库允许的更宽，因此未采用",
  "the tool cannot enforce this restriction; it was added to the prompt in words":
    "该工具无法强制执行此限制，已改用文字写入提示词",
  "the tool has no exact match for some of these tools, so it grants fewer; the list was added to the prompt":
    "其中部分工具没有完全对应的项，因此授予的工具更少；列表已写入提示词",
  "the tool has its own form for this; set {0} under overrides": "该工具对此有自己的写法，请在 overrides 下设置{0}",
  "the tool has no such model; its current model is used": "该工具没有此模型，将使用它当前的模型",
  "the tool cannot deny one server behind the gateway, so it denies them all":
    "该工具无法单独禁用网关后的某个服务器，因此会全部禁用",
  "the tool drops a subagent whose name is reserved, or not 2 to 50 characters long":
    "子代理的名称是保留名，或长度不在 2 到 50 个字符之间时，该工具会丢弃它",
  "the tool drops a subagent whose prompt is under 10 characters": "该工具会丢弃提示词不足 10 个字符的子代理",
  "the tool takes a prompt of up to 30,000 characters": "该工具的提示词最多 30,000 个字符",
  "the tool has no numbered arguments; they stay as text": "该工具不支持带编号的参数，它们将保留为普通文本",
  "the tool does not fill in $ARGUMENTS; they follow in the user's message":
    "该工具不会替换 $ARGUMENTS，参数将附在用户消息中",
  "the tool would act on {0} in the text, so a space was put into it": "该工具会解析正文中的{0}，因此在其中插入了空格",
  "the tool cannot run a !`command` with such braces in it; it stays as text":
    "该工具无法运行含这类花括号的 !`command`，它将保留为普通文本",
  "the tool does not run !`command`; it stays as text": "该工具不运行 !`command`，它将保留为普通文本",
  "the tool numbers nine arguments at most": "该工具最多支持九个带编号的参数",
  "the tool puts the arguments in place of {0} in the text": "该工具会把正文中的{0}替换为参数",
  "the tool takes {0} in the text for an argument; put a space after the $":
    "该工具会把正文中的{0}当作参数，请在 $ 后加一个空格",
  "it was cut to a skill's 1,024 characters": "已截断到技能允许的 1,024 个字符",
  "the tool has no such setting": "该工具没有此设置",
  "a stored secret cannot go into the tool's config": "已保存的密钥不能写入该工具的配置",
  "the tool has no way to write this value": "该工具无法表示此值",
  "the tool cannot filter a server's tools": "该工具无法筛选服务器的工具",
  "the tool cannot filter a server's tools¦ by pattern": "该工具无法按通配符筛选服务器的工具",
  "tools differ in what it means; set it under overrides": "它在各工具中含义不同，请在 overrides 下设置",
  "the tool's file takes local servers only": "该工具的配置文件只支持本地服务器",
  "the tool does not speak SSE": "该工具不支持 SSE",
  "the tool takes this header only from a variable, as in Bearer ${NAME}":
    "该工具只能从变量读取此请求头，如 Bearer ${NAME}",
  "the tool reserves this name": "此名称是该工具的保留名",
  "only another tool can fill in {0}": "{0}只有另一个工具才能替换",
  "a literal token is copied to no other file": "明文令牌不会复制到其他文件",
  "the tool cannot start Loadout from its system": "该工具无法从它所在的系统启动 Loadout",
  "{0}; it starts through `loadout mcp exec`": "{0*}；改由 `loadout mcp exec` 启动",
  "the tool refuses this name, so its odd characters became _": "该工具不接受此名称，其中的特殊字符已改为 _",
  "Loadout connects to the server, so this has no effect": "服务器由 Loadout 连接，因此此项无效",
  "a command of this name stops the tool loading any; not written": "同名命令会导致该工具无法加载任何命令；未写入",
  "by file patterns": "按文件模式",
  "by model decision": "由模型决定",
  "the tool cannot be made to refuse this; not written": "无法让该工具拒绝此操作；未写入",
  "the tool cannot be made to ask about this; not written": "无法让该工具就此操作先询问；未写入",
  "the tool has no rule that allows exactly this; not written": "该工具没有恰好只允许此操作的规则；未写入",
  "it does not ask about a command with a redirection or a variable": "命令带有重定向或变量时，它不会询问",
  "a search of the folder above, or a program that opens the file itself, can still read it":
    "搜索上级文件夹，或由程序自行打开文件，仍能读到它",
  "a deny or an ask that narrows it cannot be said; not written": "无法表达用于收窄它的 deny 或 ask 规则；未写入",
  "the tool reads it once project MCP is switched on in its settings": "在该工具的设置中启用项目级 MCP 后才会读取",
  "the user's skill wins over the project's": "用户级技能优先于项目级技能",
  "the user's command wins over the project's": "用户级命令优先于项目级命令",
  "both the user's and the project's skill are listed": "用户级和项目级技能都会列出",
  "the two entries are merged key by key, and Codex will not start if one has a command and the other a url":
    "两项配置会逐键合并；若一项有 command 而另一项有 url，Codex 将无法启动",
  "the name then calls neither the user's nor the project's command":
    "此名称将既调用不了用户级命令，也调用不了项目级命令",
  "the name then calls neither; they become /user.NAME and /workspace.NAME":
    "此名称将两者都调用不了，它们会变为 /user.NAME 和 /workspace.NAME",
  "it loads the user's or the project's skill, by chance": "加载用户级还是项目级技能并不确定",
  "the user's and the project's entry are merged key by key": "用户级和项目级配置会逐键合并",
  "the user's subagent wins over the project's": "用户级子代理优先于项目级子代理",
  "the user's command wins over one in the project's .claude/commands":
    "用户级命令优先于项目 .claude/commands 中的命令",
  "a project's recipe becomes a slash command only once you list it under slash_commands in Goose's config.yaml":
    "项目的 recipe 需列在 Goose 的 config.yaml 的 slash_commands 下，才会成为斜杠命令",
  "the tool reads this folder once you list it under skills.external_dirs":
    "把此文件夹列在 skills.external_dirs 下，该工具才会读取",
  "the tool reads it once mcp.mcpConfigPath in its config.yml points at it":
    "让该工具 config.yml 中的 mcp.mcpConfigPath 指向它，才会读取",
  "the tool no longer sees this name, and allowing what it does see would allow every tool":
    "该工具已看不到此名称，而放行它能看到的名称会放行所有工具",
  "the tool takes no MCP servers here, so it can only run `loadout skill call`":
    "该工具在此处不支持 MCP 服务器，只能运行 `loadout skill call`",
  "the tool takes no skills, so it gets the server directly": "该工具不支持技能，因此直连此服务器",
  "a subagent that is given the whole server may get none of them": "获得整个服务器的子代理可能一个工具也得不到",
  "Loadout starts the server, so the tool's own keys for it have no effect":
    "服务器由 Loadout 启动，因此该工具为它设置的专有键无效",
  "not meant for this tool, but its search for skills finds it": "并非为该工具准备，但它搜索技能时能找到",
  "skill/{0} is `expose: search`, so the tool does not have it to load":
    "skill/{0}设为 `expose: search`，因此该工具无法直接加载它",
  "not meant for this tool, but it shares its gateway entry with one that gets it":
    "并非为该工具准备，但它与获得此条目的工具共用网关配置",
  "this project's gateway entry does not pass {0} on; store it with `loadout secret set`":
    "本项目的网关配置不会传递{0+}，请用 `loadout secret set` 保存",
  "no {0} hook is confirmed for the tool; not written": "尚未确认该工具支持{0}钩子；未写入",
  "the adapter is started by a POSIX shell; not written": "适配器需要由 POSIX shell 启动；未写入",
  "{0}; not written": "{0*}；未写入",
  "of the tool's calls, only the shell's are documented well enough to guard":
    "该工具的各类调用中，只有 shell 调用的文档足以用来防护",
  "the tool makes no {0} call that a hook can see": "该工具没有钩子能看到的{0+}调用",
  "Claude Code ignores all of a settings.json that has a comment or a trailing comma":
    "settings.json 含有注释或尾随逗号时，Claude Code 会忽略整个文件",
  "Codex skips a new or changed hook, without a word, until you approve it in /hooks":
    "在 /hooks 中批准之前，Codex 会静默跳过新增或改动的钩子",
  "hooks are switched off in the tool's settings.json": "该工具的 settings.json 已停用钩子",
  "an entry of your own runs this command already, and stays as it is": "你自己的一项配置已在运行此命令，它将保持不变",
  "it fires through the gateway, but is told the name mcp__loadout__SERVER__TOOL":
    "它会经网关触发，但收到的名称是 mcp__loadout__SERVER__TOOL",
  "the tool's hooks are plugins, which have no keys to set": "该工具的钩子是插件，没有可设置的键",
  "the tool also runs the hooks in Claude Code's settings": "该工具也会运行 Claude Code 设置中的钩子",
  "it runs your entry in .claude/settings.json with its own payload; delete that entry, and sync writes both":
    "它会用自己的数据格式运行你在 .claude/settings.json 中的配置；删除该项后，同步会为两者分别写入",
  "it runs Claude Code's copy, under its own tool names, if third-party configs are on; a second is not written":
    "若启用了第三方配置，它会以自己的工具名运行 Claude Code 的副本；不再另写一份",
  "it ignores matchers and does not document its calls, so a guard may block nothing; not written":
    "它忽略 matcher，调用也没有文档，防护可能拦不住任何操作；未写入",
  "the tool's hook payloads are not confirmed, so a guard may block nothing; not written":
    "该工具的钩子数据格式尚未确认，防护可能拦不住任何操作；未写入",
  "the tool may also run the hooks in Claude Code's settings": "该工具可能也会运行 Claude Code 设置中的钩子",
  "the tool's permission rules are not confirmed, so a deny may stop nothing; not written":
    "该工具的权限规则尚未确认，deny 可能拦不住任何操作；未写入",
  "its own copy is worded for Claude Code; `loadout sync --force {0}` translates it":
    "它自己的副本是按 Claude Code 的写法写的；`loadout sync --force {0}` 可转换",
  "the tool has no private config for one project; not written": "该工具没有针对单个项目的私有配置；未写入",
  "by path": "按路径",
  "on request": "按需",
  "the tool has no rules that load {0}; not written": "该工具不支持{0*}加载的规则；未写入",
  "the tool has no ¦user¦-level {0}s; not written": "该工具不支持用户级{0*}；未写入",
  "the tool has no ¦project¦-level {0}s; not written": "该工具不支持项目级{0*}；未写入",
  "a tool without skills gets it through {0}, which this tool reads too":
    "不支持技能的工具通过{0+}获得它，而该工具也会读取那里",
  "not meant for this tool, but it reads {0} too": "并非为该工具准备，但它也会读取{0+}",
  "sees it twice": "会看到它两次",
  "may list it twice": "可能会列出它两次",
  "the tool {0}: it reads {1}": "该工具{0*}：它会读取{1+}",
  "it needs {0}, which no hub here has": "它需要{0}，但这里的配置库都没有",
  "it needs {0}, which is off in your user hub": "它需要{0}，但你的用户配置库已将其停用",
  "it needs {0}, whose targets leave this tool out": "它需要{0}，但其同步目标不含该工具",
  "the tool has the user's of this name too, which is direct": "该工具还有一个同名的用户级条目，且为直连",
  "both the user's and the project's hook run": "用户级和项目级钩子都会运行",
  "the tool sends both the user's and the project's rule": "该工具会同时发送用户级和项目级规则",
  "the tool's own settings switch it off": "该工具自己的设置已将其停用",
  "it has to start through `cmd`, which would change an argument; not written":
    "它必须经 `cmd` 启动，而这会改变某个参数；未写入",
  "on Windows the tool needs `cmd /c` before this command, which a shared file cannot have":
    "在 Windows 上，该工具需要在此命令前加 `cmd /c`，但共享文件不能这样写",
  "a secret cannot go into the tool's config": "密钥不能写入该工具的配置",
  "add the line @{0} to it": "请在其中添加一行 @{0}",
  "move its text into the hub and delete it": "请把它的内容移入配置库，再删除它",
  "{0} hides {1} from the tool; {2}": "{0}使该工具读不到{1}；{2*}",
  "the tool reads {0} in place of {1}; move its text into the hub and delete it":
    "该工具读取{0}而非{1}；请把它的内容移入配置库，再删除它",
  "the tool reads only the first {0} bytes of {1}, which is longer": "该工具只读取{1}的前{0}字节，而文件超出了此长度",
  "the tool reads {0} and also its import in {1}, so it sees it twice":
    "该工具既读取{0}，又读取{1}对它的导入，因此会看到两次",
  "the tool reads {0}, and sees it twice until they are identical to the byte":
    "该工具会读取{0+}；除非它们逐字节相同，否则会看到两次",
  "your own settings list {0} and the project imports it, so the tool sees it twice":
    "你自己的设置列出了{0}，项目又导入了它，因此该工具会看到两次",
  "{0} hides {1} from the tool; `loadout adopt` carries its text over":
    "{0}使该工具读不到{1}；`loadout adopt` 可把它的内容迁移过来",
  "it imports {0}, which is not beside the tool's file; write its path from ~":
    "它导入的{0}不在该工具的文件旁；请写成以 ~ 开头的路径",
  "the tool does not follow @file imports": "该工具不支持 @file 导入",
  "{0} hides {1} from the tool": "{0}使该工具读不到{1+}",
  "not meant for this tool, but it reads {0}, where another tool's original stays":
    "并非为该工具准备，但它会读取{0}，那里保留着另一个工具的原件",
  "starts with a byte-order mark; save it without one": "以字节顺序标记（BOM）开头，请去掉后保存",
  "is not strict YAML; put the value in quotes": "不是严格的 YAML，请给值加上引号",
  "has no name": "没有名称",
  "has no description": "没有描述",
  "has a description of over 1,024 characters": "描述超过 1,024 个字符",
  "the tool skips a SKILL.md that {0}": "该工具会跳过此 SKILL.md：它{0*}",
  "`loadout sync --force {0}` adds the phrases to its description":
    "`loadout sync --force {0}` 可把触发短语加入它的描述",
  "the tool ignores this key in its own copy; {0}": "该工具会忽略自己副本中的这个键；{0*}",
  "the tool ignores this key, and the description could not take every phrase":
    "该工具会忽略这个键，而描述容纳不下全部触发短语",
  "the tool takes {0}s as skills, and a skill has this name; not written":
    "该工具把{0*}当作技能，而已有同名技能；未写入",
  "a link gives it another tool's copy, which is not translated": "它通过链接得到另一个工具的副本，该副本未经转换",
  "the tool reads only the first {0} bytes of the file": "该工具只读取文件的前{0}字节",
};
