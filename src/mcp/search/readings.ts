import { distance } from "fastest-levenshtein";
import { cached, groupBy, unique } from "../../system/values.ts";
import { SHORT_FORMS, SYNONYMS, TOPICS } from "./english.ts";
import type { Postings } from "./postings.ts";
import { partsOf, stem, tellingWords } from "./words.ts";

/** The terms that one word of a query may stand for, each with how sure that is. */
export type Readings = Map<string, number>;

const SURENESS = { same: 1, synonym: 0.7, topic: 0.6, prefix: 0.5, part: 0.5, typo: 0.4 };
const SHORTEST_PREFIX = 4;
const SHORTEST_TYPO = 5;
/** Characters of a query that are read. */
const LONGEST_QUERY = 2000;

function relate(pairs: [to: string[], from: string[]][]): Map<string, string[]> {
  const related = new Map<string, string[]>();
  for (const [to, from] of pairs) for (const word of from) cached(related, stem(word), () => []).push(...to.map(stem));
  return related;
}

/** Gives the function that reads a query against these tools' terms. Its result has each word's stem as the key. */
export function queryReader(postings: Postings): (query: string) => Map<string, Readings> {
  const synonyms = relate(SYNONYMS.map((group) => [group, group]));
  const topics = relate(TOPICS);
  const byInitial = groupBy(
    [...postings.keys()].filter((term) => term.length >= SHORTEST_PREFIX),
    (term) => term[0],
  );
  return (query) => {
    const typed = tellingWords(query.slice(0, LONGEST_QUERY).replace(/https?:\/\/(?:www\.)?([^\s/]*)\S*/g, "url $1"));
    const words = typed.flatMap((word) => [word, ...(SHORT_FORMS.get(word) ?? [])]);
    const all = new Map<string, Readings>();
    const note = (own: string, terms: string[] | undefined, sureness: number) => {
      for (const term of terms?.filter((one) => postings.has(one)) ?? []) {
        const readings = cached(all, own, (): Readings => new Map());
        readings.set(term, Math.max(sureness, readings.get(term) ?? 0));
      }
    };
    for (const word of unique(words)) {
      const own = stem(word);
      const alike = own.length < SHORTEST_PREFIX ? [] : (byInitial.get(own[0]) ?? []);
      const sharesStart = (term: string) => term.startsWith(own) || own.startsWith(term);
      const isTypo = (term: string) => own.length >= SHORTEST_TYPO && distance(own, term) <= (own.length > 7 ? 2 : 1);
      note(own, [own], SURENESS.same);
      note(own, synonyms.get(own), SURENESS.synonym);
      note(own, topics.get(own), SURENESS.topic);
      note(own, alike.filter(sharesStart), SURENESS.prefix);
      if (!all.has(own)) note(own, alike.filter(isTypo), SURENESS.typo);
      const parts = postings.has(own) ? [] : partsOf(word, (part) => postings.has(stem(part)));
      for (const part of parts.map(stem)) note(part, [part], SURENESS.part);
    }
    const joined = words.slice(1).map((word, at) => stem(words[at] + word));
    for (const term of joined) note(term, [term], SURENESS.part);
    return all;
  };
}
