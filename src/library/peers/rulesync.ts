import { dirname, join } from "node:path";
import * as v from "valibot";
import type { Kind } from "../../hub/items.ts";
import { possibleProject } from "../../hub/locate.ts";
import { anyMap, check, flag, list, theirs } from "../../hub/schema.ts";
import { attempt } from "../../system/errors.ts";
import { type Fields, isFields, unique } from "../../system/values.ts";
import type { Haul, Peer } from "./haul.ts";
import { readGuards, readHooks } from "./rulesync-guards.ts";
import { readProse, readSkills } from "./rulesync-items.ts";
import { offerServers, offerToolServers } from "./servers.ts";

const FOLDER = ".rulesync";
const CONFIGS = ["rulesync.jsonc", "rulesync.local.jsonc"];

const FEATURES: Record<Kind, string> = {
  rule: "rules",
  mcp: "mcp",
  command: "commands",
  agent: "subagents",
  skill: "skills",
  hook: "hooks",
};

const listOrMap = v.union([list, anyMap], "a list or a map");
const configSchema = theirs({ targets: listOrMap, features: listOrMap, global: flag });
type Config = v.InferOutput<typeof configSchema>;

/** Each target's features are a list of names, or a map from name to its options or to false. */
function has(features: unknown, feature: string): boolean {
  if (isFields(features)) return Boolean(features[feature] ?? features["*"]);
  return !Array.isArray(features) || features.includes(feature) || features.includes("*");
}

/** What rulesync does not generate for a tool is not switched on for it here either. */
function applyFeatures(haul: Haul, { targets, features }: Config, path: string): void {
  const byTarget = [targets, features].find(isFields);
  const unused = new Set<string>();
  for (const { kind, switches } of haul.offers.values()) {
    const names = Object.keys(byTarget ?? {}).filter((name) => has(byTarget?.[name], FEATURES[kind]));
    const tools = unique(names.flatMap((name) => haul.tool(name) ?? []));
    if (byTarget ? names.length === 0 : !has(features, FEATURES[kind])) {
      switches.enabled = false;
      unused.add(FEATURES[kind]);
    } else if (byTarget && haul.targets?.some((tool) => !tools.includes(tool))) {
      switches.targets = (switches.targets ?? tools).filter((tool) => tools.includes(tool));
    }
  }
  for (const feature of unused) {
    const hint = "`loadout enable ITEM` switches one on.";
    haul.warnings.push({
      path,
      message: `${feature} is not among its features, so those items come in switched off`,
      hint,
    });
  }
}

function readServers(haul: Haul): void {
  const files = ["mcp.jsonc", "mcp.json", ".mcp.json"].map((name) => join(haul.store, name));
  haul.config(files, ({ mcpServers, ...blocks }, path) => {
    offerServers(haul, path, ["mcpServers"], mcpServers);
    for (const [name, block] of Object.entries(blocks)) {
      if (!isFields(block)) continue;
      const [tool] = haul.tools([name], path) ?? [];
      if (tool) offerToolServers(haul, tool, path, [name, "mcpServers"], block.mcpServers);
    }
  });
}

function listTheRest(haul: Haul, config: Fields, path: string): void {
  const { disk } = haul.workspace;
  const [checks, local] = [join(haul.store, "checks"), join(dirname(haul.store), CONFIGS[1]!)];
  for (const { name } of disk.list(checks))
    haul.skip(`check/${name}`, join(checks, name), "Loadout has no review checks");
  if (disk.has(local)) haul.skip(`setting/${CONFIGS[1]}`, local, "it is private to this machine");
  const roots = [config.outputRoots ?? config.baseDirs ?? []].flat();
  if (roots.some((root) => root !== "." && root !== "./"))
    haul.skip("setting/outputRoots", path, "a project's hub is synced to its root only");
  for (const key of ["inputRoot", "inputRoots"].filter((one) => one in config))
    haul.skip(`setting/${key}`, path, `only ${FOLDER} was read`);
  if ("language" in config) haul.skip("setting/language", path, "write a rule that names the language");
}

function read(haul: Haul): void {
  const { site, disk } = haul.workspace;
  const path = join(dirname(haul.store), CONFIGS[0]!);
  const config = disk.has(path) ? haul.config([path], (raw) => check(configSchema, raw)) : {};
  // Without its targets and features, the rest would go to the wrong tools.
  if (!config) return;
  if (config.global && site.root) {
    const hint = "`loadout adopt --from rulesync --global` takes it into the user hub.";
    return void haul.errors.push({ path, message: "this store is for the whole machine, not for the project", hint });
  }
  const { targets, features } = config;
  const names = isFields(targets)
    ? Object.keys(targets)
    : (targets ?? (isFields(features) ? Object.keys(features) : undefined));
  haul.targets = haul.tools(names, path);
  for (const reader of [readProse, readSkills, readServers, readHooks]) reader(haul);
  applyFeatures(haul, config, path);
  readGuards(haul);
  listTheRest(haul, config, path);
}

export const rulesync: Peer = {
  name: "rulesync",
  stores({ host, site, outside }, isAskedFor) {
    if (site.root) return [join(site.root, FOLDER)];
    // Any folder can hold a store with `global: true`, a cloned one too, so it reaches the user hub only on request.
    const here = isAskedFor ? possibleProject(host)?.root : undefined;
    const config = here && join(here, CONFIGS[0]!);
    const isGlobal = config && attempt([], config, () => outside.file(config).get({ key: ["global"] })) === true;
    return [...(isGlobal ? [join(here, FOLDER)] : []), join(host.home, FOLDER)];
  },
  read,
  generator: {
    command: "rulesync generate",
    filler:
      /^(?:Please also reference the following rules as needed\..*|rules\[\d+\].*:(?:\n {2}.*)*|# Additional Conventions Beyond the Built-in Functions|As this project's AI coding tool, you must follow the additional conventions below.*)$/gm,
  },
};
