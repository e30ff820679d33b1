import { cached } from "../../system/values.ts";
import { stem, termsOfQuery, wordsOf } from "../../system/terms.ts";

// BM25, written out: a search library has to load its whole index before it answers, and ours reads only a query's terms.

export interface Searchable {
  name: string;
  description: string;
  tags?: string[];
  triggers?: string[];
  body?: string;
}

/** For each term: a record's position, how much the term says about it, and so on in pairs. */
export type Postings = Map<string, number[]>;

/** A field's weight, and its usual length in terms. */
const FIELDS = { name: [8, 3], triggers: [5, 10], tags: [5, 4], description: [3, 40], body: [1, 600] } as const;
const SATURATION = 1.2;
const SHORTEST_PREFIX = 3;
const PREFIX_WEIGHT = 0.5;
/** A match has half of a short query's terms, two of a long one's, and not many fewer than the best. */
const LEAST = { ofQuery: 0.5, ofLongQuery: 2, ofBest: 0.6 };

interface Tally {
  postings: number[];
  /** In the field, and in the record, that is being read. */
  count: number;
  weight: number;
}

export function postingsOf(records: Iterable<Searchable>): Postings {
  const byTerm = new Map<string, Tally>();
  const byWord = new Map<string, Tally>();
  const tallyFor = (word: string) =>
    cached(byWord, word, () => cached(byTerm, stem(word), () => ({ postings: [], count: 0, weight: 0 })));
  let position = 0;
  for (const record of records) {
    const inRecord: Tally[] = [];
    for (const [field, [weight, usual]] of Object.entries(FIELDS)) {
      const words = wordsOf([record[field as keyof Searchable] ?? []].flat().join("\n"));
      const damping = SATURATION * (0.25 + (0.75 * words.length) / usual);
      const inField: Tally[] = [];
      for (const word of words) {
        const tally = byWord.get(word) ?? tallyFor(word);
        if ((tally.count += 1) === 1) inField.push(tally);
      }
      for (const tally of inField) {
        if (tally.weight === 0) inRecord.push(tally);
        tally.weight += (weight * tally.count) / (tally.count + damping);
        tally.count = 0;
      }
    }
    for (const tally of inRecord) {
      tally.postings.push(position, Math.ceil(tally.weight * 20));
      tally.weight = 0;
    }
    position += 1;
  }
  return new Map([...byTerm].map(([term, { postings }]) => [term, postings]));
}

export const answers = (term: string, asked: string) =>
  term === asked || (asked.length >= SHORTEST_PREFIX && term.startsWith(asked));

export interface Collection {
  size: number;
  /** The postings of every term that `answers` this one. */
  lookUp(asked: string): Iterable<[term: string, postings: number[]]>;
}

export interface Match<C> {
  collection: C;
  position: number;
}

/** The records that match, best first. */
export function bestMatches<C extends Collection>(collections: C[], text: string): Match<C>[] {
  const asked = termsOfQuery(text);
  const total = collections.reduce((sum, { size }) => sum + size, 0);
  const tallies = collections.map(({ size }) => ({ scores: new Float64Array(size), terms: new Uint16Array(size) }));
  let mostTerms = 0;
  for (const one of asked) {
    let holders = 0;
    const weights = collections.map((collection) => {
      const best = new Float64Array(collection.size);
      for (const [term, postings] of collection.lookUp(one)) {
        for (let at = 0; at < postings.length; at += 2) {
          const position = postings[at]!;
          if (best[position] === 0) holders += 1;
          best[position] = Math.max(best[position]!, postings[at + 1]! * (term === one ? 1 : PREFIX_WEIGHT));
        }
      }
      return best;
    });
    const rarity = Math.log(1 + (total - holders + 0.5) / (holders + 0.5));
    for (const [index, { scores, terms }] of tallies.entries()) {
      weights[index]!.forEach((weight, position) => {
        if (weight === 0) return;
        scores[position]! += weight * rarity;
        mostTerms = Math.max(mostTerms, (terms[position]! += 1));
      });
    }
  }
  const least = Math.max(1, Math.min(asked.length * LEAST.ofQuery, LEAST.ofLongQuery), mostTerms * LEAST.ofBest);
  const matches: (Match<C> & { score: number })[] = [];
  for (const [index, { scores, terms }] of tallies.entries()) {
    terms.forEach((count, position) => {
      if (count >= least) matches.push({ collection: collections[index]!, position, score: scores[position]! * count });
    });
  }
  return matches.sort((a, b) => b.score - a.score);
}

/** The records that match, best first, for a list that is searched only once. */
export function rank<T extends Searchable>(records: T[], text: string): T[] {
  const postings = [...postingsOf(records)];
  const collection = {
    size: records.length,
    lookUp: (asked: string) => postings.filter(([term]) => answers(term, asked)),
  };
  return bestMatches([collection], text).map(({ position }) => records[position]!);
}
