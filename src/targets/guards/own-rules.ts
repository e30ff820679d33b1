import { asMap, entriesAt, type Fields, isFields, valueAt } from "../../system/values.ts";
import { geminiAccess } from "../dialects/access.ts";
import { labelOf } from "./hook-forms.ts";

/** Something in a tool's own settings that goes by the name of a server or of its tools. */
export interface OwnRule {
  /** `limit` denies to one agent only. `off` and `only` name servers, and `entry` adds keys to another file's. */
  effect: "deny" | "ask" | "allow" | "limit" | "hook" | "off" | "only" | "entry";
  /** Names in the tool's own words, with stars. A hook's is its matcher. */
  pattern: string;
  /** As the user would look for it in the file. */
  text: string;
  /** The entry of a list as it is typed, or a hook's command. */
  typed?: string;
  /** It holds in this one project. */
  project?: string;
}

/** How a tool names MCP tools, and where its own rules about them are. Paths are as in the catalogue. */
export interface RuleKeeper {
  prefix(server: string): string;
  shell: string;
  /** A path that ends in `/*.toml` stands for those files. */
  files: string[];
  /** In one file, a later rule wins over a deny. */
  isOrdered?: true;
  read: (config: Fields) => OwnRule[];
}

const listAt = (config: unknown, ...key: string[]): unknown[] => [valueAt(config, key) ?? []].flat();
const namesAt = (config: unknown, ...key: string[]) => listAt(config, ...key).filter((one) => typeof one === "string");

const listed = (effect: OwnRule["effect"], config: unknown, key: string[], spell = (name: string) => name) =>
  namesAt(config, ...key).map((name): OwnRule => ({
    effect,
    pattern: spell(name),
    typed: name,
    text: `${key.join(".")}: ${name}`,
  }));

/** `mcp__s` stands for every tool of that server, and brackets after an MCP tool narrow nothing that can be carried. */
const claudeName = (rule: string) =>
  rule
    .trim()
    .replace(/^(mcp__[^(]*)\(.*/s, "$1")
    .replace(/^mcp__(?!.*(?:__|\*)).*/, "$&__*");

const permissionsIn = (config: Fields) =>
  (["deny", "ask", "allow"] as const).flatMap((effect) => listed(effect, config, ["permissions", effect], claudeName));

/** Those that sync wrote are left out, since their hub speaks for them. */
function hooksIn(config: Fields): OwnRule[] {
  const events = entriesAt(config, "hooks").filter(([event]) => /Tool|Permission/.test(event));
  return events.flatMap(([event, groups]) =>
    listAt(groups).flatMap((group) => {
      const isOurs = (handler: unknown) =>
        ["statusMessage", "name"].some((key) => namesAt(handler, key)[0]?.startsWith(labelOf("")));
      const [pattern = ""] = namesAt(group, "matcher");
      return listAt(group, "hooks").flatMap((handler): OwnRule[] =>
        isOurs(handler)
          ? []
          : [
              {
                effect: "hook",
                pattern,
                text: `the ${event} hook for ${pattern}`,
                typed: namesAt(handler, "command")[0],
              },
            ],
      );
    }),
  );
}

/** Entries that have no command or address of their own. */
const partialEntries = (config: Fields, key: string) =>
  entriesAt(config, key).flatMap(([name, entry]): OwnRule[] =>
    isFields(entry) && !entry.command && !entry.url ? [{ effect: "entry", pattern: name, text: `${key}.${name}` }] : [],
  );

function claude(config: Fields): OwnRule[] {
  const off = (settings: unknown) =>
    ["disabledMcpServers", "disabledMcpjsonServers"].flatMap((key) => listed("off", settings, [key]));
  return [
    ...permissionsIn(config),
    ...hooksIn(config),
    ...off(config),
    ...listAt(config, "deniedMcpServers").flatMap((server) => listed("off", server, ["serverName"])),
    ...entriesAt(config, "projects").flatMap(([project, own]) => off(own).map((rule) => ({ ...rule, project }))),
  ];
}

function geminiFamily(config: Fields, spell: (name: string) => string): OwnRule[] {
  const allowed = valueAt(config, ["mcp", "allowed"]);
  const only = namesAt(allowed).join("\n");
  return [
    ...[["tools", "exclude"], ["excludeTools"]].flatMap((key) => listed("deny", config, key, spell)),
    ...listed("off", config, ["mcp", "excluded"]),
    ...entriesAt(config, "mcpServers").flatMap(([server, entry]): OwnRule[] =>
      valueAt(entry, ["trust"]) === true
        ? [{ effect: "allow", pattern: spell(`${server}__*`), text: `mcpServers.${server}.trust` }]
        : [],
    ),
    ...(only ? [{ effect: "only" as const, pattern: only, text: "mcp.allowed" }] : []),
    ...hooksIn(config),
  ];
}

/** A bare name that is none of the tool's own stands for that tool of any server. */
function geminiName(name: string, joined: (server: string, tool: string) => string): string {
  const [, server, tool] = /^(?:mcp__)?(.+?)__(.+)$/.exec(name) ?? [];
  if (server) return joined(server, tool!);
  const isBare = /^(?!mcp_)[\w.-]+$/.test(name) && geminiAccess.read({ tools: [name] }).allow?.length === 0;
  return isBare ? joined("*", name) : name;
}

const inGemini = (name: string) => geminiName(name, (server, tool) => `mcp_${server}_${tool}`);

function gemini(config: Fields): OwnRule[] {
  const policies = listAt(config, "rule").flatMap((rule) => {
    const [[server], [decision]] = [namesAt(rule, "mcpName"), namesAt(rule, "decision")];
    const tools = namesAt(rule, "toolName");
    const narrowed = ["argsPattern", "toolAnnotations", "subagent"].some((key) => valueAt(rule, [key]) !== undefined);
    const effect = decision === "ask_user" ? "ask" : narrowed ? "limit" : "deny";
    const names = server
      ? (tools.length > 0 ? tools : ["*"]).map((tool) => `mcp_${server}_${tool}`)
      : tools.map(inGemini);
    return decision === "allow"
      ? []
      : names.map((pattern): OwnRule => ({ effect, pattern, text: `${decision} ${pattern}` }));
  });
  // `gemini mcp disable` keeps a file of its own.
  const disabled = Object.keys(config).filter((name) => valueAt(config, [name, "enabled"]) === false);
  const off = disabled.map((name): OwnRule => ({ effect: "off", pattern: name, text: `${name}.enabled: false` }));
  const isEnablement = Object.values(config).every((value) => Object.keys(asMap(value)).join() === "enabled");
  return [...geminiFamily(config, inGemini), ...policies, ...(isEnablement ? off : [])];
}

/** In order, since the last that matches wins. */
function openCodeRules(holder: unknown, at: string, isLimit: boolean): OwnRule[] {
  return ["tools", "permission"].flatMap((key) =>
    entriesAt(holder, key).flatMap(([name, value]): OwnRule[] => {
      const verdicts = isFields(value) ? Object.values(value) : [value];
      const isDeny = verdicts.includes(false) || verdicts.includes("deny");
      const effect = isDeny ? (isLimit ? "limit" : "deny") : verdicts.includes("ask") ? "ask" : "allow";
      const text = `${at}${key}.${name}: ${verdicts.join(", ")}`;
      return isLimit && effect === "allow" ? [] : [{ effect, pattern: name.replaceAll("?", "*"), text }];
    }),
  );
}

const opencode = (config: Fields) => [
  ...entriesAt(config, "agent").flatMap(([name, agent]) => openCodeRules(agent, `agent.${name}.`, true)),
  ...openCodeRules(config, "", false),
  ...partialEntries(config, "mcp"),
];

export const inCodex = (name: string) => name.replace(/\W/g, "_");

function codex(config: Fields): OwnRule[] {
  const approvals = entriesAt(config, "mcp_servers").flatMap(([server, entry]) => {
    const modes = entriesAt(entry, "tools").map(([tool, own]) => [tool, valueAt(own, ["approval_mode"])] as const);
    return [["*", valueAt(entry, ["default_tools_approval_mode"])] as const, ...modes].flatMap(
      ([tool, mode]): OwnRule[] => {
        if (mode !== "prompt" && mode !== "approve") return [];
        const text = `mcp_servers.${server}: approval mode "${mode}" for ${tool}`;
        return [{ effect: mode === "prompt" ? "ask" : "allow", pattern: `mcp__${inCodex(server)}__${tool}`, text }];
      },
    );
  });
  return [...approvals, ...hooksIn(config), ...partialEntries(config, "mcp_servers")];
}

const plain = (server: string) => server.replace(/[^\w-]/g, "_");
export const claudePrefix = (server: string) => `mcp__${plain(server)}__`;

export const RULE_KEEPERS: Record<string, RuleKeeper> = {
  "claude-code": {
    prefix: claudePrefix,
    shell: "Bash",
    files: [
      "$ROOT/settings.json",
      "~/.claude.json",
      "$ROOT/.claude.json",
      ".claude/settings.json",
      ".claude/settings.local.json",
    ],
    read: claude,
  },
  codex: {
    prefix: (server) => `mcp__${inCodex(server)}__`,
    shell: "Bash",
    files: ["$ROOT/config.toml", "$ROOT/hooks.json", ".codex/config.toml", ".codex/hooks.json"],
    read: codex,
  },
  "gemini-cli": {
    prefix: (server) => `mcp_${server}_`,
    shell: "run_shell_command",
    files: [
      "$ROOT/settings.json",
      "$ROOT/mcp-server-enablement.json",
      "$ROOT/policies/*.toml",
      ".gemini/settings.json",
      ".gemini/policies/*.toml",
    ],
    read: gemini,
  },
  opencode: {
    prefix: (server) => `${plain(server)}_`,
    shell: "bash",
    files: ["$ROOT/", "", ".opencode/"].flatMap((folder) => [`${folder}opencode.json`, `${folder}opencode.jsonc`]),
    isOrdered: true,
    read: opencode,
  },
  "qwen-code": {
    prefix: claudePrefix,
    shell: "run_shell_command",
    files: ["$ROOT/settings.json", ".qwen/settings.json"],
    read: (config) => [
      ...permissionsIn(config),
      ...geminiFamily(config, (name) => claudeName(geminiName(name, (server, tool) => `mcp__${server}__${tool}`))),
    ],
  },
};
