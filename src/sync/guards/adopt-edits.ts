import { keyedItem } from "../../hub/defined.ts";
import type { Defined } from "../../hub/items.ts";
import { parseSlot, type Slot, slotId } from "../../system/edit/parts.ts";
import { attempt } from "../../system/errors.ts";
import { valueHash } from "../../system/hash.ts";
import { shellWord } from "../../system/shell-words.ts";
import { asMap, defined, type Fields, nonEmpty, omit, sameValue, unique } from "../../system/values.ts";
import { eventAt, readPiece } from "../../targets/guards/hook-forms.ts";
import type { Intake } from "../adopt/intake.ts";
import { byAddress, type Claim } from "../ledger.ts";
import { hubWrite } from "../plan/compare-value.ts";
import { listedAt, lookalikesOf, ownPart } from "./entries.ts";
import type { Home } from "./homes.ts";
import { MUTED, pieceFor } from "./hooks.ts";

interface Edit {
  tool: string;
  path: string;
  claims: Claim[];
  /** The claim on the copy as it now is. */
  line: string;
  /** The hub's keys that the copy now has otherwise. None if the edit is nothing that a hub can say. */
  changes?: Fields;
  /** The hub has changed too since the copy was written. */
  isBehind: boolean;
}

function copyAt(home: Home, { path, slot: id, original }: Claim): { slot: Slot; value: unknown } | undefined {
  const slot = parseSlot(id);
  const value = ownPart(home.workspace.file(path).get(slot));
  if (value !== undefined) return { slot, value };
  const event = original ? eventAt(home.tool, slot) : undefined;
  const [only, other] = event ? lookalikesOf(listedAt(home, event), slot) : [];
  return only?.slot && !other ? { slot: only.slot, value: only.value } : undefined;
}

function editOf(home: Home, item: Defined, claims: Claim[]): Edit | undefined {
  const { tool, workspace } = home;
  const { path, original, slot: held } = claims[0]!;
  const copy = copyAt(home, claims[0]!);
  const isClaimed = (value: unknown) => claims.some(({ hash }) => hash === valueHash(value));
  if (!copy || isClaimed(copy.value)) return undefined;
  const piece = pieceFor(home, item);
  const [before = {}, now] = [piece, copy].map(({ slot, value }) => readPiece(tool, slot, value));
  const keys = unique([...Object.keys(before), ...Object.keys(now ?? {})]).filter(
    (key) => !sameValue(before[key], now?.[key]),
  );
  const overrides = nonEmpty({ ...omit(item.overrides, [tool.id]), ...(now?.overrides as Fields | undefined) });
  const changes =
    now && nonEmpty(Object.fromEntries(keys.map((key) => [key, key === "overrides" ? overrides : now[key]])));
  const adopted = parseSlot(held).entry?.["hooks.0.command"];
  const isCurrent =
    adopted?.trim() === item.fields.command ||
    [piece, pieceFor(home, item, MUTED)].some(({ value }) => isClaimed(value));
  const line = workspace.ledger.claimLine(path, slotId(copy.slot), item.id, valueHash(copy.value), original);
  return { tool: tool.id, path, claims, line, changes, isBehind: !isCurrent };
}

function faultIn(edits: Edit[], isChosen: boolean): { edit: Edit; reason: string } | undefined {
  for (const edit of edits) {
    if (!edit.changes)
      return { edit, reason: "the edit is not to its command, matcher or timeout, so the hub cannot hold it" };
    if (!sameValue(edit.changes, edits[0]!.changes))
      return { edit, reason: "two of its copies were edited differently" };
    if (edit.isBehind && !isChosen) return { edit, reason: "both the hub and this copy have changed" };
  }
  return undefined;
}

function takeEdits(intake: Intake, item: Defined, edits: Edit[]): Defined | undefined {
  const { workspace } = intake;
  const fault = faultIn(edits, intake.selection.from !== undefined);
  if (fault) {
    const { edit, reason } = fault;
    const id = shellWord(item.id);
    const taking = edit.changes ? `\`loadout adopt ${id} --from ${edit.tool}\` takes this copy's; ` : "";
    intake.conflicts.push({
      path: edit.path,
      item: item.id,
      reason,
      hint: `${taking}\`loadout sync --force ${id}\` keeps the hub's.`,
    });
    return undefined;
  }
  const changes = edits[0]!.changes!;
  const slot = { key: [item.name] };
  const written = workspace.file(item.file).get(slot);
  const typed = asMap(written);
  const respelled = Object.keys(typed).filter((key) => key !== key.toLowerCase() && key.toLowerCase() in changes);
  const raw = defined({ ...omit(typed, respelled), ...changes });
  const revised = keyedItem("hook", item.file, slot.key, raw, workspace.catalogue).item;
  const writes = [hubWrite(workspace, item.file, slot, raw)];
  const [lines, replaced] = [edits.map(({ line }) => line), edits.flatMap(({ claims }) => claims)];
  intake.takeGuard(item.id, edits, { path: item.file, writes }, lines, replaced);
  return revised;
}

/** Takes hand edits of the hub's hooks, and returns those hooks as they will be. */
export function adoptHookEdits(intake: Intake, homes: Home[]): Defined[] {
  const { workspace, selection, errors } = intake;
  return [...workspace.hub.items.values()].flatMap((item) => {
    if (item.kind !== "hook" || selection.items?.includes(item.id) === false) return [];
    const edits = homes.flatMap((home) =>
      byAddress(home.claimsOf(item.id)).flatMap(
        (claims) => attempt(errors, claims[0]!.path, () => editOf(home, item, claims)) ?? [],
      ),
    );
    return (edits[0] && attempt(errors, edits[0].path, () => takeEdits(intake, item, edits))) ?? [];
  });
}
