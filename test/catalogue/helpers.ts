import { readFileSync } from "node:fs";
import { stringify as toToml } from "smol-toml";
import { stringify as toYaml } from "yaml";
import type { Host } from "../../src/system/host.ts";
import { TOOLS } from "../../src/targets/catalogue.ts";
import { hostOf as hostAt } from "../support/host.ts";
import { agent, json, skill } from "../support/items.ts";
import { type Machine, STATE } from "../support/machine.ts";

export const SCOPES = ["user", "project"] as const;
export const HUBS = { user: "~/.loadout", project: ".loadout" } as const;
export const ONLY = { user: { global: true }, project: { project: true } };

/** Starting the CLI for each of some hundred rows would take minutes, so these tests call the core. */
export const hostOf = (m: Machine, platform: NodeJS.Platform = "linux"): Host => ({ ...hostAt(m), platform });

/** Everything but what is Loadout's own. */
export const toolFiles = (m: Machine) => m.snapshot("~", { skip: [...Object.values(HUBS), STATE] });

/** One item for each sort of line in places.txt. Each holds its marker, by which its copies are found. */
export const ITEMS = {
  skill: { name: "deploy", file: "skills/deploy/SKILL.md", text: skill("deploy", "skill-marker") },
  mcp: { name: "files", file: "mcp/servers.yaml", text: "files: { command: mcp-marker, args: [--root] }\n" },
  rule: { name: "style", file: "rules/style.md", text: "rule-marker\n" },
  globs: { name: "typed", file: "rules/typed.md", text: "---\nglobs: [src/**]\n---\n\nglobs-marker\n" },
  agent: { name: "reviewer", file: "agents/reviewer.md", text: agent("reviewer", "", "agent-marker") },
  command: { name: "fix", file: "commands/fix.md", text: "Fix it.\n\ncommand-marker\n" },
};

export const idOf = (sort: string) => `${sort === "globs" ? "rule" : sort}/${ITEMS[sort].name}`;
export const hubFiles = (sorts = Object.keys(ITEMS)) =>
  Object.fromEntries(sorts.map((sort) => [ITEMS[sort].file, ITEMS[sort].text]));

export interface Expected {
  sort: keyof typeof ITEMS;
  /** With `*` for the item's name. */
  path: string;
  dialect?: string;
  key?: string[];
  /** The field that names each entry, where `key` is a list. */
  namedBy?: string;
}

const lines = readFileSync(new URL("places.txt", import.meta.url), "utf8")
  .split("\n")
  .filter((line) => /^\w/.test(line))
  .map((line) => line.split(" "));

export const EXPECTED_IDS = [...new Set(lines.map(([id]) => id))];

export function expectedOf(id: string, scope: "user" | "project"): Expected[] {
  return lines.flatMap(([tool, sort, user, project, dialects, at]) => {
    const path = (scope === "user" ? user : project).replaceAll("%20", " ");
    const dialect = dialects?.split(",").at(scope === "user" ? 0 : -1);
    const [key, namedBy] = at?.split("=") ?? [];
    return tool === id && path !== "-" ? [{ sort, path, dialect, key: key?.split("/"), namedBy }] : [];
  });
}

export const ROWS = TOOLS.flatMap(({ id }) => SCOPES.map((scope) => ({ id, scope, places: expectedOf(id, scope) })));

/** The text of config files that hold one entry in each of these places, beside a setting and a comment. */
export function configsWith(places: Expected[], name: string, entryFor: (place: Expected) => object) {
  const configs: Record<string, object> = {};
  for (const place of places.filter(({ key }) => key)) {
    const { path, key, namedBy } = place;
    const parent = key.slice(0, -1).reduce((map, part) => (map[part] ??= {}), (configs[path] ??= { theme: "dark" }));
    parent[key.at(-1)] = namedBy ? [{ ...entryFor(place), [namedBy]: name }] : { [name]: entryFor(place) };
  }
  const textOf = (path: string, data: object) => {
    if (path.endsWith(".toml")) return `# Mine\n${toToml(data)}`;
    return /\.ya?ml$|\.roomodes$/.test(path) ? `# Mine\n${toYaml(data)}` : `// Mine\n${json(data)}`;
  };
  return Object.fromEntries(Object.entries(configs).map(([path, data]) => [path, textOf(path, data)]));
}
