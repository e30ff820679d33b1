import { HOOK_EVENTS } from "../../hub/hooks.ts";
import { type Defined, itemId, slug } from "../../hub/items.ts";
import { holdsToken, maskText } from "../../hub/tokens.ts";
import { slotId } from "../../system/edit/parts.ts";
import { attempt } from "../../system/errors.ts";
import { exactHash, valueHash } from "../../system/hash.ts";
import { shellWord } from "../../system/shell-words.ts";
import { canonical, type Fields, groupBy, isFields, omit } from "../../system/values.ts";
import { labelOf, readPiece } from "../../targets/guards/hook-forms.ts";
import { draftNew } from "../adopt/hub-text.ts";
import type { Intake } from "../adopt/intake.ts";
import { type Listed, listedAt } from "./entries.ts";
import type { Home } from "./homes.ts";

interface Found {
  listed: Listed;
  /** In the keys of a hub's hook. */
  stated: Fields;
  name: string;
}

const identity = ({ event, matcher, command }: Fields) => canonical([event, matcher, command]);

/** After the script that it runs, or else its program. */
function stemOf(command: string): string {
  const words = maskText(command).replace(/["']/g, "").split(/\s+/);
  const word =
    words.find((one) => /\.(?:sh|bash|py|[cm]?[jt]s|rb|ps1)$/.test(one)) ??
    words.find((one) => !one.includes("=")) ??
    "hook";
  return slug(word.replace(/^.*[/\\]|\.\w+$/g, "")).slice(0, 40);
}

function hooksIn(intake: Intake, home: Home): Found[] {
  const found = HOOK_EVENTS.flatMap((event) =>
    listedAt(home, event).flatMap((listed): Found[] => {
      const stated = readPiece(home.tool, { key: ["hooks", event] }, listed.value);
      const name = listed.label?.slice(labelOf("").length) ?? listed.claims[0]?.item.slice("hook/".length);
      if (stated) return [{ listed, stated, name: name ?? stemOf(String(stated.command)) }];
      if (!intake.isNamed)
        intake.skipped.push({ item: `hook/${event}`, path: listed.path, reason: "it runs no command" });
      return [];
    }),
  );
  const byStem = groupBy(found, ({ stated }) => stemOf(String(stated.command)));
  return found.map((one) => {
    const { listed, stated, name } = one;
    const isTaken = byStem.get(name)?.length !== 1 || home.workspace.hub.items.has(itemId("hook", name));
    const keepsName = listed.label !== undefined || listed.claims.length > 0 || !isTaken;
    return keepsName ? one : { ...one, name: `${name}-${exactHash(identity(stated)).slice(0, 4)}` };
  });
}

function take(intake: Intake, home: Home, { listed, stated, name }: Found): void {
  const { workspace } = intake;
  const { path, slot, claims, label } = listed;
  const overrides = (stated.overrides ?? {}) as Defined["overrides"];
  const { item, write } = draftNew(
    workspace,
    { kind: "hook", name },
    { fields: omit(stated, ["overrides"]), body: "", overrides },
  )!;
  const original = claims.length === 0 ? label === undefined : claims.some((claim) => claim.original);
  const lines = slot
    ? [workspace.ledger.claimLine(path, slotId(slot), item.id, valueHash(listed.value), original)]
    : [];
  intake.takeGuard(item.id, [{ tool: home.tool.id, path }], { path: item.file, writes: [write] }, lines, claims);
  if (!slot) {
    const message = `${item.id} shares its entry with another hook, so it stays there when the hub's changes or goes`;
    intake.warnings.push({ path, message, hint: "Delete it there, and sync writes an entry of its own." });
  }
  if (holdsToken(String(stated.command))) {
    const hint = "It is now in the hub, where sync refuses it. Take it out of both.";
    intake.warnings.push({ path, message: `${item.id} seems to hold a token`, hint });
  }
}

/** Claude Code's hooks that the hub lacks, and will lack once `revised` are in it. Returns their ids. */
export function adoptHooks(intake: Intake, home: Home, revised: Defined[]): string[] {
  const { hub } = intake.workspace;
  const path = home.at(home.tool.hooks);
  const all = intake.workspace.file(path).get({ key: ["hooks"] });
  for (const event of isFields(all) && !intake.isNamed ? Object.keys(all) : []) {
    if (!HOOK_EVENTS.some((known) => known === event))
      intake.skipped.push({ item: `hook/${event}`, path, reason: "a hub has no hooks of this event" });
  }
  const inHub = new Set(
    [...hub.items.values(), ...revised].flatMap((item) => (item.kind === "hook" ? identity(item.fields) : [])),
  );
  const fresh = hooksIn(intake, home).filter(
    ({ name, stated }) => !hub.items.has(itemId("hook", name)) && !inHub.has(identity(stated)),
  );
  const byId = groupBy(fresh, ({ name }) => itemId("hook", name));
  for (const [id, [found]] of hub.broken.has("hook") ? [] : byId) {
    if (intake.selection.items?.includes(id)) attempt(intake.errors, path, () => take(intake, home, found!));
    else if (!intake.isNamed && found!.listed.claims.length === 0) {
      const reason = `it would run in your other tools too; \`loadout adopt ${shellWord(id)}\` takes it`;
      intake.skipped.push({ item: id, path, reason });
    }
  }
  return [...byId.keys()];
}
