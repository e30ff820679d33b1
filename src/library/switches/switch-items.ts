import { splitId } from "../../hub/items.ts";
import { hasTag } from "../../hub/listing.ts";
import { isBroken } from "../../hub/load.ts";
import type { Narrowing } from "../../hub/locate.ts";
import { defaultSwitches, isOn, skillsByServer } from "../../hub/switches.ts";
import { callablesOf, switchablesOf } from "../../sync/callables.ts";
import { unknownItem } from "../../sync/sync.ts";
import type { Workspace } from "../../sync/workspace.ts";
import type { KeyEdit } from "../../system/edit/config.ts";
import { LoadoutError, type Problem, toError } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { append, cached, nonEmpty, unique } from "../../system/values.ts";
import { editSettings, type SwitchReport } from "./settings-edit.ts";

export interface SwitchOptions extends Narrowing {
  /** Item ids, bare names, or `tag:NAME`. */
  items: string[];
  targets?: string[];
}

function idsIn(workspace: Workspace, word: string): string[] {
  const { items } = switchablesOf(workspace);
  const isFaulty = workspace.hub.broken.has(word) || callablesOf(workspace).broken.has(word.replace(/^skill\//, ""));
  const tag = /^tag:(.+)/i.exec(word)?.[1];
  if (tag === undefined && splitId(word)) return items.has(word) || isFaulty ? [word] : [];
  return [...items.values()].flatMap(({ id, name, tags }) =>
    (tag === undefined ? name === word : hasTag(tags, tag)) ? id : [],
  );
}

/** What one word names, each with the hub that holds it: the project's where both do. */
function holdersOf(workspaces: Workspace[], word: string): Map<string, Workspace> {
  const holders = new Map(
    workspaces.flatMap((workspace) => idsIn(workspace, word).map((id) => [id, workspace] as const)),
  );
  const isTag = /^tag:/i.test(word);
  if (holders.size > 1 && !isTag)
    throw new LoadoutError("usage", `"${word}" could be ${[...holders.keys()].join(" or ")}`, {
      hint: "Write KIND/NAME.",
    });
  if (holders.size > 0) return holders;
  if (isTag)
    throw new LoadoutError("usage", `no item has the ${word.replace(":", " ")}`, {
      hint: "`loadout list --json` shows the tags.",
    });
  const fault = workspaces.find(({ hub }) => isBroken(hub, word))?.hub.errors[0];
  if (fault) throw toError(fault);
  throw unknownItem(
    `the hub has no item ${word}`,
    word,
    workspaces.flatMap((workspace) => [...switchablesOf(workspace).items.keys()]),
  );
}

/** Says only what differs from the default, so that switching back leaves nothing behind. */
function editsFor(workspace: Workspace, ids: string[], turnsOn: boolean, asked: string[] | undefined): KeyEdit[] {
  const { hub, catalogue } = workspace;
  const defaults = defaultSwitches(switchablesOf(workspace));
  return ids.flatMap((id) => {
    const own = hub.settings.stated.get(id) ?? {};
    // One's own list takes the place of a team's, and so starts from it.
    const theirs = hub.items.get(id)?.team ? hub.settings.inherited.get(id) : undefined;
    const idsOf = (names?: string[]) => names?.flatMap((name) => catalogue.resolve(name) ?? []);
    const stated = {
      ...own,
      targets: own.targets ?? idsOf(theirs?.targets),
      except: own.except ?? (own.targets ? undefined : idsOf(theirs?.except)),
    };
    const byDefault = defaults.get(id) ?? true;
    // An item that is off only for want of its profile would come on with it.
    const enabled = { path: ["items", id, "enabled"], value: turnsOn && byDefault ? undefined : turnsOn };
    if (!asked) return enabled;
    const at = (key: string, value?: string[]) => ({
      path: ["items", id, key],
      value: value && catalogue.inOrder(value),
    });
    const without = (tools?: string[]) => tools?.filter((tool) => !asked.includes(tool));
    // A list of exceptions still lets a tool that is installed later have the item.
    if (!turnsOn)
      return stated.targets
        ? at("targets", without(stated.targets))
        : at("except", [...(stated.except ?? []), ...asked]);
    const targets = (stated.enabled ?? byDefault) ? stated.targets && [...stated.targets, ...asked] : asked;
    return [enabled, at("targets", targets), at("except", nonEmpty(without(stated.except)) ?? (theirs?.except && []))];
  });
}

/** A server that was asked to go off, and stays on for a skill. */
function heldOn(workspace: Workspace, ids: string[]): Problem[] {
  const { hub } = workspace;
  return [...skillsByServer(hub)].flatMap(([id, skills]) => {
    if (!ids.includes(id) || !isOn(hub, id)) return [];
    const names = skills.map((skill) => skill.id).join(", ");
    return {
      path: skills[0]!.file,
      message: `${id} stays on for ${names}, which needs it`,
      hint: "It goes off with that skill.",
    };
  });
}

export async function switchItems(
  host: Host,
  turnsOn: boolean,
  options: SwitchOptions,
): Promise<SwitchReport & { warnings: Problem[] }> {
  const named: string[] = [];
  const report = await editSettings(host, turnsOn ? "enable" : "disable", options, ({ workspaces }) => {
    const byHub = new Map<Workspace, string[]>();
    for (const word of options.items) {
      for (const [id, workspace] of holdersOf(workspaces, word)) cached(byHub, workspace, () => []).push(id);
    }
    append(named, ...byHub.values());
    return new Map(
      [...byHub].map(([workspace, ids]) => [workspace, editsFor(workspace, unique(ids), turnsOn, options.targets)]),
    );
  });
  const warnings = report.workspaces.flatMap((workspace) => {
    if (turnsOn) return named.flatMap((id) => workspace.hub.refused.get(id) ?? []);
    return options.targets ? [] : heldOn(workspace, named);
  });
  return { ...report, warnings };
}
