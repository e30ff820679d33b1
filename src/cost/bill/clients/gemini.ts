import { createHash } from "node:crypto";
import { basename } from "node:path";
import { matchesStars } from "../../../hub/exposure.ts";
import type { McpTool } from "../../../mcp/types.ts";
import { isFields, nonEmpty, omit, valueAt } from "../../../system/values.ts";
import type { Plugin } from "../read/plugins.ts";
import type { Settings } from "../read/settings.ts";
import type { Held, HeldEntry, HeldRule } from "../types.ts";
import type { Client, Connected, Load, Piece } from "./client.ts";
import { forGemini } from "./schemas.ts";
import * as words from "./wording.ts";

const { SHARED, once } = words;

/** Every tool gains a parameter, `wait_for_previous`. */
const ADDED_PARAMETER = 55;
const AGENT_KEYS =
  `kind name description display_name tools mcp_servers model temperature max_turns timeout_mins`.split(" ");

const toolName = (server: string, tool: string) => `mcp_${server}_${tool}`.replace(/[^\w.:-]/g, "_");

function definitionOf(server: Connected, tool: McpTool): string {
  const full = toolName(server.name, tool.name);
  const name = full.length > 63 ? `${full.slice(0, 30)}...${full.slice(-30)}` : full;
  const schema = forGemini(words.schemaOf(tool));
  const parametersJsonSchema = { ...schema, properties: schema.properties ?? {} };
  return words.listed({ description: tool.description ?? "", name, parametersJsonSchema });
}

/** Gemini CLI and Qwen Code put an imported file between two comments, in place of its `@` line. */
export function inContext(text: string, { importedBy, path }: HeldRule, shown: string, kind = "Context"): string {
  if (importedBy) return `<!-- Imported from: -->\n${text}\n\n<!-- End of import from: ${basename(path)} -->\n`;
  return `--- ${kind} from: ${shown} ---\n${text}\n--- End of ${kind} from: ${shown} ---\n\n`;
}

/** Both leave out every tool of a server that has one schema without `type: object`, and so does OpenCode. */
export const accepted = (servers: Connected[]) =>
  servers.filter(({ tools }) => tools.every(({ definition }) => words.schemaOf(definition).type === "object"));

function request(load: Load): Piece[] {
  const rules = words.alwaysOn(load.rules);
  const servers = accepted(load.servers);
  const isGlobal = ({ scope, plugin }: HeldRule) => scope === "user" && !plugin;
  const sections = [
    rules.some(({ plugin }) => plugin),
    rules.some(({ scope }) => scope === "project") || words.anyInstructions(servers),
  ];
  const tags = sections.filter(Boolean).length;
  return [
    // `activate_skill` names each skill twice more.
    ...words.each(
      load.skills,
      ({ listedAs, description, path }) =>
        `${words.skillBlock(listedAs, description, path)} '${listedAs}',${listedAs}","`,
    ),
    ...words.each(load.agents, ({ listedAs, description }) => `- ${listedAs} -> ${description}\n`),
    ...once(rules.some(isGlobal), SHARED.rules, 179),
    ...once(tags > 0, SHARED.rules, 8 + 8 * tags),
    ...words.ruleFiles(rules, (text, rule) => inContext(text, rule, rule.path)),
    ...words.instructionsOf(
      servers,
      (text, { name }) =>
        `${name}':\n---[start of server instructions]---\n${text}\n---[end of server instructions]---\n`,
    ),
    ...servers.flatMap(({ item, instructions }) => (instructions ? { item, text: 10 } : [])),
    ...once(words.anyResources(servers), SHARED.resources, 221),
    ...servers.flatMap((server) => [
      ...words.toolsOf(server, (tool) => definitionOf(server, tool)),
      ...words.toolsOf(server, () => ADDED_PARAMETER),
    ]),
  ];
}

/** The last override that covers the working folder decides. `!` switches off, and `*` takes in what is below. */
function isEnabled(overrides: unknown, cwd: string): boolean {
  const rules = [overrides].flat().filter((rule) => typeof rule === "string");
  return !rules.findLast((rule) => matchesStars(rule.replace(/^!/, ""), `${cwd}/`))?.startsWith("!");
}

/** Qwen Code keeps its extensions in the same way. */
export function extensions(settings: Settings, manifest: string, more: Partial<Plugin>): Plugin[] {
  return settings.folders("$ROOT/extensions").flatMap(({ path }): Plugin | [] => {
    const linked = settings.inFile(`${path}/.${manifest.replace(".json", "-install.json")}`, []);
    const source = valueAt(linked, ["type"]) === "link" && valueAt(linked, ["source"]);
    const folder = typeof source === "string" ? source : path;
    const name = settings.inFile(`${folder}/${manifest}`, ["name"]);
    if (typeof name !== "string") return [];
    const overrides = settings.inFile("$ROOT/extensions/extension-enablement.json", [name, "overrides"]);
    return isEnabled(overrides, settings.host.cwd)
      ? { name, folder, manifests: [manifest], prefixes: [], ...more }
      : [];
  });
}

export function isAllowedServer(settings: Settings, name: string): boolean {
  const allowed = settings.texts("mcp", "allowed");
  return allowed.length === 0 || allowed.includes(name);
}

function whySkipped(settings: Settings, agent: HeldEntry): string | undefined {
  const header = agent.header ?? {};
  const isLocal = header.kind !== "remote";
  if (isLocal && (nonEmpty(omit(header, AGENT_KEYS)) || typeof header.tools === "string" || !header.name))
    return "skipped: its frontmatter is not in Gemini CLI's form";
  if (agent.scope === "user") return undefined;
  const hash = settings.beside(agent, agent.path, (text) => createHash("sha256").update(text).digest("hex"));
  const acknowledged = settings.inFile("$ROOT/acknowledgments/agents.json", [settings.project, agent.listedAs]);
  return hash === acknowledged ? undefined : "not sent until you acknowledge it in Gemini CLI";
}

function adjust<T extends Held>(settings: Settings, held: T): T | undefined {
  if (held.kind === "mcp") {
    const isEnabledHere = settings.inFile("$ROOT/mcp-server-enablement.json", [held.name.toLowerCase(), "enabled"]);
    return isEnabledHere !== false && isAllowedServer(settings, held.name) ? held : undefined;
  }
  if (held.kind === "skill" && settings.get("skills", "enabled") === false) return undefined;
  if (held.kind !== "agent") return held;
  if (settings.get("agents", "overrides", held.listedAs, "enabled") === false) return undefined;
  const note = whySkipped(settings, held);
  return note ? { ...held, shows: "nothing", note } : held;
}

/** A policy that denies a tool whatever its arguments keeps it from the model. */
function denies(settings: Settings, { name }: { name: string }, tool: string): boolean {
  const full = toolName(name, tool);
  const policies = settings
    .files("$ROOT/policies", ".toml")
    .flatMap(({ path }) => settings.inFile(path, ["rule"]) ?? []);
  const covers = (rule: unknown) =>
    isFields(rule) &&
    rule.decision === "deny" &&
    !rule.argsPattern &&
    !rule.commandRegex &&
    !rule.commandPrefix &&
    !rule.modes &&
    (rule.mcpName === undefined || rule.mcpName === name || rule.mcpName === "*") &&
    [rule.toolName ?? "*"]
      .flat()
      .some((pattern) => typeof pattern === "string" && matchesStars(pattern, rule.mcpName ? tool : full));
  return settings.texts("tools", "exclude").some((pattern) => matchesStars(pattern, full)) || policies.some(covers);
}

export const gemini: Client = {
  settings: ["$ROOT/settings.json", ".gemini/settings.json"],
  // By default it routes each prompt to one of several.
  defaultModel: { id: "gemini-2.5-pro", source: "assumed" },
  configuredModel: (settings) =>
    (settings.host.env.GEMINI_MODEL || settings.text("model", "name"))?.replace(/^auto.*/, ""),
  knowsModel: () => ({ window: 1_048_576 }),
  inWorkingFolder: [".gemini", ".agents"],
  sharedWins: true,
  listsFolder: (settings) => (settings.get("context", "includeDirectoryTree") === false ? 0 : 200),
  capabilities: { roots: {} },
  plugins: (settings) => extensions(settings, "gemini-extension.json", { contextFile: "GEMINI.md" }),
  adjust,
  denies,
  request: (load) => ({ pieces: request(load) }),
};
