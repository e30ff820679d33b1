import { plural, words } from "../../words/language.ts";
import type { Advice } from "./bill.ts";

/** A piece of advice with its names ready to go in a sentence. */
export interface Named {
  name: string;
  /** Of the items, or of the tools that are dropped. */
  count: number;
  tools: string;
  /** The skill, the subagent or the projects that it is about besides. */
  other: string;
}

type History = NonNullable<Advice["history"]>;

export const ADVICE = words(
  {
    title: "Advice",
    about: "Savings are on every request. Whatever you apply can be undone.",
    none: "There is no advice: nothing large is known to be idle.",
    applyAll: (count: number) => `Apply ${count} recommended`,
    together: "With all that is recommended",
    apply: "Apply",
    applyOne: (summary: string) => `Apply: ${summary}`,
    recommended: "Recommended",
    thin: "Little history",
    thinAbout: "There is too little history to be sure of this.",
    byHand: "By hand",
    alternatives: (count: number) => plural(count, "alternative"),
    betweenSentences: " ",
    whichTools: "Which tools",
    whichItems: "Which items",
    tool: "Tool",
    before: "Before",
    after: "After",
    change: "Change",
    elsewhere: "The saving is in other folders.",
    adopts: "What the hub lacks for this is adopted first.",
    gateway: "It then comes through Loadout's gateway.",
    team: "Teammates need Loadout, and have to trust the project.",
    wholeFile: "This is a whole context file.",
    applied: (count: number) => `Applied ${plural(count, "piece")} of advice`,
    measured: "Tokens on every request, counted again from the files.",
    history: ({ uses, usedSessions, sessions, days }: History) =>
      sessions === 0
        ? "Its use is unknown, with no recent transcripts."
        : uses === 0
          ? `Not used in ${plural(sessions, "session")} in the last ${plural(days, "day")}.`
          : `Used ${plural(uses, "time")}, in ${usedSessions} of ${plural(sessions, "session")} in the last ${plural(days, "day")}.`,
    kinds: {
      serverToSkill: {
        summary: ({ name }: Named) => `Turn ${name} into a skill`,
        effect: "The model still has its tools, and calls them from the shell.",
      },
      serverToSearch: {
        summary: ({ name }: Named) => `Put ${name} behind a search`,
        effect: "The model still has its tools, and looks them up when it needs one.",
      },
      ruleToSkill: {
        summary: ({ name, other }: Named) => `Turn the rule ${name} into the skill ${other}`,
        effect:
          "It is long, and sent whole with every request. The model reads a skill only when it judges that it applies.",
      },
      skillsToSearch: {
        summary: ({ count }: Named) => `Put ${plural(count, "skill")} behind one skill that searches them`,
        effect: "That makes room in the full skill list. The model has to look for one of these first.",
      },
      "drop-tools": {
        summary: ({ name, count, tools }: Named) => `Drop ${plural(count, "unused tool")} of ${name} in ${tools}`,
        effect: "The model can no longer call them.",
      },
      project: {
        summary: ({ name, other }: Named) => `Offer ${name} only in ${other}`,
        effect: "It was used nowhere else. Other folders no longer get it, in any tool.",
      },
      subagent: {
        summary: ({ name, other, tools }: Named) => `Give ${name} to the subagent ${other} alone, in ${tools}`,
        effect: "That subagent made all of its calls. The main agent no longer has it.",
      },
      off: {
        summary: ({ name, tools }: Named) => `Turn off ${name} in ${tools}`,
        effect: "It stays in the hub, and you can switch it on again in the Library.",
      },
      offTogether: {
        summary: ({ count, tools }: Named) => `Turn off ${plural(count, "small item")} in ${tools}`,
        effect: "None of them was used. They stay in the hub, and you can switch them on again in the Library.",
      },
    },
  },
  {
    title: "建议",
    about: "节省量按每次请求计。应用后均可撤销。",
    none: "暂无建议：未发现开销大且闲置的条目。",
    applyAll: (count) => `应用 ${count} 条推荐建议`,
    together: "应用全部推荐建议后",
    apply: "应用",
    applyOne: (summary) => `应用：${summary}`,
    recommended: "推荐",
    thin: "记录较少",
    thinAbout: "使用记录太少，尚不能确定。",
    byHand: "需手动处理",
    alternatives: (count) => `${count} 个备选方案`,
    betweenSentences: "",
    whichTools: "涉及哪些工具",
    whichItems: "涉及哪些条目",
    tool: "工具",
    before: "之前",
    after: "之后",
    change: "变化",
    elsewhere: "节省的是其他文件夹中的开销。",
    adopts: "配置库中尚缺的条目会先被纳入。",
    gateway: "此后它将经 Loadout 网关提供。",
    team: "团队成员需要安装 Loadout 并信任该项目。",
    wholeFile: "这是一个完整的上下文文件。",
    applied: (count) => `已应用 ${count} 条建议`,
    measured: "每次请求的 token，已根据文件重新统计。",
    history: ({ uses, usedSessions, sessions, days }) =>
      sessions === 0
        ? "近期没有会话记录，使用情况未知。"
        : uses === 0
          ? `最近 ${days} 天的 ${sessions} 个会话均未用到。`
          : `最近 ${days} 天的 ${sessions} 个会话中有 ${usedSessions} 个用到，共 ${uses} 次。`,
    kinds: {
      serverToSkill: {
        summary: ({ name }) => `把 ${name} 转为技能`,
        effect: "模型仍可使用它的工具，改为通过命令行调用。",
      },
      serverToSearch: {
        summary: ({ name }) => `让 ${name} 改为按需搜索`,
        effect: "模型仍可使用它的工具，需要时再查找。",
      },
      ruleToSkill: {
        summary: ({ name, other }) => `把规则 ${name} 转为技能 ${other}`,
        effect: "它篇幅较长，且每次请求都会完整发送。技能则只在模型认为适用时才会读取。",
      },
      skillsToSearch: {
        summary: ({ count }) => `让 ${count} 个技能改为按需搜索`,
        effect: "这样能为已满的技能列表腾出空间。模型使用这些技能前需要先查找。",
      },
      "drop-tools": {
        summary: ({ name, count, tools }) => `在 ${tools} 中去掉 ${name} 的 ${count} 个未用工具`,
        effect: "模型将无法再调用它们。",
      },
      project: {
        summary: ({ name, other }) => `仅在 ${other} 中提供 ${name}`,
        effect: "它从未在别处用到。其他文件夹中的任何工具都不再加载它。",
      },
      subagent: {
        summary: ({ name, other, tools }) => `在 ${tools} 中仅把 ${name} 提供给子代理 ${other}`,
        effect: "它的调用全部来自该子代理。主代理将无法再使用它。",
      },
      off: {
        summary: ({ name, tools }) => `在 ${tools} 中停用 ${name}`,
        effect: "它仍保留在配置库中，可随时在资源库中重新启用。",
      },
      offTogether: {
        summary: ({ count, tools }) => `在 ${tools} 中停用 ${count} 个小条目`,
        effect: "它们都未被用到。它们仍保留在配置库中，可随时在资源库中重新启用。",
      },
    },
  },
);
