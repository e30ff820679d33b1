import { dirname, join } from "node:path";
import { parseConfig } from "../../../system/edit/config.ts";
import { valueAt } from "../../../system/values.ts";
import type { Plugin } from "../read/plugins.ts";
import type { Settings } from "../read/settings.ts";
import type { Held } from "../types.ts";
import type { Client } from "./client.ts";
import { codexRequest } from "./codex-request.ts";

/** The models that it knows call tools from JavaScript, but for one that searches. Any other gets every schema. */
const MODES = [
  { mode: "code", models: /^(?:gpt-6(?:\.\d)?-(?:astra|sol|terra|luna)|gpt-5\.6-(?:sol|terra|luna)|gpt-daybreak)/ },
  { mode: "search", models: /^gpt-5\.5/ },
];
const LARGE_WINDOW = /^gpt-6\.[12]-(?:sol|terra)/;
const SKILL_SHARE = 0.02;
const BYTES_PER_TOKEN = 4;

function plugins(settings: Settings): Plugin[] {
  return settings.names("plugins").flatMap((id): Plugin | [] => {
    const [, name, marketplace] = /^(\w[\w.-]*)@(\w[\w.-]*)$/.exec(id) ?? [];
    if (!name) return [];
    const newest = settings.folders(`$ROOT/plugins/cache/${marketplace}/${name}`).at(-1);
    if (!newest || settings.get("plugins", id, "enabled") === false || settings.get("features", "plugins") === false)
      return [];
    const manifests = [".codex-plugin/plugin.json", ".claude-plugin/plugin.json"];
    return { name, folder: newest.path, manifests, kinds: ["skill", "mcp"], prefixes: ["skill"] };
  });
}

function adjust<T extends Held>(settings: Settings, held: T): T {
  if (held.kind !== "skill" && held.kind !== "command") return held;
  const path = join(dirname(held.path), "agents", "openai.yaml");
  const policy = settings.beside(held, path, (text) => parseConfig("yaml", text));
  const isManual = valueAt(policy, ["policy", "allow_implicit_invocation"]) === false;
  return isManual ? { ...held, shows: "nothing" } : held;
}

export const codex: Client = {
  settings: ["$ROOT/config.toml", ".codex/config.toml"],
  defaultModel: { id: "gpt-6.3-astra", source: "default" },
  configuredModel: (settings) =>
    settings.text("profiles", settings.text("profile") ?? "", "model") ?? settings.text("model"),
  knowsModel: (id) => ({ window: LARGE_WINDOW.test(id) ? 500_000 : 272_000 }),
  behaviour(settings, { id, window = 0 }) {
    const mode = MODES.find(({ models }) => models.test(id))?.mode;
    const tokens = Math.floor((Number(settings.get("model_context_window")) || window) * SKILL_SHARE);
    return {
      defers: mode !== undefined,
      skillBudget: tokens * BYTES_PER_TOKEN,
      options: {
        mode,
        cwd: settings.host.cwd,
        describesSkills: settings.get("features", "omit_skill_descriptions") === false,
        projectDocBytes: Number(settings.get("project_doc_max_bytes") ?? 32_768),
      },
    };
  },
  walksUp: true,
  findsNestedSkills: true,
  offKeys: ["enabled"],
  inSettings: (settings) => [...settings.agentsAt("agents"), ...settings.ruleAt("developer_instructions")],
  plugins,
  adjust,
  capabilities: { elicitation: { form: {}, url: {} } },
  isAlwaysLoaded: (entry) => [entry.omit_tools_from].flat().includes("deferred"),
  request: codexRequest,
};
