import { DAY_MS } from "../../../system/units.ts";
import { asMap, isFields, valueAt } from "../../../system/values.ts";
import type { Plugin } from "../read/plugins.ts";
import type { Settings } from "../read/settings.ts";
import type { Held } from "../types.ts";
import { claudeRequest, isDenied } from "./claude-request.ts";
import type { Client } from "./client.ts";
import { textAt } from "./wording.ts";

const ALIASES: Record<string, string> = {
  default: "claude-opus-5-6",
  opus: "claude-opus-5-6",
  opusplan: "claude-sonnet-5-6",
  sonnet: "claude-sonnet-5-6",
  haiku: "claude-haiku-5-5",
};
/** It gives these 200,000 tokens of four characters each, and any other model a million of three. */
const EARLIER_MODEL = /claude-3|claude-\w+-4(?![.-][7-9](?!\d))/;
const WEEK_MS = 7 * DAY_MS;

/** `~/.claude.json`, which moves into the tool's folder when that is moved. */
const stateAt = (settings: Settings, key: string[]) =>
  settings.inFile(settings.host.env.CLAUDE_CONFIG_DIR ? "$ROOT/.claude.json" : "~/.claude.json", key);

const variable = (settings: Settings, name: string) => settings.text("env", name) ?? settings.host.env[name];

/** Uses, halved for each week since the last. */
function priorityOf(settings: Settings, name: string): number {
  const [count, last] = ["usageCount", "lastUsedAt"].map((key) => Number(stateAt(settings, ["skillUsage", name, key])));
  return count! * Math.max(0.5 ** ((Date.now() - last!) / WEEK_MS), 0.1) || 0;
}

function adjust<T extends Held>(settings: Settings, held: T): T | undefined {
  const denied = settings.texts("permissions", "deny");
  if (held.kind === "rule") return held;
  if (held.kind === "mcp") {
    const ofProject = (key: string) => [stateAt(settings, ["projects", settings.project, key])].flat();
    const refused = [...settings.texts("disabledMcpjsonServers"), ...ofProject("disabledMcpjsonServers")];
    const isOff =
      ofProject("disabledMcpServers").includes(held.plugin ? `plugin:${held.name}` : held.name) ||
      (held.path.endsWith(".mcp.json") && refused.includes(held.name));
    return isOff ? undefined : held;
  }
  if (held.kind === "agent") {
    if (["Agent", "Task"].some((tool) => denied.includes(`${tool}(${held.listedAs})`))) return undefined;
    const isWhole = held.plugin !== undefined || (textAt(held, "name") !== "" && held.description !== "");
    return isWhole ? held : { ...held, shows: "nothing", note: "skipped: it needs a name and a description" };
  }
  const listedAs = held.name.replaceAll("/", ":");
  const override = settings.text("skillOverrides", listedAs);
  if (override === "off") return undefined;
  if (held.plugin && !held.description && !textAt(held, "when_to_use"))
    return { ...held, listedAs, shows: "nothing", note: "not listed: in a plugin, it needs a description" };
  const shows = override === "user-invocable-only" ? "nothing" : override === "name-only" ? "name" : undefined;
  return { ...held, listedAs, shows: held.shows ?? shows, priority: priorityOf(settings, listedAs) };
}

function listedIn(settings: Settings, marketplace: string, name: string): unknown {
  const folder = settings.inFile("$ROOT/plugins/known_marketplaces.json", [marketplace, "installLocation"]);
  const listed =
    typeof folder === "string" && settings.inFile(`${folder}/.claude-plugin/marketplace.json`, ["plugins"]);
  return [listed].flat().find((entry) => valueAt(entry, ["name"]) === name);
}

function plugins(settings: Settings): Plugin[] {
  const installed = settings.inFile("$ROOT/plugins/installed_plugins.json", ["plugins"]);
  return Object.entries(asMap(installed)).flatMap(([id, installs]): Plugin | [] => {
    const isHere = (install: unknown) =>
      [undefined, settings.project].includes(valueAt(install, ["projectPath"]) as string);
    const install = [installs].flat().find(isHere);
    const folder = valueAt(install, ["installPath"]);
    if (typeof folder !== "string" || !settings.get("enabledPlugins", id)) return [];
    const [, name = id, marketplace = ""] = /^(.+)@([^@]*)$/.exec(id) ?? [];
    const entry = valueAt(install, ["entryDeclarations"]) ?? listedIn(settings, marketplace, name);
    return {
      name,
      folder,
      declared: isFields(entry) ? entry : undefined,
      manifests: [".claude-plugin/plugin.json"],
      prefixes: ["skill", "agent", "command"],
    };
  });
}

export const claudeCode: Client = {
  settings: ["$ROOT/settings.json", ".claude/settings.json", ".claude/settings.local.json"],
  defaultModel: { id: "default", source: "default" },
  configuredModel: (settings) => variable(settings, "ANTHROPIC_MODEL") ?? settings.text("model"),
  knowsModel(given) {
    const plain = given.replace(/\[1m\]$/i, "");
    const id = Object.hasOwn(ALIASES, plain) ? ALIASES[plain]! : plain;
    return { id, window: plain === given && EARLIER_MODEL.test(id) ? 200_000 : 1_000_000 };
  },
  behaviour(settings, { id, window = 0 }) {
    const characters = window * (EARLIER_MODEL.test(id) ? 4 : 3);
    const search = variable(settings, "ENABLE_TOOL_SEARCH")?.toLowerCase() ?? "";
    const [auto, percent = "10"] = /^auto(?::(\d+))?$/.exec(search) ?? [];
    const fraction = Math.max(Number(settings.get("skillListingBudgetFraction")), 0) || 0.01;
    return {
      defers: !/^(?:false|0|no|off)$/.test(search) && !settings.texts("permissions", "deny").includes("ToolSearch"),
      skillBudget: Number(variable(settings, "SLASH_COMMAND_TOOL_CHAR_BUDGET")) || Math.floor(characters * fraction),
      options: { deferAbove: auto === undefined ? undefined : (characters * Number(percent)) / 100 },
    };
  },
  walksUp: true,
  hidesManualSkills: true,
  userWins: ["skill", "command"],
  importsEverywhere: true,
  readsAboveRoot: true,
  plugins,
  adjust,
  capabilities: { roots: {}, elicitation: { form: {}, url: {} } },
  isAlwaysLoaded: (entry) => entry.alwaysLoad === true,
  denies: (settings, server, tool) => isDenied(settings.texts("permissions", "deny"), server, tool),
  request: claudeRequest,
};
