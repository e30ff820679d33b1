import { attempt } from "../../system/errors.ts";
import { gitIgnored } from "../../system/git.ts";
import { CLAUDE, GUARDED } from "../../targets/guards/tools.ts";
import type { Intake } from "../adopt/intake.ts";
import { adoptHookEdits } from "./adopt-edits.ts";
import { adoptHooks } from "./adopt-hooks.ts";
import { adoptPermissions } from "./adopt-permissions.ts";
import { Home, isGuardItem } from "./homes.ts";

/**
 * Takes hand edits of hooks and, only by name, Claude Code's own hooks and permissions: a guard that spread to other
 * tools unasked could block, or allow, what nobody meant. Returns the ids of what the tools hold.
 */
export function adoptGuards(intake: Intake): string[] {
  const { workspace, selection } = intake;
  const { host, site, disk } = workspace;
  if (selection.items && !selection.items.some(isGuardItem)) return [];
  const homes = GUARDED.filter(({ id }) => (selection.from ?? id) === id).map((tool) => new Home(workspace, tool));
  const revised = adoptHookEdits(intake, homes);
  const claude = homes.find(({ tool }) => tool === CLAUDE);
  if (!claude) return [];
  const path = claude.at(CLAUDE.hooks);
  const held = attempt(intake.isNamed ? intake.errors : intake.warnings, path, () => {
    if (!disk.has(path)) return [];
    const isPrivate =
      intake.isNamed && site.root !== undefined && gitIgnored(host, site.root, [disk.real(path)]).has(disk.real(path));
    if (!isPrivate) return [...adoptHooks(intake, claude, revised), ...adoptPermissions(intake, claude)];
    const named = selection.items?.filter(isGuardItem) ?? [];
    for (const item of named) intake.skipped.push({ item, path, reason: "git ignores its file, so it is private" });
    return named;
  });
  return held ?? selection.items?.filter(isGuardItem) ?? [];
}
