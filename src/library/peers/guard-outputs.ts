import type { Hook } from "../../hub/hooks.ts";
import { PERMISSIONS } from "../../hub/permissions.ts";
import { type Listed, listedAt } from "../../sync/guards/entries.ts";
import { Home } from "../../sync/guards/homes.ts";
import { ruleSlot } from "../../sync/guards/permissions.ts";
import { obstacleTo } from "../../sync/guards/caveats.ts";
import { slotId } from "../../system/edit/parts.ts";
import { attempt } from "../../system/errors.ts";
import { valueHash } from "../../system/hash.ts";
import { shellWord } from "../../system/shell-words.ts";
import { asText, groupBy, isFields } from "../../system/values.ts";
import { CLAUDE, CURSOR, GUARDED } from "../../targets/guards/tools.ts";
import { type DefinedOffer, idOf } from "./haul.ts";
import type { Move } from "./move.ts";

// The hooks and permissions that rulesync generated. Left unclaimed, a hook would run beside the hub's.

/** By tool: rulesync's files of its own, from the tool's folder. Sync writes others beside them. */
const OWN_FILES: Record<string, string[]> = {
  codex: ["rules/rulesync.rules"],
  opencode: ["plugins/rulesync-hooks.js"],
  "copilot-cli": ["hooks/copilotcli-hooks.json"],
  pi: ["extensions/rulesync-hooks.ts"],
};

const withoutBase = (command: unknown) => asText(command).replace(/^(?:"?\$\{?\w+_PROJECT_DIR(?::-\.)?\}?"?|\.)\//, "");

function isMadeFrom({ stated, raw }: DefinedOffer, { handler, matcher, label }: Listed): boolean {
  const hook = stated.fields as Hook;
  const isSaid = (key: string) => key === "type" || key in (raw as object);
  const isSame =
    withoutBase(handler.command) === withoutBase(hook.command) && matcher === (hook.matcher ?? "").replace(/^\*$/, "");
  return isSame && !label && Object.keys(handler).every(isSaid);
}

function claimHook(move: Move, home: Home, offer: DefinedOffer, claimed: Set<unknown>): void {
  const { ledger } = move.workspace;
  const hook = offer.stated.fields as Hook;
  for (const listed of listedAt(home, hook.event).filter(
    (one) => !claimed.has(one.handler) && isMadeFrom(offer, one),
  )) {
    const { path, handler, value } = listed;
    const byCommand = { key: ["hooks", home.tool.events[hook.event]!], entry: { command: asText(handler.command) } };
    const slot = home.tool === CURSOR ? byCommand : listed.slot;
    if (!slot) {
      const message = `${idOf(offer)} shares its entry here with another hook, so sync cannot replace it, and it would run twice`;
      move.haul.warnings.push({ path, message, hint: "Delete that entry, then `loadout sync`." });
    } else if (ledger.at(path, slotId(slot)).length === 0) {
      move.claim([ledger.claimLine(path, slotId(slot), idOf(offer), valueHash(value), false)], offer);
    }
  }
}

/** Only Claude Code is sure to get each rule back in the same words. Elsewhere rulesync's stay, as the user's own. */
function claimRules({ workspace, heldGuards, adopted }: Move, home: Home): void {
  const task = [...adopted.keys()].find(({ item }) => item === PERMISSIONS);
  const path = home.at(CLAUDE.hooks);
  for (const { list, rule } of heldGuards) {
    const slot = list === "paths" ? undefined : ruleSlot(list, rule);
    if (slot && workspace.file(path).get(slot) !== undefined && workspace.ledger.at(path, slotId(slot)).length === 0)
      task?.added.push(workspace.ledger.claimLine(path, slotId(slot), PERMISSIONS, valueHash(rule), false));
  }
}

/** rulesync puts the hooks of one matcher into one entry, which can go only if the hub has them all. */
function claimGroups(move: Move, home: Home, offers: DefinedOffer[]): Set<unknown> {
  const { ledger } = move.workspace;
  const claimed = new Set<unknown>();
  for (const [event, own] of groupBy(offers, ({ stated }) => (stated.fields as Hook).event)) {
    const listed = listedAt(home, event);
    for (const [index, { path, slot }] of listed.entries()) {
      const entry = slot && move.workspace.file(path).get(slot);
      const size = isFields(entry) && Array.isArray(entry.hooks) ? entry.hooks.length : 0;
      const members = listed.slice(index, index + size);
      const sources = members.map((member) => own.find((offer) => isMadeFrom(offer, member)));
      if (!slot || size < 2 || sources.includes(undefined) || ledger.at(path, slotId(slot)).length > 0) continue;
      move.claim([ledger.claimLine(path, slotId(slot), idOf(sources[0]!), valueHash(entry), false)], sources[0]);
      for (const { handler } of members) claimed.add(handler);
    }
  }
  return claimed;
}

export function claimGuards(move: Move, targets: string[]): void {
  const { workspace, haul } = move;
  const hooks = move.active.filter((offer) => offer.kind === "hook") as DefinedOffer[];
  if (hooks.length + move.heldGuards.length === 0) return;
  for (const tool of GUARDED.filter(({ id }) => targets.includes(id))) {
    const home = new Home(workspace, tool);
    // A config that cannot be read is reported by the sync that comes to write in it.
    attempt([], home.at(tool.hooks), () => {
      // Where sync writes no hook, rulesync's is the only guard there is.
      const written = hooks.filter(
        ({ stated, switches }) =>
          !obstacleTo(home, stated.fields as Hook) && switches.targets?.includes(tool.id) !== false,
      );
      const claimed = claimGroups(move, home, written);
      for (const offer of written) claimHook(move, home, offer, claimed);
      if (tool === CLAUDE) claimRules(move, home);
    });
    for (const path of (OWN_FILES[tool.id] ?? [])
      .map((name) => home.at(name))
      .filter((one) => workspace.disk.has(one))) {
      const hint = `Once \`loadout sync\` has run, and reports no loss for the tool, \`rm ${shellWord(path)}\`.`;
      haul.warnings.push({ path, message: "rulesync wrote this, and its tool would apply it beside the hub's", hint });
    }
  }
}
