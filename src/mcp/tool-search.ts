import { distance } from "fastest-levenshtein";
import { stem, termsOfQuery, wordsOf } from "../system/terms.ts";
import { squashed } from "../system/text.ts";
import { cached } from "../system/values.ts";
import type { McpTool } from "./types.ts";

export interface ToolEntry {
  server: string;
  /** What the server is for. */
  about?: string;
  tool: McpTool;
}

const termsOf = (text = "") => wordsOf(text.replace(/([a-z])([A-Z])/g, "$1 $2")).map(stem);

/** Gives the function that finds the tools for a task, best first. */
export function toolIndex<T extends ToolEntry>(entries: T[]): (query: string, limit?: number) => T[] {
  const postings = new Map<string, Map<T, number>>();
  for (const entry of entries) {
    const { name, description } = entry.tool;
    for (const term of termsOf(`${entry.server} ${name} ${name} ${description ?? ""}`)) {
      const counts = cached(postings, term, () => new Map<T, number>());
      counts.set(entry, (counts.get(entry) ?? 0) + 1);
    }
  }
  return (query, limit = 5) => {
    const scores = new Map<T, number>();
    for (const counts of termsOfQuery(query).flatMap((term) => postings.get(term) ?? [])) {
      const rarity = Math.log(1 + entries.length / counts.size);
      for (const [entry, count] of counts) scores.set(entry, (scores.get(entry) ?? 0) + (rarity * count) / (count + 1));
    }
    return [...scores.keys()].sort((a, b) => scores.get(b)! - scores.get(a)!).slice(0, limit);
  };
}

/** The names that a mistyped one may have meant, nearest first. */
export function nearNames(name: string, names: readonly string[]): string[] {
  const gap = (other: string) => distance(squashed(name), squashed(other));
  return names
    .filter((other) => gap(other) <= Math.max(2, name.length / 3) || squashed(other).includes(squashed(name)))
    .sort((a, b) => gap(a) - gap(b))
    .slice(0, 3);
}
