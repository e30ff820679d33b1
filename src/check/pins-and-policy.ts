import { isOn } from "../hub/switches.ts";
import { teamOf } from "../hub/team/layers.ts";
import { serverRefusal } from "../hub/team/policy.ts";
import { Holdings } from "../library/sources/holdings.ts";
import { isAsPinned, lockPath, readLock } from "../library/sources/lock.ts";
import { sourceRefusal } from "../library/team/source-patterns.ts";
import type { Workspace } from "../sync/workspace.ts";
import { attempt, type Problem, toProblem } from "../system/errors.ts";
import { shellWord } from "../system/shell-words.ts";
import { plural } from "../system/text.ts";
import type { Outcome } from "./steps.ts";

const counted = (errors: Problem[], otherwise: string): Outcome => ({
  summary: errors.length > 0 ? plural(errors.length, "problem") : otherwise,
  errors,
});

/** Whether each hub is as its lock pins it. No source is asked. */
export function checkLock(workspaces: Workspace[], earlier: Problem[]): Outcome {
  const errors = [...earlier];
  let [items, teams] = [0, 0];
  for (const workspace of workspaces) {
    const path = lockPath(workspace);
    const lock = attempt(errors, path, () => readLock(workspace));
    if (!lock) continue;
    const { layers, fault } = teamOf(workspace.site, workspace.disk);
    if (fault) errors.push(fault);
    else if (layers.length < lock.extends.length)
      errors.push({
        path,
        message: "the lock pins a team hub that is no longer extended",
        hint: "Run `loadout install`.",
      });
    const holdings = new Holdings(workspace);
    for (const [id, { hash }] of lock.items) {
      attempt(errors, holdings.pathOf(id), () => {
        const held = holdings.read(id);
        if (held && isAsPinned(held, hash)) return;
        const message = held ? `${id} differs from what the lock pins` : `${id} is pinned, and missing`;
        const hint = `\`loadout install ${held ? "--force " : ""}${shellWord(id)}\` restores it.`;
        errors.push({ path: holdings.pathOf(id), message, hint });
      });
    }
    items += lock.items.size;
    teams += layers.length;
  }
  const pinned = [items && plural(items, "item"), teams && plural(teams, "team hub")].filter(Boolean).join(" and ");
  return counted(errors, pinned ? `${pinned} as pinned` : "nothing is pinned");
}

/** A project's hub is held to the user's policies too, as it is by `add` and the gateway. */
export function checkPolicy(workspaces: Workspace[]): Outcome {
  const errors: Problem[] = [];
  const policiesOf = (some: Workspace[]) => some.flatMap(({ hub }) => hub.settings.policies);
  for (const [index, workspace] of workspaces.entries()) {
    const { host, site, hub } = workspace;
    const policies = policiesOf(workspaces.slice(0, index + 1));
    errors.push(...[...hub.refused.values()].filter((problem) => hub.errors.includes(problem)));
    for (const item of hub.items.values()) {
      const refusal = item.kind === "mcp" && isOn(hub, item.id) && serverRefusal(policies, item);
      if (refusal) errors.push(toProblem(refusal, item.file));
    }
    for (const [id, entry] of attempt([], "", () => readLock(workspace).items) ?? []) {
      const refusal = sourceRefusal(host, site, policies, entry);
      if (refusal) errors.push({ ...toProblem(refusal, ""), message: `${id}: ${refusal.message}` });
    }
  }
  const rules = (["sources", "servers"] as const).filter((rule) =>
    policiesOf(workspaces).some((policy) => policy[rule]),
  );
  return counted(errors, rules.length > 0 ? `all ${rules.join(" and ")} are allowed` : "none is set");
}
