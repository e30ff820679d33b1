import { cached, groupBy, uniqueBy } from "../../system/values.ts";
import { type Finding, nameSome, quote } from "./finding.ts";
import { ownKey } from "./spec.ts";
import { about, type PageSubject } from "./subject.ts";
import { termsOf, wordsOf } from "./words.ts";

/** The share of their terms that two descriptions have in common, from which a model cannot tell them apart. */
const ALIKE = 0.6;
const FEWEST_TERMS = 4;
/** An item is compared only with a few that share its rarest terms, so the work grows as the hub does. */
const RARE_TERMS = 8;
const RIVALS_PER_TERM = 8;
const LONGEST_PHRASE = 12;

interface Trigger {
  subject: PageSubject;
  phrase: string;
  words: string[];
}

function shorterPhrases(words: string[]): string[] {
  const runs = words.flatMap((_, start) =>
    words.slice(start).map((_word, more) => words.slice(start, start + more + 1)),
  );
  return runs.filter((run) => run.length < words.length).map((run) => run.join(" "));
}

function sharedTriggers(subjects: PageSubject[]): Finding[] {
  const triggers = subjects.flatMap((subject): Trigger[] => {
    const phrases = subject.item.kind === "skill" ? subject.item.triggers : [];
    const all = phrases.map((phrase) => ({ subject, phrase, words: wordsOf(phrase) }));
    return uniqueBy(all, ({ words }) => words.join(" ")).filter(({ words }) => words.length > 0);
  });
  const byWords = groupBy(triggers, ({ words }) => words.join(" "));
  return triggers.flatMap(({ subject, phrase, words }) => {
    const report = (severity: Finding["severity"], message: string) => {
      const line = subject.lineOf(...((ownKey(subject, "trigger") ?? ownKey(subject, "triggers"))?.at ?? []));
      const hint = "Give each skill phrases of its own, or disable one of them.";
      return about(subject, [{ severity, rule: "overlap", line, message, hint }]);
    };
    const othersWith = (key: string) => (byWords.get(key) ?? []).slice(0, 4).filter((one) => one.subject !== subject);
    const same = othersWith(words.join(" ")).map((one) => one.subject.item.id);
    const more = byWords.get(words.join(" "))!.length - 1 - same.length;
    if (same.length > 0)
      return report(
        "warning",
        `the trigger ${quote(phrase)} also calls up ${nameSome(more > 0 ? [...same, `${more} more`] : same)}`,
      );
    const [inner] = words.length > LONGEST_PHRASE ? [] : shorterPhrases(words).flatMap(othersWith);
    return inner
      ? report(
          "info",
          `the trigger ${quote(phrase)} holds ${quote(inner.phrase)}, which calls up ${inner.subject.item.id}`,
        )
      : [];
  });
}

function likeness(a: Set<string>, b: Set<string>): number {
  let shared = 0;
  for (const term of a) if (b.has(term)) shared += 1;
  return shared / (a.size + b.size - shared);
}

function alikeDescriptions(subjects: PageSubject[]): Finding[] {
  const all = subjects
    .map((subject) => ({ subject, terms: termsOf(subject.item.description.slice(0, 1024)) }))
    .filter(({ subject, terms }) => terms.size >= FEWEST_TERMS && !subject.item.description.includes("TODO:"));
  type Entry = (typeof all)[number];
  const counts = new Map<string, number>();
  for (const { terms } of all) for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);

  const seen = new Map<string, Entry[]>();
  const twins = new Map<Entry, Entry>();
  for (const entry of all) {
    const shared = [...entry.terms].filter((term) => counts.get(term)! > 1);
    const rarest = shared.sort((a, b) => counts.get(a)! - counts.get(b)! || (a < b ? -1 : 1)).slice(0, RARE_TERMS);
    const lists = rarest.map((term) => cached(seen, term, () => []));
    const rivals = new Set(lists.flatMap((list) => list.slice(-RIVALS_PER_TERM)));
    const twin = [...rivals].find(({ terms }) => likeness(terms, entry.terms) >= ALIKE);
    if (twin) twins.set(entry, twin).set(twin, twins.get(twin) ?? entry);
    for (const list of lists) list.push(entry);
  }
  return [...twins].flatMap(([{ subject }, twin]) => {
    const message = `the description is nearly that of ${twin.subject.item.id}, so a model may pick either`;
    const hint = "Say in each what it is not for, or disable one of them.";
    return about(subject, [
      { severity: "warning", rule: "overlap", line: subject.lineOf("description"), message, hint },
    ]);
  });
}

/** `subjects` are the items that a model chooses among. A skill competes with skills, and a subagent with subagents. */
export function checkOverlap(subjects: PageSubject[]): Finding[] {
  const kinds = [...groupBy(subjects, ({ item }) => item.kind).values()];
  return [...sharedTriggers(subjects), ...kinds.flatMap(alikeDescriptions)];
}
