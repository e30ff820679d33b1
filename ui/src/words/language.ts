import { store } from "../store.ts";

export const LANGUAGES = { en: "English", zh: "简体中文" };
export type Language = keyof typeof LANGUAGES;

const KEY = "loadout-language";
export const LOCALES: Record<Language, string> = { en: "en", zh: "zh-CN" };

const first: Language = (localStorage.getItem(KEY) ?? navigator.language).startsWith("zh") ? "zh" : "en";
document.documentElement.lang = LOCALES[first];

export const language = store<Language>(first, (chosen) => {
  localStorage.setItem(KEY, chosen);
  document.documentElement.lang = LOCALES[chosen];
});

/** A screen's words. The compiler sees to it that the Chinese has every one, with the same arguments. */
export const words = <T>(en: T, zh: NoInfer<T>): Record<Language, T> => ({ en, zh });

export const useWords = <T>(all: Record<Language, T>): T => all[language.use()];

/** For English. */
export const plural = (count: number, one: string, many = `${one}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
