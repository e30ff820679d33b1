import type { Defined } from "../../hub/items.ts";
import { serverRefusal } from "../../hub/team/policy.ts";
import { literalTokens, secretIn, tokenFields } from "../../hub/tokens.ts";
import { attempt, LoadoutError, type Problem } from "../../system/errors.ts";
import { mapValues, nonEmpty, omit } from "../../system/values.ts";
import { OFF_KEYS } from "../../targets/dialects/mcp.ts";
import { speakerOf } from "../../targets/places.ts";
import { agreement, claimFor, showReading } from "./agreement.ts";
import type { DefinedCopy } from "./found.ts";
import { draftNew, type HubDraft, type Statement } from "./hub-text.ts";
import type { Intake } from "./intake.ts";

/** The tool whose files are already in the hub's vocabulary. */
const HUB_SPEAKER = "claude-code";

interface Candidate extends HubDraft {
  stated: Statement;
  secrets: Map<string, string>;
  equal: DefinedCopy[];
}

const withoutEmpty = (overrides: Statement["overrides"]) =>
  Object.fromEntries(Object.entries(overrides).filter(([, keys]) => nonEmpty(keys)));

/** The item that `base` states, with the keys that each of `copies` has for its own tool. */
function candidateFrom(
  intake: Intake,
  base: DefinedCopy,
  copies: DefinedCopy[],
  isVerbatim: boolean,
): Candidate | undefined {
  const { fields, body } = base.reading;
  const speaking = isVerbatim ? copies.filter(({ value }) => value !== base.value) : copies;
  const owns = [...speaking, base].map(({ place, reading }) => [speakerOf(place), reading.own] as const);
  const literal: Statement = { fields, body, overrides: withoutEmpty(Object.fromEntries(owns)) };
  const secrets = new Map<string, string>();
  const stated = base.kind === "mcp" ? intake.stash.hide(intake.workspace.site, base.name, literal, secrets) : literal;
  const named = base as Pick<Defined, "kind" | "name">;
  const draft = draftNew(intake.workspace, named, stated, isVerbatim ? String(base.value) : undefined);
  if (!draft) return undefined;
  const stored = [...secrets.values()];
  const hasSameTokens = ({ kind, reading }: DefinedCopy) =>
    kind !== "mcp" || literalTokens(reading).every((token) => stored.includes(secretIn(token)));
  const equal = copies.filter((copy) => hasSameTokens(copy) && agreement(intake, draft.item, copy).isEqual);
  return equal.includes(base) ? { ...draft, stated, secrets, equal } : undefined;
}

/** One copy may say more than another can, so each is tried as the one that the others were made from. */
function bestCandidate(intake: Intake, bases: DefinedCopy[], copies: DefinedCopy[]): Candidate {
  const problems: Problem[] = [];
  let best: Candidate | undefined;
  for (const base of bases) {
    const isHubs = speakerOf(base.place) === HUB_SPEAKER && base.place.shape === "files";
    for (const isVerbatim of isHubs ? [true, false] : [false]) {
      const make = (among: DefinedCopy[]) =>
        attempt(problems, base.path, () => candidateFrom(intake, base, among, isVerbatim));
      const withAll = make(copies);
      if (withAll?.equal.length === copies.length) return withAll;
      best ??= make(withAll?.equal ?? [base]);
    }
  }
  if (best) return best;
  const { message = "the hub cannot hold this without changing what it means", hint } = problems[0] ?? {};
  throw new LoadoutError("invalid", `${bases[0]!.id} was not adopted: ${message}`, { path: bases[0]!.path, hint });
}

export function noteTokens(intake: Intake, item: Defined, copies: DefinedCopy[], secrets: Map<string, string>): void {
  if (secrets.size === 0) return;
  intake.keepSecrets(secrets);
  const names = [...secrets.keys()].map((name) => `\${secret:${name}}`).join(", ");
  for (const { path, reading } of copies) {
    const fields = tokenFields({ ...reading.fields, ...reading.own }).join(", ");
    if (fields)
      intake.warnings.push({ path, message: `${item.id} keeps its literal token in ${fields}; the hub has ${names}` });
  }
}

/** `chosen` is the copy that `--from` picked. Returns the copies that the item now stands for. */
export function adoptNewItem(
  intake: Intake,
  copies: DefinedCopy[],
  isOff: (copy: DefinedCopy) => boolean,
  chosen?: DefinedCopy,
) {
  const best = bestCandidate(intake, chosen ? [chosen] : copies, copies);
  const { item, equal, stated } = best;
  // Once it was the hub's, the next sync would take it out of the tool.
  const refusal = item.kind === "mcp" && serverRefusal(intake.workspace.hub.settings.policies, item);
  if (refusal) {
    if (intake.isNamed) throw refusal;
    intake.skipped.push({ item: item.id, path: equal[0]!.path, reason: "policy.servers does not allow it" });
    return [];
  }
  const others = copies.filter((copy) => !equal.includes(copy));
  if (!chosen && others.length > 0) {
    const first = equal[0]!;
    const compare = () =>
      others.map(({ path, reading }) => ({
        from: first.path,
        to: path,
        before: showReading(first.reading),
        after: showReading(reading),
      }));
    const how = compare().every(({ before, after }) => before === after) ? "has another token than" : "differs from";
    intake.conflict([first, ...others], `${how} the one of the same name in ${first.path}`, compare);
    return [];
  }
  // The hub's own switch stands for the tools', so that turning it on turns the server on everywhere.
  const overrides = withoutEmpty(mapValues(stated.overrides, (keys) => omit(keys, OFF_KEYS)));
  const { write } =
    item.kind === "mcp" && equal.every(isOff) ? draftNew(intake.workspace, item, { ...stated, overrides })! : best;
  noteTokens(intake, item, equal, best.secrets);
  const claimings = equal.map((copy) => claimFor(intake, item, copy));
  intake.take(equal, claimings, { path: item.file, writes: [write] });
  return equal;
}
