/** Why something is not adopted, or needs a choice. */
export const ADOPT = {
  "no provider was taken from this tool: {0}": "未从该工具纳入任何供应商：{0*}",
  "no tool holds {0}": "没有工具包含{0+}",
  "this project holds {0} of its own, and has no hub": "本项目有自己的{0*}，但还没有配置库",
  "`loadout adopt --project` makes one from them.": "`loadout adopt --project` 可用它们创建配置库。",
  "shares {0} with {1}: {2}": "与{1}有{0*}相同：{2}",
  "Each stays with the tools that read it. Move shared text into a rule of its own.":
    "它们各自留在读取它的工具中。请把共同的内容移到单独的规则里。",
  "{0} generated it": "它由{0}生成",
  "there is no {0} hub to adopt into here": "这里没有可供纳入的{0*}配置库",
  "what the tools hold": "工具中的内容",
  "differs from the hub's item of the same name": "与配置库中的同名条目不同",
  "the same field was changed {0} too": "同一字段{0*}也被修改过",
  "in another copy": "在另一份副本中",
  "in the hub": "在配置库中",
  "its token would replace your stored {0}": "它的令牌会替换你已保存的{0+}",
  "If it should: `loadout trust`, then `loadout adopt {0}`.":
    "如确需替换，请先运行 `loadout trust`，再运行 `loadout adopt {0}`。",
  "Make the change in {0}, then run `loadout sync --force {1}`.": "请在{0}中修改，再运行 `loadout sync --force {1}`。",
  "the hub has no way to hold this edit": "配置库无法保存这项修改",
  "another manager keeps it, in {0}": "它由另一个管理器维护，位于{0}",
  "the `skills` CLI installed it": "它由 `skills` CLI 安装",
  "it came with the tool": "它是工具自带的",
  "the plugin {0} installed it": "它由插件{0}安装",
  "{0} takes the tool's; `loadout sync --force {1}` keeps the hub's.":
    "{0+}采用工具的版本；`loadout sync --force {1}` 保留配置库的版本。",
  "{0} picks one.": "{0+}可选定一份。",
  "the hub cannot hold this without changing what it means": "配置库无法在不改变其含义的前提下保存它",
  "{0} was not adopted: {1}": "{0}未纳入：{1*}",
  "{0} keeps its literal token in {1}; the hub has {2}": "{0}的明文令牌仍留在{1+}中；配置库中保存的是{2+}",
  "has another token than¦ the one of the same name in {0}": "与{0}中同名条目的令牌不同",
  "differs from¦ the one of the same name in {0}": "与{0}中的同名条目不同",
  "its project, {0}, is not a plain absolute path": "它所属的项目{0}不是普通的绝对路径",
  "it is private to {0}, and another server has its name": "它是{0}私有的，且已有同名服务器",
  "it points at Loadout's own proxy": "它指向 Loadout 自己的代理",
  "it points at cc-switch's proxy; `loadout adopt --from cc-switch` takes the providers behind that":
    "它指向 cc-switch 的代理；`loadout adopt --from cc-switch` 可纳入其后的供应商",
  "it has a format that Loadout does not speak": "Loadout 不支持它的格式",
  "its address is built into the tool; `loadout provider add` has presets":
    "它的地址内置在工具中；`loadout provider add` 提供了预设",
  "its base URL {0}": "它的基础地址{0*}",
  "its key is a placeholder": "它的密钥是占位符",
  "it has no key": "它没有密钥",
  "the hub has it with another key; {0} takes this one": "配置库中已有它，但密钥不同；{0}可改用这一个",
  "only this shell's variables set it; {0} takes it": "它只由当前 shell 的变量设置；{0}可纳入它",
  "it starts through Loadout, from a hub that is not this one": "它经 Loadout 启动，但来自另一个配置库",
  "its frontmatter has a literal token in {0}; write a variable there first":
    "它的 frontmatter 在{0}中有明文令牌，请先改为变量",
  "it is not a subagent": "它不是子代理",
  "policy.servers does not allow it": "policy.servers 不允许它",
  "it sits one folder deeper than tools agree on, so syncing it would give its tool a second copy":
    "它比各工具约定的位置深一层，同步会让它的工具多出一份副本",
  "differs from the skill of the same name in {0}": "与{0}中的同名技能不同",
  "differs from the hub's skill of the same name": "与配置库中的同名技能不同",
  "the same file was changed {0} too": "同一文件{0*}也被修改过",
  "the edit is not to its command, matcher or timeout, so the hub cannot hold it":
    "修改的不是 command、matcher 或 timeout，配置库无法保存",
  "two of its copies were edited differently": "它的两份副本被改得不一样",
  "both the hub and this copy have changed": "配置库和这份副本都有改动",
  "`loadout adopt {0} --from {1}` takes this copy's; ¦`loadout sync --force {2}` keeps the hub's.":
    "`loadout adopt {0} --from {1}` 采用这份副本；`loadout sync --force {2}` 保留配置库的版本。",
  "`loadout sync --force {0}` keeps the hub's.": "`loadout sync --force {0}` 保留配置库的版本。",
  "it runs no command": "它不运行任何命令",
  "{0} shares its entry with another hook, so it stays there when the hub's changes or goes":
    "{0}与另一个钩子共用一项配置，因此配置库中的版本改动或移除后，它仍会留在那里",
  "Delete it there, and sync writes an entry of its own.": "在那里删除它后，同步会另写一项。",
  "It is now in the hub, where sync refuses it. Take it out of both.":
    "它已在配置库中，但同步会拒绝它。请从两处都移除。",
  "a hub has no hooks of this event": "配置库不支持此事件的钩子",
  "it would run in your other tools too; `loadout adopt {0}` takes it":
    "纳入后它也会在你的其他工具中运行；`loadout adopt {0}` 可纳入它",
  "they would apply in your other tools too; `loadout adopt permissions` takes them":
    "纳入后它们也会在你的其他工具中生效；`loadout adopt permissions` 可纳入它们",
  "seems to hold a token": "疑似含有令牌",
  "is not a plain rule": "不是普通规则",
  "{0} ¦seems to hold a token": "{0}疑似含有令牌",
  "{0} ¦is not a plain rule": "{0}不是普通规则",
  "no allow is taken while a deny or an ask stays behind": "只要还有 deny 或 ask 规则未纳入，就不会纳入 allow 规则",
  "git ignores its file, so it is private": "它的文件被 git 忽略，属于私有内容",
  "the server has neither a command nor a url": "该服务器既没有 command 也没有 url",
  "the server's type is not stdio, http or sse, so no other tool could reach it":
    "该服务器的类型不是 stdio、http 或 sse，其他工具无法连接",
  "it is not in use, so the key in auth.json may be another provider's":
    "它未在使用，auth.json 中的密钥可能属于其他供应商",
  "it uses a login, which stays with its tool": "它使用登录凭据，凭据留在原工具中",
  "its key comes from a command; `loadout provider add` takes the key itself":
    "它的密钥来自一条命令；`loadout provider add` 可直接保存密钥",
  "it signs in to a cloud, which Loadout cannot do": "它需要登录云平台，Loadout 不支持",
  "its key is in Goose's keychain entry; `loadout provider add` takes the key itself":
    "它的密钥在 Goose 的钥匙串项中；`loadout provider add` 可直接保存密钥",
  "it has a path of its own beside its address": "它在地址之外还有单独的路径",
  "it names a file that is not there": "它指向的文件不存在",
};
