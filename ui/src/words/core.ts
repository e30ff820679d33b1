import { useCallback } from "react";
import { store } from "../store.ts";
import { language } from "./language.ts";

// The core and the API speak English, which scripts rely on. The page translates what it shows of that.

type Translate = (text: string) => string | undefined;
type Translators = Record<"message" | "review", Translate>;

const ENGLISH: Translators = { message: () => undefined, review: () => undefined };
const translators = store(ENGLISH);

async function follow(): Promise<void> {
  const chinese = language.get() === "zh" && (await import("./messages/chinese.ts").catch(() => undefined));
  translators.set(chinese && language.get() === "zh" ? chinese : ENGLISH);
}
language.watch(() => void follow());
void follow();

export interface Worded {
  text: string;
  /** Set where the text stays English. */
  lang?: "en";
}

function worded(translate: Translate, text: string): Worded {
  const translated = translate(text);
  // Some of the page's own words come this way too.
  const isChinese = translated !== undefined || /^\p{Script=Han}|[。？]$/u.test(text);
  return isChinese ? { text: translated ?? text } : { text, lang: "en" };
}

/** A message of the core in the user's language. `review` is for what is shown of an item to be added or trusted. */
export function useCoreWords(sort: keyof Translators = "message"): (text: string) => Worded {
  const translate = translators.use()[sort];
  return useCallback((text) => worded(translate, text), [translate]);
}

/** The same outside React. */
export const coreWords = (text: string) => worded(translators.get().message, text).text;
