import { join } from "node:path";
import { distance } from "fastest-levenshtein";
import * as v from "valibot";
import type { Disk } from "../system/disk.ts";
import { lineOfKey } from "../system/edit/config.ts";
import { readYaml } from "../system/edit/yaml.ts";
import { attempt, LoadoutError, type Problem } from "../system/errors.ts";
import { refuseNewer } from "../system/stored.ts";
import { type Fields, isFields, uniqueBy, valueAt } from "../system/values.ts";
import { AGENT_TOOLS } from "./agent-tools.ts";
import { GATEWAY } from "./exposure.ts";
import type { Scope } from "./items.ts";
import type { Site } from "./locate.ts";
import {
  check,
  didYouMean,
  FieldError,
  type KeyPath,
  list,
  number,
  ours,
  splitList,
  text,
  versionIn,
  withLine,
} from "./schema.ts";
import { checkTool } from "./settings.ts";
import { teamOf } from "./team/layers.ts";
import { ANY_TOOL, type ToolNames } from "./tool-rows.ts";

export const PERMISSIONS_FILE = "permissions.yaml";
/** What the ledger, reports and commands call the file's rules. */
export const PERMISSIONS = "permissions";
/** Strongest first. */
export const EFFECTS = ["deny", "ask", "allow"] as const;
export type Effect = (typeof EFFECTS)[number];

const VERSION = 1;
const MOST_RULES = 2000;
const LONGEST_RULE = 4000;

/** A rule in Claude Code's vocabulary, such as `Bash(git push *)`. */
export interface Rule {
  text: string;
  tool: string;
  /** What stands in the brackets. None if the rule covers every use of the tool. */
  pattern?: string;
  /** The tool of Loadout's own agent by whose name it was written. There, an allow covers no other. */
  only?: string;
}

/** Each of `paths` is among `deny`, as a `Read` rule. */
export interface Permissions extends Record<Effect, Rule[]> {
  targets?: string[];
}

const TOOLS = "Bash Read Edit Write Grep Glob WebFetch WebSearch NotebookEdit Agent Task Skill".split(" ");

/** In Claude Code's terms, these two cover more than one of the agent's tools. */
const NARROWER = ["edit_file", "load_skill"];

/** Throws a `FieldError` at `at` for text that is no rule. */
export function parseRule(typed: string, at: KeyPath = []): Rule {
  const [, name, inner] = /^([\w*][\w.*-]*)\s*(?:\((.*)\))?$/s.exec(typed.trim()) ?? [];
  if (typed.length > LONGEST_RULE) throw new FieldError(at, `a rule is over ${LONGEST_RULE} characters long`);
  if (name === undefined || inner?.trim() === "") {
    const hint = "Write TOOL or TOOL(PATTERN), as in Bash(git push *), Read(./.env) or mcp__server__tool.";
    throw new FieldError(at, `an entry of ${at.at(-2) ?? "the list"} is not a rule`, hint);
  }
  const spelled = name.toLowerCase() === "shell" ? "bash" : name.toLowerCase();
  const known =
    TOOLS.find((tool) => tool.toLowerCase() === spelled) ??
    AGENT_TOOLS.get(spelled) ??
    (spelled.startsWith("skill__") ? `mcp__${GATEWAY}__${name}` : undefined);
  // Claude Code has more tools than are listed here, and capitalises all of them.
  const isSlip = TOOLS.some((tool) => distance(tool, name) === 1);
  if (!known && (isSlip || !/^(?:mcp__|\*|[A-Z])/.test(name)))
    throw new FieldError(at, `unknown tool "${name}"`, didYouMean(name, [...TOOLS, ...AGENT_TOOLS.keys()]));
  const tool = known ?? name;
  const pattern = inner === "*" ? undefined : inner?.trim();
  const text = inner === undefined ? tool : `${tool}(${inner.trim()})`;
  return { text, tool, pattern, ...(NARROWER.includes(spelled) && { only: spelled }) };
}

/** In a rule one slash starts at the project and two at the root. In a plain list of paths it may mean either. */
function pathRules(typed: string, scope: Scope, at: KeyPath): Rule[] {
  const path = typed.trim().replace(/^\$(?:HOME|\{HOME\})(?=\/)/, "~");
  if (/^read\(/i.test(path)) return [parseRule(path, at)];
  const spellings = !/^\/(?!\/)/.test(path) ? [path] : scope === "user" ? [`/${path}`] : [`/${path}`, path];
  return spellings.map((one) => parseRule(`Read(${one.replace(/\/$/, "/**")})`, at));
}

// Unlike `list`, this leaves a comma in an entry alone.
const entries = v.pipe(
  v.union([v.array(v.nullable(text)), v.string()], "a list of text; put an entry with a colon in quotes"),
  v.transform((value) => (typeof value === "string" ? splitList(value) : value)),
  v.maxLength(MOST_RULES, `at most ${MOST_RULES} entries`),
);

const schema = ours({
  version: number("a number"),
  targets: list,
  allow: entries,
  ask: entries,
  deny: entries,
  paths: entries,
});

/** Where the lists are: a block pasted from Claude Code's settings keeps its wrapper. */
export const listsAt = (file: Fields): string[] =>
  Object.keys(file).length === 1 && isFields(file.permissions) ? ["permissions"] : [];

export function readPermissions(path: string, source: string, scope: Scope, tools: ToolNames): Permissions {
  const file = readYaml(source).value;
  const at = listsAt(file);
  refuseNewer(versionIn(valueAt(file, at)), VERSION, path);
  return withLine(
    (keyPath) => lineOfKey("yaml", source, keyPath),
    () => {
      const lists = check(schema, valueAt(file, at), at);
      const read = (key: Effect | "paths") =>
        (lists[key] ?? []).flatMap((typed, index) => {
          const where = [...at, key, index];
          return typed === null ? [] : key === "paths" ? pathRules(typed, scope, where) : parseRule(typed, where);
        });
      const distinct = (rules: Rule[]) => uniqueBy(rules, (rule) => rule.text);
      return {
        deny: distinct([...read("deny"), ...read("paths")]),
        ask: distinct(read("ask")),
        allow: distinct(read("allow")),
        targets: lists.targets?.map((name, index) => checkTool(name, tools, [...at, "targets", index])),
      };
    },
  );
}

/**
 * A hub's permissions, which are empty if it has no such file. Gives none, and notes why in `errors`, if any of the
 * file is wrong: an allow without the deny beside it would say more than its author meant. A team hub adds its denies
 * and asks, and no allows.
 */
export function loadPermissions(site: Site, disk: Disk, tools: ToolNames, errors: Problem[]): Permissions | undefined {
  const { layers, fault, hidesRules } = teamOf(site, disk);
  if (fault && hidesRules) return void errors.push(fault);
  const own = permissionsIn(site, disk, tools, errors);
  const below = layers.flatMap((layer) => permissionsIn(layer, disk, ANY_TOOL, errors) ?? []);
  if (!own || below.length < layers.length) return undefined;
  const joined = (effect: Effect) =>
    uniqueBy(
      [...below, own].flatMap((one) => one[effect]),
      (rule) => rule.text,
    );
  return { ...own, deny: joined("deny"), ask: joined("ask") };
}

function permissionsIn(site: Site, disk: Disk, tools: ToolNames, errors: Problem[]): Permissions | undefined {
  const path = join(site.dir, PERMISSIONS_FILE);
  return attempt(errors, path, () => {
    const source = disk.text(path);
    if (source !== undefined) return readPermissions(path, source, site.scope, tools);
    const misnamed = disk.list(site.dir).find(({ name }) => /^permissions?\.(?:ya?ml|json)$/i.test(name));
    if (!misnamed) return { deny: [], ask: [], allow: [] };
    const details = { path: join(site.dir, misnamed.name), hint: `Rename it to ${PERMISSIONS_FILE}.` };
    throw new LoadoutError("invalid", "permissions are not read from a file of this name", details);
  });
}
