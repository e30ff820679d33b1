import type { Target } from "../roster.ts";

const STATED =
  /> (\d+) maximum|maximum (?:context|prompt) length is (\d+)|tokens allowed \(?(\d+)|input length should be \[1, (\d+)|context limit: [\d +]+> (\d+)/i;

/** The context window, where the provider's complaint states it or the bundled data knows it. */
export async function windowOf({ model }: Target, complaint = ""): Promise<number | undefined> {
  const stated = STATED.exec(complaint)?.slice(1).find(Boolean);
  return stated ? Number(stated) : (await import("../prices.ts")).modelFacts(model).window;
}
