import type { Comparison } from "../../sync/report.ts";
import { checkShown } from "../../sync/shown.ts";
import { valueHash } from "../../system/hash.ts";
import { sumBy } from "../../system/values.ts";
import type { Choice, Clash } from "./clash.ts";
import { compare } from "./content.ts";
import type { Accept, SourceReport, Step } from "./session.ts";

// For a caller that reviews in one request and accepts in another, between which the source may change.

/** Of the texts in one review. The findings are always whole. */
const MOST_SHOWN = 4_000_000;

const idOf = (steps: Step[]) =>
  valueHash(
    steps.flatMap(({ id, change, seen, content }) =>
      change
        ? [
            [
              id,
              change.scope,
              ...[seen, content].map((pieces) => pieces?.map(({ name, exact, mode }) => [name, exact, mode])),
            ],
          ]
        : [],
    ),
  );

/** Goes on only with exactly the bytes that were reviewed. */
export const acceptingOnly =
  (review: string): Accept =>
  async (_, steps) => {
    checkShown("what would come in", review, () => idOf(steps));
    return true;
  };

export const settlingAs =
  (choices: Record<string, Choice>, met: Clash[] = []) =>
  async (clash: Clash) => {
    met.push(clash);
    return Object.hasOwn(choices, clash.id) ? choices[clash.id] : undefined;
  };

/** Makes a dry run, and adds the texts that would come in and the `id` to accept them by. */
export async function reviewOf<R extends SourceReport>(dryRun: (accept: Accept) => Promise<R>) {
  let steps: Step[] = [];
  const report = await dryRun(async (_, planned) => ((steps = planned), false));
  let room = MOST_SHOWN;
  const within = (texts: () => Comparison[]) => {
    const all = room > 0 ? texts() : undefined;
    room -= sumBy(all ?? [], ({ before, after }) => before.length + after.length);
    return room > 0 ? all : undefined;
  };
  const pending = steps.flatMap(({ change, seen = [], content = [] }) =>
    change
      ? { ...change, texts: within(change.compare ?? (() => compare(change.path, seen, change.path, content))) }
      : [],
  );
  const conflicts = report.conflicts.map((one) => ({ ...one, texts: one.compare && within(one.compare) }));
  return { ...report, id: idOf(steps), pending, conflicts };
}
