import { distance } from "fastest-levenshtein";
import { gatewayName } from "../hub/gateway-names.ts";
import { squashed } from "../system/text.ts";
import { groupBy, sum, unique } from "../system/values.ts";
import { postingsOf, type ToolEntry } from "./search/postings.ts";
import { queryReader, type Readings } from "./search/readings.ts";
import { stem, tellingWords } from "./search/words.ts";

export type { ToolEntry };

/** A word scores by its best reading in a tool, and by this share of its others. */
const OTHER_READINGS = 0.3;
/** A word is as telling as it is rare: by this share in its own spelling, and for the rest in any of its readings. */
const OWN_RARITY = 0.4;
/** What a tool gains when the query covers its whole name, which sets `get_issue` above `get_issue_comments`. */
const WHOLE_NAME = 0.4;
const LONGEST_NAME = 200;

/** Gives the function that finds the tools for a task, best first. A tool that shares nothing with it is left out. */
export function toolIndex<T extends ToolEntry>(entries: T[]): (query: string, limit?: number) => T[] {
  const { postings, names } = postingsOf(entries);
  const readQuery = queryReader(postings);
  const byName = groupBy(
    entries.flatMap(({ server, tool }, id) =>
      [tool.name, server + tool.name, gatewayName(server, tool.name)].map((name) => ({ name: squashed(name), id })),
    ),
    ({ name }) => name,
  );
  const rarityAt = (count: number) => Math.log(1 + (entries.length - count + 0.5) / (count + 0.5));
  const rarity = (term: string) => rarityAt(postings.get(term)?.size ?? 0);

  function scoresOfWord(own: string, readings: Readings): Map<number, number> {
    const scores = new Map<number, { best: number; all: number }>();
    const ofAny = rarityAt(new Set([...readings.keys()].flatMap((term) => [...postings.get(term)!.keys()])).size);
    for (const [term, sureness] of readings) {
      // A rare synonym of a common word says no more than that word.
      const weight = sureness * (OWN_RARITY * Math.min(rarity(term), rarity(own)) + (1 - OWN_RARITY) * ofAny);
      for (const [id, fit] of postings.get(term)!) {
        const { best, all } = scores.get(id) ?? { best: 0, all: 0 };
        scores.set(id, { best: Math.max(best, weight * fit), all: all + weight * fit });
      }
    }
    return new Map([...scores].map(([id, { best, all }]) => [id, best + OTHER_READINGS * (all - best)]));
  }

  return (query, limit = 5) => {
    const scores = new Map<number, number>();
    const asked: Readings = new Map();
    for (const [own, readings] of readQuery(query)) {
      for (const [term, sureness] of readings) asked.set(term, Math.max(sureness, asked.get(term) ?? 0));
      for (const [id, score] of scoresOfWord(own, readings)) scores.set(id, (scores.get(id) ?? 0) + score);
    }
    for (const [id, score] of scores) {
      const covered = sum(names[id]!.map((term) => rarity(term) * (asked.get(term) ?? 0)));
      scores.set(id, score * (1 + (WHOLE_NAME * covered) / (sum(names[id]!.map(rarity)) || 1)));
    }
    const named = (byName.get(squashed(query.slice(0, LONGEST_NAME))) ?? []).map(({ id }) => id);
    const ranked = [...scores.keys()].sort((a, b) => scores.get(b)! - scores.get(a)! || a - b);
    return unique([...named, ...ranked])
      .slice(0, limit)
      .map((id) => entries[id]!);
  };
}

const MOST_NEAR = 3;

/** The names that a wrong one may have meant, nearest first: misspelt, cut short, or with its words in another order. */
export function nearNames(name: string, names: readonly string[]): string[] {
  const wrong = name.slice(0, LONGEST_NAME);
  const termsOf = (text: string) => unique(tellingWords(text).map(stem));
  const [plain, terms] = [squashed(wrong), termsOf(wrong)];
  const likeness = (known: string) => {
    const [other, otherTerms] = [squashed(known), termsOf(known)];
    const [shorter, longer] = plain.length < other.length ? [plain, other] : [other, plain];
    const shared = terms.filter((term) => otherTerms.includes(term)).length;
    return Math.max(
      1 - distance(plain, other) / (plain.length || 1),
      shorter.length > 2 && longer.includes(shorter) ? 0.6 + (0.3 * shorter.length) / longer.length : 0,
      (1.9 * shared) / (terms.length + otherTerms.length || 1),
    );
  };
  return unique(names)
    .map((known) => ({ known, score: likeness(known) }))
    .filter(({ score }) => score >= 0.45)
    .sort((a, b) => b.score - a.score || a.known.length - b.known.length)
    .slice(0, MOST_NEAR)
    .map(({ known }) => known);
}
