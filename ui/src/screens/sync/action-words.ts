import { plural, words } from "../../words/language.ts";

/** Apart from the screen's words, since every screen loads these. */
export const ACTIONS = words(
  {
    synced: (count: number) => `Made ${plural(count, "change")} in your tools.`,
    inSync: "Everything is in sync.",
    conflictsLeft: (count: number) => `${plural(count, "conflict")} left for you to settle.`,
    review: "Review in Sync",
    undone: (count: number) => `Took back ${plural(count, "change")}.`,
    notLatest: "Something else has changed the history since, so nothing was taken back.",
    partlyUndone: "Some files have changed since, and were not taken back.",
    openHistory: "Open the history",
  },
  {
    synced: (count) => `已向工具写入 ${count} 项更改。`,
    inSync: "全部已同步。",
    conflictsLeft: (count) => `还有 ${count} 个冲突需要你处理。`,
    review: "前往“同步”页面",
    undone: (count) => `已撤销 ${count} 项更改。`,
    notLatest: "此后历史记录已有变化，因此未撤销任何内容。",
    partlyUndone: "部分文件此后又被修改，未予撤销。",
    openHistory: "打开历史记录",
  },
);
