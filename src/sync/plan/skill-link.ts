import { readlinkSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import type { Skill } from "../../hub/items.ts";
import { mainFileOf, skillFiles } from "../../hub/skills.ts";
import { entryAt } from "../../system/disk.ts";
import { attempt, LoadoutError } from "../../system/errors.ts";
import { under } from "../../system/paths.ts";
import { shellWord } from "../../system/shell-words.ts";
import { linkFingerprint } from "../../system/tree.ts";
import { type Claim, LINK_SLOT } from "../ledger.ts";
import type { Store } from "../workspace.ts";
import { compareSkill, unlinking } from "./compare-skill.ts";
import type { Finding } from "./finding.ts";
import type { Placement } from "./layout.ts";
import type { Plan } from "./settle.ts";
import { copyOf } from "./skill-writes.ts";

// Only whole skill folders are linked: Codex follows a linked folder, but skips a linked SKILL.md (openai/codex#15756).

/** A project's link is relative, so that it works in every clone. */
const spell = ({ site }: Store, entry: string, folder: string) =>
  site.root ? relative(dirname(entry), folder) : folder;

/** The link at `path` as it stands, to be removed. A junction reads back in another spelling, so the hash is of ours. */
export function compareLink(store: Store, path: string): Finding {
  const write = unlinking(store, path);
  const leadsTo = write && resolve(dirname(write.target), readlinkSync(write.target));
  const actual = leadsTo && linkFingerprint(spell(store, write.target, leadsTo)).hash;
  return { path, slot: LINK_SLOT, claims: store.ledger.at(path, LINK_SLOT), actual, wanted: [], write };
}

function reasonToCopy(plan: Plan, { place, path }: Placement, skill: Skill, claims: Claim[]): string | undefined {
  const { workspace } = plan;
  const { disk, host, site } = workspace;
  const main = mainFileOf(skill);
  if (main.rewritten) return "its trigger phrases have to be added to its description";
  if (main.storedAs) return `its file is named ${main.storedAs}, and tools look for SKILL.md`;
  if (site.root && host.platform === "win32") return "Windows has no link that git would carry";
  if (plan.isLinkRefused(disk.real(place.path)))
    return "this system refused a link there; `loadout sync --force` tries again";
  if (claims.length === 0 || !disk.has(path)) return undefined;
  if (!plan.rewritesOriginals && claims.some(({ original }) => original)) {
    return `it is your original; \`loadout sync --force ${shellWord(skill.id)}\` puts a link in its place`;
  }
  const ours = new Set(claims.map((claim) => claim.path));
  const hasOthers =
    disk.has(under(path, ".git")) || skillFiles(workspace, path).some(({ name }) => !ours.has(under(path, name)));
  return hasOthers ? "its folder holds files that are not the hub's" : undefined;
}

/** Returns whether the link is, or will be, there. Undefined leaves the place to a copy. */
export function settleLink(plan: Plan, placement: Placement, skill: Skill, claims: Claim[]): boolean | undefined {
  const { workspace } = plan;
  const { settings } = workspace.hub;
  if (skill.generated || (settings.items.get(skill.id)?.mode ?? settings.mode) !== "link") return undefined;
  const { path, targets } = placement;
  const entry = workspace.disk.entry(path);
  const finding = compareLink(workspace, path);
  const isLinked = finding.write !== undefined;
  if (finding.claims.length > 0 && entryAt(entry)?.isFile()) {
    const hint = "Clone with `git -c core.symlinks=true`, or delete the file and set `mode: copy` in loadout.yaml.";
    throw new LoadoutError("invalid", "a file stands in place of the link, as git leaves where links are off", {
      hint,
    });
  }
  const leadsHome = isLinked && attempt([], path, () => workspace.disk.real(path)) === skill.folder;
  // What somebody else put there is compared like any copy.
  if (
    isLinked ? finding.claims.length === 0 && (!leadsHome || claims.length > 0) : entryAt(entry) && claims.length === 0
  )
    return undefined;
  const reason = leadsHome && !mainFileOf(skill).rewritten ? undefined : reasonToCopy(plan, placement, skill, claims);
  if (reason) return void plan.warnings.push({ path, message: `${skill.id} is a copy here, not a link: ${reason}` });

  const link = spell(workspace, entry, workspace.site.root ? skill.folder : dirname(skill.file));
  const { hash, exact } = linkFingerprint(link);
  const write = {
    target: entry,
    content: { link, isFolder: true },
    after: exact,
    expected: finding.write?.expected as string | undefined,
  };
  const files = isLinked
    ? claims.map((claim) => ({ ...claim, claims: [claim], wanted: [] }))
    : compareSkill(workspace, undefined, path, claims).findings;
  plan.keep([...claims, ...finding.claims]);
  plan.reserve(entry, "-", skill.id);
  const wanted = { ...finding, wanted: [(leadsHome && finding.actual) || hash], write: leadsHome ? undefined : write };
  return plan.settle({ item: skill.id, path, targets, folder: entry }, [...files, wanted]);
}

/** Puts a copy in place of a link that Loadout made. Undefined if there is none. */
export function copyOverLink(plan: Plan, { path, targets }: Placement, skill: Skill): boolean | undefined {
  const { workspace } = plan;
  const link = workspace.ledger.at(path, LINK_SLOT).length > 0 ? compareLink(workspace, path) : undefined;
  if (!link?.write) return undefined;
  const folder = link.write.target;
  const files = skill.files.map((file): Finding => {
    const at = under(path, file.name);
    return {
      path: at,
      slot: "-",
      claims: workspace.ledger.at(at, "-"),
      wanted: [file.hash],
      write: copyOf(skill, file, under(folder, file.name)),
    };
  });
  for (const { claims } of [link, ...files]) plan.keep(claims);
  plan.reserve(folder, "-", skill.id);
  return plan.settle({ item: skill.id, path, targets, folder }, [link, ...files]);
}
