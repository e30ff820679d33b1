import { dirname, join } from "node:path";
import { itemId, type ProseKind } from "../../hub/items.ts";
import type { Origin } from "../../hub/origin.ts";
import { matchesEverything } from "../../hub/prose.ts";
import { check, flag, list, theirs } from "../../hub/schema.ts";
import { filesIn, foldersIn } from "../../hub/walk.ts";
import type { Statement } from "../../sync/adopt/hub-text.ts";
import { editPage, readPage } from "../../system/edit/frontmatter.ts";
import { asMap, defined, type Fields, isFields, nonEmpty, omit, valueAt } from "../../system/values.ts";
import type { Haul } from "./haul.ts";
import { gitOrigin } from "./origins.ts";

const FOLDERS: Record<ProseKind, string> = { rule: "rules", agent: "subagents", command: "commands" };
/** What `rulesync install` fetched. An item of the user's own wins over it. */
const FETCHED = ".curated";
const CLAUDE = "claude-code";

const header = theirs({ targets: list });
const ruleHeader = theirs({ root: flag, localRoot: flag, globs: list });

/** Parts a header into the keys for every tool, and the blocks that are named after one. */
function splitBlocks(haul: Haul, raw: Fields): Pick<Statement, "fields" | "overrides"> {
  const blocks = Object.keys(raw).filter((key) => isFields(raw[key]) && haul.tool(key));
  const overrides: Statement["overrides"] = {};
  for (const key of blocks) overrides[haul.tool(key)!] = { ...overrides[haul.tool(key)!], ...(raw[key] as Fields) };
  return { fields: omit(raw, blocks), overrides };
}

function asRule({ fields, overrides, body }: Statement, targets: string[] | undefined): Statement {
  const { root, globs, ...rest } = check(ruleHeader, fields) as Fields & { globs?: string[] };
  const folder = valueAt(rest, ["agentsmd", "subprojectPath"]);
  const patterns = nonEmpty(globs) ?? (typeof folder === "string" && folder !== "auto" ? [`${folder}/**`] : undefined);
  const scoped = root || !patterns || matchesEverything(patterns) ? undefined : patterns;
  const shared = defined({ ...omit(rest, ["agentsmd", "localRoot"]), globs: scoped });
  const { cursor, ...others } = overrides;
  // Cursor's keys are ones that the hub reads too, and for a rule of Cursor's alone they say when it applies.
  if (cursor && targets?.join() === "cursor") return { fields: { ...shared, ...cursor }, overrides: others, body };
  if (Array.isArray(cursor?.globs)) cursor.globs = cursor.globs.join(",");
  return { fields: shared, overrides, body };
}

function offerProse(haul: Haul, kind: ProseKind, name: string, path: string): void {
  const { fields: raw, body } = readPage(haul.workspace.disk.text(path) ?? "");
  const { targets: names, ...rest } = check(header, raw);
  const { fields, overrides } = splitBlocks(haul, rest);
  const id = itemId(kind, name);
  if (kind === "rule" && check(ruleHeader, fields).localRoot) {
    haul.privateRules.push(body);
    return haul.skip(id, path, "it is private to this machine");
  }
  const strangers = Object.keys(fields).filter(
    (key) => isFields(fields[key]) && !(kind === "rule" && key === "agentsmd"),
  );
  for (const key of strangers) haul.skip(id, path, `its block ${key} is for no tool that Loadout has`);
  const targets = haul.tools(names, path);
  const shared = omit(fields, strangers);
  // The hub speaks of subagents and commands as Claude Code does, so that block holds the item's own fields.
  const { [CLAUDE]: own, ...others } = overrides;
  const stated =
    kind === "rule"
      ? asRule({ fields: shared, overrides, body }, targets)
      : { fields: { ...shared, ...own }, overrides: others, body };
  haul.offer({ kind, name, path, switches: defined({ targets }), stated, raw });
}

export function readProse(haul: Haul): void {
  for (const kind of Object.keys(FOLDERS) as ProseKind[]) {
    const folder = join(haul.store, FOLDERS[kind]);
    const files = [folder, join(folder, FETCHED)].flatMap((one) =>
      filesIn(haul.workspace.disk, one, ".md", true, haul.errors),
    );
    for (const { name, path } of files) haul.try(path, () => offerProse(haul, kind, name, path));
  }
}

function fetchedOrigins(haul: Haul): Map<string, Origin> {
  const origins = new Map<string, Origin>();
  haul.config([join(dirname(haul.store), "rulesync.lock")], ({ sources }) => {
    for (const [source, entry] of Object.entries(asMap(sources))) {
      const [ref, skills] = [valueAt(entry, ["requestedRef"]), valueAt(entry, ["skills"])];
      const origin = gitOrigin(source, typeof ref === "string" ? ref : undefined);
      for (const name of Object.keys(asMap(skills))) origins.set(name, origin);
    }
  });
  return origins;
}

function offerSkill(haul: Haul, name: string, path: string, origin?: Origin): void {
  const offer = haul.skillAt(path, name);
  if (!offer) return haul.skip(itemId("skill", name), path, "the folder has no SKILL.md");
  const text = haul.workspace.disk.text(offer.skill.file) ?? "";
  const { fields } = readPage(text);
  const { claudecode: own, ...rest } = fields;
  for (const tool of Object.keys(splitBlocks(haul, rest).overrides))
    haul.skip(offer.skill.id, path, `every tool gets the same SKILL.md, so its block for ${tool} has no effect`);
  // Claude Code reads its keys only at the top, where other tools pass over them.
  const lifted = Object.entries({ claudecode: undefined, targets: undefined, ...(isFields(own) && own) });
  const main = isFields(own)
    ? editPage(
        text,
        lifted.map(([key, value]) => ({ path: [key], value })),
      )
    : undefined;
  haul.offer({
    ...offer,
    main,
    origin,
    switches: defined({ targets: haul.tools(check(header, fields).targets, path) }),
  });
}

export function readSkills(haul: Haul): void {
  const folder = join(haul.store, "skills");
  const origins = fetchedOrigins(haul);
  for (const home of [folder, join(folder, FETCHED)]) {
    for (const { name, path } of foldersIn(haul.workspace.disk, home, haul.errors))
      haul.try(path, () => offerSkill(haul, name, path, home === folder ? undefined : origins.get(name)));
  }
}
