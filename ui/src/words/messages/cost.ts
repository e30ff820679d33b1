/** The bill's rows and hints, and the advice that has to be followed by hand. */
export const COST = {
  "this also changes {0}, with the next sync": "下次同步时，这也会改动{0+}",
  "`loadout diff` shows how.": "`loadout diff` 可显示差异。",
  "It belongs to the plugin {0}. Disable that in {1}, and add to the hub only the parts that you use.":
    "它属于插件{0}。请在{1+}中停用该插件，只把用到的部分加入配置库。",
  "It is this project's own, and the project has no hub. `loadout optimize --project` makes one.":
    "它属于本项目，而项目还没有配置库。`loadout optimize --project` 可创建。",
  "You and the project each have one of this name. Choose with --global or --project.":
    "你和项目各有一个同名条目。请用 --global 或 --project 指定。",
  "`loadout adopt` does not take {0}. Edit that file yourself.": "`loadout adopt` 不会纳入{0}，请自行编辑该文件。",
  "The hub is not synced to a tool that has it. Add {0} to `targets` in loadout.yaml.":
    "配置库没有同步到包含它的工具。请把{0+}加入 loadout.yaml 的 `targets`。",
  "In {0}, {1}. {2}": "在{0}中，{1*}。{2*}",
  "{0} and {1} both change {2}": "{0}和{1}都会改动{2}",
  "Choose one.": "请选择其一。",
  "`loadout optimize --dry-run` shows the advice, with its ids.": "`loadout optimize --dry-run` 可显示建议及其 ID。",
  "there is no advice for {0}": "没有关于{0}的建议",
  "the advice": "建议",
  "It imports other files, which a skill cannot. Move its text with `loadout new skill`.":
    "它导入了其他文件，而技能做不到。请用 `loadout new skill` 迁移它的内容。",
  "The subagent would start it with `loadout`. Put that on PATH first.":
    "子代理会用 `loadout` 启动它，请先把该命令加入 PATH。",
  "{0} has to be done by hand": "{0}需要手动处理",
  "{0} sends {1} tokens more than was expected": "{0}发送的 token 比预期多{1}个",
  "`loadout cost --targets {0}` shows what it still holds.": "`loadout cost --targets {0}` 可显示它还包含什么。",
  "It is left alone for {0} minutes. `loadout cost --refresh` asks now, and waits up to {1} s.":
    "{0}分钟内不再查询它。`loadout cost --refresh` 可立即查询，最多等待{1}秒。",
  "mcp/{0} has not been asked for its tools yet": "尚未查询 mcp/{0}的工具",
  "skipped: it needs a name and a description": "已跳过：需要名称和描述",
  "not listed: in a plugin, it needs a description": "未列出：插件中的条目需要描述",
  "Shorten descriptions, switch skills off, give them `expose: search`, or raise skillListingBudgetFraction in settings.json.":
    "请缩短描述、停用部分技能、为它们设置 `expose: search`，或调高 settings.json 中的 skillListingBudgetFraction。",
  "Switch skills off, or give them `expose: search`.": "请停用部分技能，或为它们设置 `expose: search`。",
  "Shorten descriptions, switch skills off, or give them `expose: search`.":
    "请缩短描述、停用部分技能，或为它们设置 `expose: search`。",
  "the tool search, and its reminder": "工具搜索及其提示",
  "skipped: its frontmatter is not in Gemini CLI's form": "已跳过：frontmatter 不符合 Gemini CLI 的格式",
  "not sent until you acknowledge it in Gemini CLI": "在 Gemini CLI 中确认之前不会发送",
  "heading of the command list": "命令列表的标题",
  "Put what triggers a skill on the first line of its description.": "请把技能的触发条件写在描述的第一行。",
  "heading of the skill list": "技能列表的标题",
  "heading of the subagent list": "子代理列表的标题",
  "heading of the rules": "规则的标题",
  "files that only import others": "仅导入其他文件的文件",
  "heading of the server list": "服务器列表的标题",
  "heading of the servers' instructions": "服务器说明的标题",
  "tools for reading MCP resources": "用于读取 MCP 资源的工具",
  "built-in skills that no longer fit": "已容纳不下的内置技能",
  "the client drops it: a tool's schema is not of type object": "客户端会丢弃它：某个工具的 schema 不是 object 类型",
  "items' files in the folder listing": "文件夹列表中的条目文件",
  "it starts with a byte-order mark": "它以字节顺序标记（BOM）开头",
  "its frontmatter is not strict YAML": "它的 frontmatter 不是严格的 YAML",
  "it has no name": "它没有名称",
  "it has no description": "它没有描述",
  "its description is over 1,024 characters": "它的描述超过 1,024 个字符",
  "skipped: {0}": "已跳过：{0*}",
  "@{0} is outside the project, so it is not read or counted": "@{0}在项目之外，因此不读取也不计入",
  "it starts {0} through Loadout, but no hub here has that server switched on":
    "它经 Loadout 启动{0}，但这里的配置库都没有启用该服务器",
  "a sync is pending for {0}; the bill is what the tools will hold after it": "有{0*}待同步；账单按同步之后的内容计算",
  "Run `loadout sync`.": "请运行 `loadout sync`。",
  "only this machine's requests are shown. {0}": "仅显示本机的请求。{0}",
  "other machines' requests are kept for only {0} days": "其他机器的请求只保留 {0} 天",
  "other machines' requests up to {0} are incomplete: Redis keeps {1} of them":
    "其他机器在 {0} 及更早的请求不完整：Redis 只保留 {1}",
};
