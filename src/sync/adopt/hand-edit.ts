import { diffArrays } from "diff";
import type { Defined } from "../../hub/items.ts";
import { isTrusted } from "../../hub/trust.ts";
import { valueHash } from "../../system/hash.ts";
import { shellWord } from "../../system/shell-words.ts";
import { asMap, asText, type Fields, nonEmpty, omit, sameValue, unique, valueAt } from "../../system/values.ts";
import { properName } from "../../targets/dialects/access.ts";
import { speakerOf } from "../../targets/places.ts";
import { isLauncher } from "../launcher.ts";
import { type FieldHashes, fieldHashes } from "../bases.ts";
import { withOwnNames } from "../expose/delivered.ts";
import { agreement, claimFor, showReading } from "./agreement.ts";
import type { DefinedCopy } from "./found.ts";
import { draftEdit, type Statement } from "./hub-text.ts";
import type { Intake } from "./intake.ts";
import { noteTokens } from "./new-item.ts";

/** One field of the hub's item, as a copy would have it. */
interface FieldChange {
  /** The field's place in the copy's reading, and in the item. */
  id: string;
  path: string[];
  value: unknown;
}

interface CopyEdit {
  copy: DefinedCopy;
  changes: FieldChange[];
  secrets: Map<string, string>;
  isContested: boolean;
}

const TOOL_LISTS = ['["fields","tools"]', '["fields","disallowedTools"]'];

/** A tool may hold only part of a list of tools, so what was added to or taken from its part is carried over. */
function withDelta(stated: unknown, before: unknown, after: unknown): unknown {
  if (!Array.isArray(stated) || !Array.isArray(before) || !Array.isArray(after)) return after;
  const [had, has] = [before, after].map((list) => list.map((tool) => properName(asText(tool))));
  const kept = stated.filter(
    (tool) => !had!.includes(properName(asText(tool))) || has!.includes(properName(asText(tool))),
  );
  return unique([...kept, ...after.filter((tool) => !had!.includes(properName(asText(tool))))]);
}

/** Translating a body changes lines, but never their number. Those that were not edited keep the hub's wording. */
function withEditedLines(stated: string, written: string, edited: string): string {
  const [own, base] = [stated.split("\n"), written.split("\n")];
  if (stated === written || own.length !== base.length) return edited;
  let at = 0;
  return diffArrays(base, edited.split("\n"))
    .flatMap(({ added, removed, value }) => {
      if (added) return value;
      at += value.length;
      return removed ? [] : own.slice(at - value.length, at);
    })
    .join("\n");
}

function withValue(fields: unknown, [key, ...rest]: string[], value: unknown): Fields {
  const map = asMap(fields);
  const next = rest.length === 0 ? value : nonEmpty(withValue(valueAt(map, [key!]), rest, value));
  return next === undefined ? omit(map, [key!]) : { ...map, [key!]: next };
}

function editIn(intake: Intake, item: Defined, copy: DefinedCopy): CopyEdit | undefined {
  const claimed = copy.claims.map(({ hash }) => hash);
  if (claimed.includes(valueHash(copy.value))) return undefined;
  const { rendering, wanted, isEqual } = agreement(intake, item, copy);
  const { view } = rendering;
  const stated = { fields: item.fields, own: item.overrides[speakerOf(copy.place)] };
  const secrets = item.kind === "mcp" ? intake.stash.changedIn(stated, view) : new Map<string, string>();
  if (isEqual) return secrets.size > 0 ? { copy, changes: [], secrets, isContested: false } : undefined;

  const [ours, theirs] = [fieldHashes(wanted), fieldHashes(copy.reading)];
  const isHubAsWritten = claimed.length === 0 || claimed.includes(valueHash(rendering.value));
  const remembered = claimed.map((hash) => intake.workspace.bases[hash]).find(Boolean);
  const base: FieldHashes | undefined = remembered ?? (isHubAsWritten ? ours : undefined);
  const differing = unique([...Object.keys(ours), ...Object.keys(theirs)]).filter((id) => theirs[id] !== ours[id]);
  const edited = differing.filter((id) => !base || theirs[id] !== base[id]);
  const changes = edited.map((id) => {
    const at = JSON.parse(id) as string[];
    const path = at[0] === "own" ? ["overrides", speakerOf(copy.place), ...at.slice(1)] : at;
    const value =
      at[0] === "body" ? withEditedLines(item.body, wanted.body, copy.reading.body) : valueAt(copy.reading, at);
    if (item.kind !== "agent" || !TOOL_LISTS.includes(id)) return { id, path, value };
    const tools = withDelta(valueAt(view, at), valueAt(wanted, at), value);
    return { id, path, value: withOwnNames(intake.workspace, tools) };
  });
  return {
    copy,
    changes,
    secrets,
    isContested: !isHubAsWritten && edited.some((id) => !base || ours[id] !== base[id]),
  };
}

/** Whether the copy's edit would survive the next sync. */
function isCarried(intake: Intake, item: Defined, { copy, changes }: CopyEdit): boolean {
  const startsLauncher =
    isLauncher(copy.reading.fields) && changes.some(({ path }) => path[1] === "command" || path[1] === "args");
  if (startsLauncher) return false;
  const { wanted, rendering, isEqual } = agreement(intake, item, copy);
  const [theirs, ...ours] = [copy.reading, wanted, rendering.view].map(fieldHashes);
  const isKept = ({ id }: FieldChange) => TOOL_LISTS.includes(id) || ours.some((hashes) => hashes[id] === theirs![id]);
  return isEqual || (changes.length > 0 && changes.every(isKept));
}

/** Takes only the fields that differ from what Loadout last wrote, so that a lossy copy cannot erase the hub's. */
export function adoptHandEdits(intake: Intake, item: Defined, copies: DefinedCopy[], chosen?: DefinedCopy): void {
  const edits = (chosen ? [chosen] : copies).flatMap((copy) => editIn(intake, item, copy) ?? []);
  if (edits.length === 0) return;
  const sources = edits.map(({ copy }) => copy);
  const compare = () =>
    sources.map((copy) => ({
      from: item.file,
      to: copy.path,
      before: showReading(agreement(intake, item, copy).wanted),
      after: showReading(copy.reading),
    }));
  const changes = edits.flatMap((edit) => edit.changes);
  const secrets = new Map(edits.flatMap((edit) => [...edit.secrets]));
  const isSplit =
    changes.some((one) =>
      changes.some((other) => sameValue(one.path, other.path) && !sameValue(one.value, other.value)),
    ) || edits.some((edit) => [...edit.secrets].some(([name, token]) => secrets.get(name) !== token));
  const isUnasked = !intake.isNamed && sources.some(({ claims }) => claims.length === 0);
  if (isSplit || isUnasked || (!chosen && edits.some(({ isContested }) => isContested))) {
    const reason = isUnasked
      ? "differs from the hub's item of the same name"
      : `the same field was changed ${isSplit ? "in another copy" : "in the hub"} too`;
    return intake.conflict(sources, reason, compare, true);
  }

  const { host, site } = intake.workspace;
  // A project could otherwise name any of the user's secrets, and have it replaced.
  if (site.root && secrets.size > 0 && !(intake.isNamed && isTrusted(host, site.root, item.name, item.fields))) {
    const reason = `its token would replace your stored ${[...secrets.keys()].join(", ")}`;
    const hint = `If it should: \`loadout trust\`, then \`loadout adopt ${shellWord(item.id)}\`.`;
    return void intake.conflicts.push({ path: sources[0]!.path, item: item.id, reason, hint });
  }

  let merged: Fields = { fields: item.fields, body: item.body, overrides: item.overrides };
  const removalsFirst = changes.toSorted((a, b) => Number(a.value !== undefined) - Number(b.value !== undefined));
  for (const { path, value } of removalsFirst) merged = withValue(merged, path, value);
  const literal = { fields: {}, body: "", overrides: {}, ...merged } as Statement;
  const draft = draftEdit(
    intake.workspace,
    item,
    item.kind === "mcp" ? intake.stash.hide(site, item.name, literal, secrets) : literal,
  );
  const isInert = draft && secrets.size === 0 && sameValue(draft.item, item);
  const lost = edits.find((edit) => !draft || isInert || !isCarried(intake, draft.item, edit));
  if (lost || !draft) {
    const hint = `Make the change in ${item.file}, then run \`loadout sync --force ${shellWord(item.id)}\`.`;
    intake.conflicts.push({
      path: (lost ?? edits[0]!).copy.path,
      item: item.id,
      reason: "the hub has no way to hold this edit",
      hint,
      compare,
    });
    return;
  }
  noteTokens(intake, draft.item, sources, secrets);
  const claimings = sources.map((copy) => claimFor(intake, draft.item, copy));
  intake.take(sources, claimings, { path: item.file, writes: changes.length > 0 ? [draft.write] : [] });
}
