import { dirname, join } from "node:path";
import * as v from "valibot";
import { itemId } from "../../hub/items.ts";
import { anyMap, check, flag, list, theirs } from "../../hub/schema.ts";
import { filesIn, foldersIn } from "../../hub/walk.ts";
import { readPage } from "../../system/edit/frontmatter.ts";
import { readMarkdown, UNMARKED } from "../../system/edit/markdown.ts";
import { xdgConfigHome } from "../../system/host.ts";
import { LIMITS } from "../../system/limits.ts";
import { splitBom, tidy } from "../../system/text.ts";
import { defined, type Fields, isFields, unique } from "../../system/values.ts";
import type { Haul, Offer, Peer } from "./haul.ts";
import { offerServers, offerToolServers } from "./servers.ts";

const SOURCE_LINE = /^<!-- Source: (.*) -->$/m;

const switchable = theirs({ enabled: flag });
const agentSchema = theirs({ enabled: flag, mcp: switchable, mcp_servers: anyMap });
const configSchema = theirs({
  default_agents: list,
  nested: flag,
  agents: switchable,
  subagents: switchable,
  skills: switchable,
  mcp: switchable,
  mcp_servers: anyMap,
});

const offIf = (enabled: boolean | undefined): Offer["switches"] => (enabled === false ? { enabled } : {});

/** An agent's own `enabled` wins over `default_agents`. With neither, ruler writes for every agent that it knows. */
function readAgents(haul: Haul, path: string, defaults: string[] | undefined, table: Fields) {
  const agents = Object.entries(table).flatMap(([name, raw]) =>
    isFields(raw) ? { name, tool: haul.tool(name), ...check(agentSchema, raw, ["agents", name]) } : [],
  );
  const on =
    haul.tools(
      agents.flatMap(({ name, enabled }) => (enabled ? name : [])),
      path,
    ) ?? [];
  const off = agents.flatMap(({ tool, enabled }) => (enabled === false ? (tool ?? []) : []));
  const listed = defaults?.length ? haul.tools(defaults, path) : undefined;
  if (listed) haul.targets = unique([...listed, ...on]).filter((tool) => !off.includes(tool));
  else haul.besides = { on, off };
  for (const { name, ...keys } of agents) {
    for (const key of Object.keys(keys).filter((one) => one.startsWith("output_path")))
      haul.skip(
        `setting/agents.${name}.${key}`,
        path,
        "Loadout writes where the tool reads; `tools` in loadout.yaml can change that",
      );
  }
  return agents;
}

function readConfig(haul: Haul, raw: Fields, path: string) {
  const config = check(configSchema, raw);
  const agents = readAgents(haul, path, config.default_agents, config.agents ?? {});
  offerServers(haul, path, ["mcp_servers"], config.mcp_servers);
  haul.config([join(haul.store, "mcp.json")], ({ mcpServers }, file) => {
    const older = Object.entries(check(anyMap, mcpServers ?? {}, ["mcpServers"]));
    const unreplaced = older.filter(([name]) => !haul.offers.has(itemId("mcp", name)));
    offerServers(haul, file, ["mcpServers"], Object.fromEntries(unreplaced));
  });
  for (const { name, tool, mcp_servers: own } of agents) {
    if (tool) offerToolServers(haul, tool, path, ["agents", name, "mcp_servers"], own);
    else if (own) haul.skip(`target/${name}`, path, "Loadout has no such tool");
  }
  const toolsWith = (enabled: boolean) =>
    agents.flatMap(({ tool, mcp }) => (mcp?.enabled === enabled ? (tool ?? []) : []));
  const [on, off] = [toolsWith(true), toolsWith(false)];
  const isOn = (tool: string) => on.includes(tool) || (config.mcp?.enabled !== false && !off.includes(tool));
  for (const { switches } of haul.offers.values()) {
    if (config.mcp?.enabled === false && on.length === 0) switches.enabled = false;
    else if (config.mcp?.enabled === false || off.length > 0)
      switches.targets = (switches.targets ?? haul.everyTarget).filter(isOn);
  }
  if (config.nested)
    haul.skip("setting/nested", path, "a project has one hub; give those rules globs, and put them in it");
  return config;
}

/** ruler sends each file whole, so a header is text like the rest. */
function offerRule(haul: Haul, name: string, path: string, text: string): void {
  const stated = { fields: {}, body: tidy(splitBom(text)[1]), overrides: {} };
  if (stated.body === "") haul.skip(itemId("rule", name), path, "it is empty");
  else haul.offer({ kind: "rule", name: haul.freeName("rule", name), path, switches: {}, stated });
}

/** ruler puts a project's own AGENTS.md first and then writes over it, so its output may be the last copy. */
function readRootRule(haul: Haul): void {
  const { site, disk, ledger } = haul.workspace;
  const path = join(dirname(haul.store), "AGENTS.md");
  if (!site.root || ledger.at(path, "#").length > 0) return;
  const pieces = (readMarkdown(disk.text(path) ?? "").parts.get(UNMARKED) ?? "").split(SOURCE_LINE);
  const text = pieces.length === 1 ? pieces[0] : pieces[1] === "AGENTS.md" ? pieces[2] : undefined;
  if (text?.trim()) offerRule(haul, "agents-root", path, text);
}

const agentHeader = theirs({ description: v.unknown(), readonly: flag, is_background: flag, disallowedTools: list });

function offerAgent(haul: Haul, name: string, path: string, switches: Offer["switches"]): void {
  const text = haul.workspace.disk.text(path) ?? "";
  const { fields: raw, body } = readPage(text);
  const { readonly, is_background, ...fields } = check(agentHeader, raw);
  if (!fields.description) return haul.skip(itemId("agent", name), path, "it has no description, so it is no subagent");
  if (readonly) fields.disallowedTools ??= ["Write", "Edit", "NotebookEdit"];
  const own = { cursor: defined({ readonly, is_background }), codex: readonly ? { sandbox_mode: "read-only" } : {} };
  const overrides = Object.fromEntries(Object.entries(own).filter(([, keys]) => Object.keys(keys).length > 0));
  const verbatim = "cursor" in overrides ? undefined : text;
  haul.offer({ kind: "agent", name, path, switches, raw, verbatim, stated: { fields, body, overrides } });
}

/** Skills may be grouped in folders. */
function offerSkills(haul: Haul, folder: string, switches: Offer["switches"], depth = 0): void {
  for (const { path, name } of foldersIn(haul.workspace.disk, folder, haul.errors)) {
    haul.try(path, () => {
      const offer = haul.skillAt(path, name);
      if (offer) haul.offer({ ...offer, switches });
      else if (depth < LIMITS.folderDepth && haul.workspace.disk.real(path) === haul.workspace.disk.entry(path))
        offerSkills(haul, path, switches, depth + 1);
    });
  }
}

function read(haul: Haul): void {
  const { store, errors, workspace } = haul;
  const { disk } = workspace;
  const path = join(store, "ruler.toml");
  const config = disk.has(path)
    ? haul.config([path], (raw) => readConfig(haul, raw, path))
    : readConfig(haul, {}, path);
  // Without its targets and switches, the rest would go to the wrong tools.
  if (!config) return;
  for (const file of filesIn(disk, store, ".md", true, errors)) {
    const name = file.name === "AGENTS" ? "agents" : file.name;
    if (/^(?:skills|agents)\//.test(name)) continue;
    haul.try(file.path, () => offerRule(haul, name, file.path, disk.text(file.path) ?? ""));
  }
  haul.try(store, () => readRootRule(haul));
  const agents = offIf(config.agents?.enabled ?? config.subagents?.enabled);
  for (const file of filesIn(disk, join(store, "agents"), ".md", true, errors)) {
    haul.try(file.path, () => offerAgent(haul, file.name, file.path, agents));
  }
  offerSkills(haul, join(store, "skills"), offIf(config.skills?.enabled));
}

export const ruler: Peer = {
  name: "ruler",
  stores: ({ host, site }) => [site.root ? join(site.root, ".ruler") : join(xdgConfigHome(host), "ruler")],
  read,
  generator: { command: "ruler apply", filler: /^<!-- (?:Generated by Ruler|Source: .*) -->$/gm },
};
