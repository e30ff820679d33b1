import { checkName } from "../../hub/items.ts";
import { readSkill, storedPath } from "../../hub/skills.ts";
import { tokenFields } from "../../hub/tokens.ts";
import { lineOfKey, MOST_LINE_LOOKUPS } from "../../system/edit/config.ts";
import { formatOf } from "../../system/edit/parts.ts";
import { attempt, LoadoutError } from "../../system/errors.ts";
import { gitIgnored } from "../../system/git.ts";
import { under } from "../../system/paths.ts";
import { pick } from "../../system/values.ts";
import type { Reading } from "../../targets/dialects/dialect.ts";
import { isLauncher } from "../launcher.ts";
import { readValue } from "../plan/render.ts";
import type { DefinedCopy, Sighting, SkillCopy } from "./found.ts";
import type { Intake } from "./intake.ts";

export type Copy = SkillCopy | DefinedCopy;

const isByproduct = (name: string) => /(?:^|\/)(?:__pycache__\/|\.DS_Store$)/.test(name);
/** Frontmatter keys that hold servers or commands, and so may hold a token. */
export const RUNNABLE_KEYS = ["mcpServers", "mcp-servers", "mcp_servers", "hooks"];

function reasonToLeave({ kind, name, reading, claims }: DefinedCopy, isInHub: boolean): string | undefined {
  if (kind === "mcp")
    return !isInHub && isLauncher(reading.fields)
      ? "it starts through Loadout, from a hub that is not this one"
      : undefined;
  const header = { ...reading.fields, ...reading.own };
  const [field] = tokenFields(pick(header, RUNNABLE_KEYS));
  if (field) return `its frontmatter has a literal token in ${field}; write a variable there first`;
  const isReadme = kind === "agent" && name.toLowerCase() === "readme" && !reading.fields.description;
  return isReadme && claims.length === 0 ? "it is not a subagent" : undefined;
}

/** A config file holds many entries, so a fault in one has to say which. */
function readingOf(
  { workspace, errors }: Intake,
  { id, name, place, path, slot: { key } }: Sighting,
  value: unknown,
): Reading {
  try {
    return readValue(place, value, name);
  } catch (error) {
    if (!key || !(error instanceof LoadoutError)) throw error;
    const line =
      errors.length < MOST_LINE_LOOKUPS ? lineOfKey(formatOf(path), workspace.file(path).text ?? "", key) : undefined;
    throw new LoadoutError(error.code, `${id}: ${error.message}`, { ...error.details, line });
  }
}

function readCopy(intake: Intake, sighting: Sighting): Copy | undefined {
  const { workspace } = intake;
  const { id, kind, name, path, slot, claims } = sighting;
  checkName(kind, name);
  if (kind === "skill") {
    const isNew = claims.length === 0 && !workspace.hub.items.has(id);
    const skill = readSkill(workspace, path, name, isNew ? intake.warnings : []);
    const stated = workspace.hub.items.get(id);
    const isStated = (file: string) => stated?.kind === "skill" && stated.files.some((own) => own.name === file);
    return (
      skill && {
        ...sighting,
        skill: { ...skill, files: skill.files.filter((file) => !isByproduct(file.name) || isStated(file.name)) },
      }
    );
  }
  const value = workspace.file(path).get(slot);
  if (value === undefined || (typeof value === "string" && value.trim() === "")) return undefined;
  const copy = { ...sighting, value, reading: readingOf(intake, sighting, value) };
  const reason = reasonToLeave(copy, workspace.hub.items.has(id));
  if (reason) intake.skipped.push({ item: id, path, reason });
  return reason ? undefined : copy;
}

/** A project's hub is committed, so nothing that git ignores goes into it. Loadout's own copies may well be ignored. */
function withoutIgnored(intake: Intake, copies: Copy[], root: string): Copy[] {
  const { disk, host } = intake.workspace;
  const pathsOf = (copy: Copy) => {
    if (!("skill" in copy)) return [disk.real(copy.path)];
    const { folder, files } = copy.skill;
    // Git refuses to look into a submodule.
    return disk.has(under(folder, ".git")) ? [folder] : files.map((file) => storedPath(folder, file));
  };
  const isOurs = ({ claims, path }: Copy) => claims.length > 0 && disk.real(path) === path;
  const ignored = gitIgnored(
    host,
    root,
    copies.flatMap((copy) => (isOurs(copy) && !("skill" in copy) ? [] : pathsOf(copy))),
  );
  return copies.flatMap((copy): Copy | [] => {
    const main = "skill" in copy ? [copy.skill.folder, disk.entry(copy.skill.file)] : pathsOf(copy);
    if (main.some((path) => ignored.has(path))) {
      if (isOurs(copy)) return copy;
      intake.skipped.push({
        item: copy.id,
        path: copy.path,
        reason: "git ignores it, so it stays out of the project's hub",
      });
      return [];
    }
    if (!("skill" in copy)) return copy;
    const files = copy.skill.files.filter((file) => {
      const path = storedPath(copy.skill.folder, file);
      const isPrivate = ignored.has(path) && !copy.claims.some((claim) => claim.path === under(copy.path, file.name));
      if (isPrivate && (copy.claims.length === 0 || intake.isNamed))
        intake.warnings.push({ path, message: "git ignores this file, so it stays out of the hub" });
      return !isPrivate;
    });
    return { ...copy, skill: { ...copy.skill, files } };
  });
}

/** Reads what was sighted. One folder that is linked into several tools gives a copy for each. */
export function readCopies(intake: Intake, sightings: Sighting[]): Copy[] {
  const copies = sightings.flatMap(
    (sighting) => attempt(intake.errors, sighting.path, () => readCopy(intake, sighting)) ?? [],
  );
  const { root } = intake.workspace.site;
  return root === undefined ? copies : (attempt(intake.errors, root, () => withoutIgnored(intake, copies, root)) ?? []);
}
