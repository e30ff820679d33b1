import type { Host } from "../../system/host.ts";

const ENGLISH = {
  open: "Open Loadout",
  provider: "Provider",
  ownProviders: "The tools' own providers",
  noModel: (provider: string) => `${provider}: choose a model…`,
  profile: "Profile",
  noProfile: "No profile",
  quit: "Quit",
  error: (text: string) => `Error: ${text}`,
  conflict: (text: string) => `Conflict: ${text}`,
  warning: (text: string) => `Warning: ${text}`,
  more: (count: number) => `and ${count} more`,
};

export type Words = typeof ENGLISH;

const CHINESE: Words = {
  open: "打开 Loadout",
  provider: "供应商",
  ownProviders: "各工具自带的供应商",
  noModel: (provider) => `${provider}：选择模型…`,
  profile: "配置方案",
  noProfile: "不使用配置方案",
  quit: "退出",
  error: (text) => `错误：${text}`,
  conflict: (text) => `冲突：${text}`,
  warning: (text) => `警告：${text}`,
  more: (count) => `另有 ${count} 项`,
};

/** Windows, and an app that macOS starts, have no such variables. */
export function wordsFor({ env }: Host): Words {
  const stated = env.LANGUAGE || env.LC_ALL || env.LC_MESSAGES || env.LANG;
  return /^zh/i.test(stated || new Intl.DateTimeFormat().resolvedOptions().locale) ? CHINESE : ENGLISH;
}
