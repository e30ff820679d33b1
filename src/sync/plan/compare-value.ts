import type { Defined } from "../../hub/items.ts";
import { isWhole, type Slot, slotId, WHOLE } from "../../system/edit/parts.ts";
import { attempt } from "../../system/errors.ts";
import { exactHash, valueHash } from "../../system/hash.ts";
import { shellWord } from "../../system/shell-words.ts";
import { OWNER_ONLY } from "../../system/stored.ts";
import { sameValue, unique } from "../../system/values.ts";
import type { Reading } from "../../targets/dialects/dialect.ts";
import { fieldHashes } from "../bases.ts";
import type { Write } from "../task.ts";
import type { Store } from "../workspace.ts";
import { unlinking } from "./compare-skill.ts";
import type { Finding } from "./finding.ts";
import type { Placement } from "./layout.ts";
import { companionsOf, isUntranslated, readValue, type Rendering, renderItem } from "./render.ts";

export function writeOf(store: Store, path: string, slot: Slot, value: unknown): Write {
  const target = store.disk.real(path);
  const found = store.file(path).get(slot);
  // A user's config may come to hold keys, by the tool's own doing.
  const mode = slot.key && store.site.scope === "user" ? OWNER_ONLY.file : undefined;
  if (!isWhole(slot)) return { target, path, slot, value, expected: found, mode };
  const expected = typeof found === "string" ? exactHash(found) : undefined;
  if (typeof value !== "string") return unlinking(store, path) ?? { target, expected };
  return { target, content: { bytes: value }, after: exactHash(value), expected };
}

/** For a file of the hub, which holds no keys and so is not made private as a tool's config is. */
export const hubWrite = (store: Store, path: string, slot: Slot, value: unknown): Write => ({
  ...writeOf(store, path, slot, value),
  mode: undefined,
});

/** Compares by content alone. An undefined `value` asks for removal. */
export function compareValue(store: Store, path: string, slot: Slot, value: unknown): Finding {
  const found = store.file(path).get(slot);
  const isBlank = isWhole(slot) && typeof found === "string" && found.trim() === "";
  const [actual, wanted] = [found, value].map((one) => (one === undefined ? undefined : valueHash(one)));
  return {
    path,
    slot: slotId(slot),
    claims: store.ledger.at(path, slotId(slot)),
    actual: isBlank ? undefined : actual,
    wanted: wanted === undefined ? [] : [wanted],
    write: actual === wanted ? undefined : writeOf(store, path, slot, value),
  };
}

/** An entry that a tool has only spelled anew, say with its defaults filled in, is still as Loadout wrote it. */
export function excuseRespelling(store: Store, finding: Finding, found: Reading | undefined): void {
  if (!found || finding.claims.some(({ hash }) => hash === finding.actual)) return;
  const meaning = fieldHashes(found);
  finding.actual = finding.claims.find(({ hash }) => sameValue(store.bases[hash], meaning))?.hash ?? finding.actual;
}

export interface ItemFindings {
  /** None when the place cannot hold the item. */
  findings: Finding[];
  rendering: Rendering;
  /** What the place holds now, where it can be read. */
  found?: Reading;
  /** What the copy means once it is settled. */
  meaning: () => Reading;
  /** The copy says all that the hub says, in its own way, so nothing is lost on it. */
  isFaithful: boolean;
}

interface Options {
  /** Replace a file that cannot be parsed, too. */
  force?: boolean;
  /** Translate an original too, and move a literal token out of it if the server can start without it. */
  rewritesOriginals?: boolean;
}

/** Compares by meaning, so that a copy in another layout or spelling is left as it is. */
export function compareItem(store: Store, placement: Placement & { item: Defined }, options: Options): ItemFindings {
  const { item, place, path, slot } = placement;
  const value = store.file(path).get(slot);
  const claims = store.ledger.at(path, slotId(slot));
  const isUnedited = value !== undefined && claims.some(({ hash }) => hash === valueHash(value));
  const read = () => readValue(place, value, item.name);
  let found = item.kind === "mcp" && value !== undefined ? attempt([], path, read) : undefined;

  // A token that was changed by hand is an edit like any other, and has to reach the store.
  const keepsLiterals = isUnedited || claims.length === 0;
  let rendering = renderItem(store, item, place, slot, keepsLiterals && !options.rewritesOriginals ? found : undefined);
  if (rendering.value === undefined && found) {
    rendering = renderItem(store, item, place, slot, found);
    if (!keepsLiterals && !options.force && rendering.value !== undefined) {
      const finding = {
        ...compareValue(store, path, slot, rendering.value),
        write: writeOf(store, path, slot, rendering.value),
      };
      return { findings: [finding], rendering, found, meaning: read, isFaithful: false };
    }
  }
  const wantedMeaning = () => readValue(place, rendering.value, item.name);
  if (rendering.value === undefined) return { findings: [], rendering, found, meaning: read, isFaithful: false };

  const finding = compareValue(store, path, slot, rendering.value);
  const findings = [
    finding,
    ...companionsOf(path, rendering).map(([file, text]) => compareValue(store, file, WHOLE, text)),
  ];
  if (!finding.write || finding.actual === undefined)
    return { findings, rendering, found, meaning: wantedMeaning, isFaithful: false };

  found ??= options.force ? attempt([], path, read) : read();
  const isOriginal = claims.length === 0 || claims.some(({ original }) => original);
  const isFaithful = isOriginal && sameValue(found, rendering.view);
  const isEqual = isFaithful || sameValue(found, wantedMeaning());
  const staysUntranslated = !isEqual && isOriginal && !options.rewritesOriginals && isUntranslated(item, place, value);
  if (staysUntranslated) {
    const reason = `its own copy is worded for Claude Code; \`loadout sync --force ${shellWord(item.id)}\` translates it`;
    rendering.losses = [{ field: "dialect", reason }];
  }
  if (isEqual || staysUntranslated) {
    // Claiming the rendered form too lets any machine tell later that the hub has not changed since.
    finding.wanted = unique([finding.actual, ...finding.wanted]);
    finding.write = undefined;
    return { findings, rendering, found, meaning: read, isFaithful };
  }
  if (item.kind === "mcp") excuseRespelling(store, finding, found);
  const { syntax } = place.dialect ?? {};
  const patched = found && attempt([], path, () => rendering.native && syntax?.update(String(value), rendering.native));
  if (
    patched &&
    sameValue(
      attempt([], path, () => readValue(place, patched, item.name)),
      wantedMeaning(),
    )
  ) {
    finding.wanted = unique([valueHash(patched), ...finding.wanted]);
    finding.write = writeOf(store, path, slot, patched);
  }
  return { findings, rendering, found, meaning: wantedMeaning, isFaithful: false };
}
