import { dirname, posix } from "node:path";
import { itemId } from "../../hub/items.ts";
import { SKILL_FILE } from "../../hub/skills.ts";
import { spotsIn } from "../../sync/adopt/scan.ts";
import { LINK_SLOT } from "../../sync/ledger.ts";
import { WIRING } from "../../sync/plan/copies.ts";
import { sharedLines, TEXT_SLOT } from "../../sync/plan/documents.ts";
import { readValue } from "../../sync/plan/render.ts";
import { compareLink } from "../../sync/plan/skill-link.ts";
import { type Slot, slotId, WHOLE } from "../../system/edit/parts.ts";
import { attempt } from "../../system/errors.ts";
import { valueHash } from "../../system/hash.ts";
import { isWithin, under } from "../../system/paths.ts";
import { shellWord } from "../../system/shell-words.ts";
import { tidy } from "../../system/text.ts";
import { groupBy } from "../../system/values.ts";
import type { Place } from "../../targets/places.ts";
import { type DefinedOffer, idOf, type Offer, type SkillOffer } from "./haul.ts";
import type { Move } from "./move.ts";
import { filesMadeFrom, isMadeFrom, remainderOf } from "./proof.ts";

// Adopting changes nothing in the tools' folders. It claims what the manager put there, so that the next sync may
// replace it, or remove it where a tool would otherwise get the item twice.

type Spot = { name: string; path: string; slot: Slot };

function skillLines({ workspace, haul }: Move, offer: SkillOffer, { path }: Spot): string[] | undefined {
  const { disk, ledger } = workspace;
  const { id, folder } = offer.skill;
  const link = disk.real(path) === disk.entry(path) ? undefined : compareLink(workspace, path).actual;
  if (link !== undefined)
    return disk.real(path) === folder ? [ledger.claimLine(path, LINK_SLOT, id, link, false)] : undefined;
  const files = filesMadeFrom(workspace, offer, path);
  return files?.map(({ name, hash }) => ledger.claimLine(under(path, name), "-", id, hash, !haul.peer.generator));
}

function definedLines(
  { workspace, haul }: Move,
  offer: DefinedOffer,
  place: Place,
  { name, path, slot }: Spot,
): string[] | undefined {
  const value = workspace.file(path).get(slot);
  const reading = attempt([], path, () => readValue(place, value, name));
  if (!reading || !isMadeFrom(offer, reading, place.dialect?.syntax?.read(String(value)).body)) return undefined;
  return [workspace.ledger.claimLine(path, slotId(slot), idOf(offer), valueHash(value), !haul.peer.generator)];
}

/** A manager may leave out an item's folders, or join them to its name. */
const namesOf = ({ name }: Offer) => [name, posix.basename(name), name.replaceAll("/", "-")];

function claimCopies(move: Move, place: Place, byName: Map<string, { offer: Offer }[]>, held: Set<string>): void {
  const { workspace, haul } = move;
  const { ledger } = workspace;
  for (const spot of spotsIn(workspace, place, [])) {
    const offers = (byName.get(itemId(place.kind, spot.name).toLowerCase()) ?? []).map(({ offer }) => offer);
    const main = place.shape === "folders" ? under(spot.path, SKILL_FILE) : spot.path;
    const isOurs = ledger.at(main, slotId(spot.slot)).length + ledger.at(spot.path, LINK_SLOT).length > 0;
    if (isOurs) continue;
    const isClaimed = offers.some((offer) => {
      const lines = attempt([], spot.path, () =>
        offer.kind === "skill" ? skillLines(move, offer, spot) : definedLines(move, offer, place, spot),
      );
      if (lines) move.claim(lines, offer);
      return lines;
    });
    const isRuleFile = place.kind === "rule" && place.shape === "files";
    if (isClaimed || (isRuleFile && claimJoined(move, spot.path, WHOLE, held)) || offers.length === 0) continue;
    const id = shellWord(idOf(offers[0]!));
    haul.warnings.push({
      path: spot.path,
      message: `this copy of ${idOf(offers[0]!)} differs from the one that ${haul.peer.name} keeps, so it is left alone`,
      hint: `\`loadout adopt ${id}\` takes the difference into the hub; \`loadout sync --force ${id}\` replaces it.`,
    });
  }
}

/** A file that may be several rules joined. `held` has the bodies of the hub's. Returns whether it was claimed. */
function claimJoined(move: Move, path: string, slot: Slot, held: Set<string>): boolean {
  const { workspace, haul } = move;
  const { name, generator } = haul.peer;
  const value = attempt([], path, () => workspace.file(path).get(slot) as string | undefined);
  const text = tidy(value ?? "");
  const rules = [...haul.offers.values()].flatMap((offer) => (offer.kind === "rule" ? [offer] : []));
  // Sync knows a context file that is one rule and nothing else, and keeps that rule there.
  const isOneRule = rules.some((rule) => rule.stated.body === text && (!generator || rule.path === path));
  if (text === "" || isOneRule || haul.privateRules.includes(text)) return false;
  const bodies = [...rules.map(({ stated }) => stated.body), ...haul.privateRules];
  const { rest, found } = generator ? remainderOf(text, bodies, generator.filler) : { rest: text, found: [] };
  if (rest === "" && found.every((body) => held.has(body) || haul.privateRules.includes(body))) {
    move.claim([workspace.ledger.claimLine(path, slotId(slot), WIRING, valueHash(value), false)]);
    return true;
  }
  if (!found.some((body) => held.has(body)) && sharedLines([...held].join("\n"), text).length === 0) return false;
  const renew = generator
    ? `If it is only out of date, run \`${generator.command}\` and adopt again. Otherwise move`
    : "Move";
  haul.warnings.push({
    path,
    message: `this repeats rules from ${name} beside text that the hub lacks, so it stays, and its tools would get those rules twice`,
    hint: `${renew} that text into the hub's rules, then \`rm ${shellWord(path)}\`.`,
  });
  return false;
}

function claimDocument(move: Move, { key, path, spellings, readers }: Place, held: Set<string>): void {
  const { ledger, disk, site } = move.workspace;
  if (key || spellings.some((spelling) => ledger.at(spelling, slotId(TEXT_SLOT)).length > 0)) return;
  // Beside a CLAUDE.local.md, Claude Code reads AGENTS.md only through an import, which needs this file to stay.
  const isNeeded = readers.some(
    ({ tool, bridge }) =>
      bridge &&
      (tool.project.rule ?? []).some(
        (one) => typeof one === "object" && one.hiddenBy && disk.has(under(site.root ?? "", one.hiddenBy)),
      ),
  );
  if (claimJoined(move, path, TEXT_SLOT, held) && !isNeeded) move.claim([ledger.shellLine(path, "-")]);
}

/** `places` are those that the hub's targets read. */
export function claimOutputs(move: Move, places: Place[]): void {
  const { disk } = move.workspace;
  const offers = move.active;
  const named = offers.flatMap((offer) =>
    [...new Set(namesOf(offer))].map((name) => ({ offer, id: itemId(offer.kind, name).toLowerCase() })),
  );
  const byName = groupBy(named, ({ id }) => id);
  const held = new Set(offers.flatMap((offer) => (offer.kind === "rule" ? offer.stated.body : [])));
  const { store: found } = move.haul;
  const store = disk.real(found.endsWith(".db") ? dirname(found) : found);
  for (const place of places.filter(({ path }) => disk.has(path))) {
    if (isWithin(store, attempt([], place.path, () => disk.real(place.path)) ?? "")) {
      const message = `this is a link into the store of ${move.haul.peer.name}, which sync would write through`;
      move.haul.warnings.push({ path: place.path, message, hint: `Before you sync, \`rm ${shellWord(place.path)}\`.` });
    } else if (place.shape === "document") claimDocument(move, place, held);
    else claimCopies(move, place, byName, held);
  }
}
