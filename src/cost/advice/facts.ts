import { checkShown } from "../../sync/shown.ts";
import { valueHash } from "../../system/hash.ts";
import { unique } from "../../system/values.ts";
import { toAdopt } from "./apply.ts";
import { adviceNamed } from "./choose.ts";
import type { Advice } from "./types.ts";

/** An id stays the same while the tools or items behind it change with use. This does not. */
const stampOf = ({ id, changes, projects, touches }: Advice) =>
  valueHash([id, changes.map((change) => ({ ...change, spills: undefined })), projects, touches?.map((one) => one.id)]);

/** What a piece's sentences are made from, for those who word it themselves. */
export function factsOf(advice: Advice) {
  const { group, subjects, touches, changes, exposure, becomes, projects, isOnlyByName } = advice;
  const subject = group ? undefined : subjects[0]!;
  return {
    stamp: stampOf(advice),
    scope: subjects[0]!.held.scope,
    targets: unique(changes.flatMap(({ targets = [] }) => targets)),
    history: subject?.is("rule") ? undefined : subject?.history,
    adopts: toAdopt([advice]).map(({ id }) => id),
    subagent: touches?.[0]?.id,
    wholeFile: isOnlyByName,
    exposure,
    becomes,
    projects,
  };
}

/** One with a stamp has to be as it was shown. */
export function adviceAsShown(advice: Advice[], asked: { id: string; stamp?: string }[]): Advice[] {
  const stamps = new Map(advice.map((piece) => [piece.id, stampOf(piece)]));
  for (const { id, stamp } of asked) checkShown("the advice", stamp, () => stamps.get(id));
  return adviceNamed(
    advice,
    asked.map(({ id }) => id),
  );
}
