import { posix } from "node:path";
import { isKeyedKind, type Kind, type ProseKind } from "../../../hub/items.ts";
import { SETTINGS_FILE } from "../../../hub/settings-file.ts";
import { readPage } from "../../../system/edit/frontmatter.ts";
import { attempt } from "../../../system/errors.ts";
import { escapeRegExp } from "../../../system/text.ts";
import { isFields } from "../../../system/values.ts";
import { BUILT_IN } from "../../../targets/catalogue.ts";
import { factsIn } from "../header.ts";
import { childOf, parentOf, pathBelow, type SourceTree } from "../tree.ts";
import { pluginAt, pluginsOf } from "./plugins.ts";

/** What a file of a source is. Without a dialect it is in the hub's own vocabulary. */
export interface Form {
  kind: Exclude<Kind, "skill">;
  dialect?: string;
  /** Whose keys the dialect's own keys are. */
  tool?: string;
  /** For servers: where the map of them is, and the field with the name if it is a list. */
  key?: string[];
  namedBy?: string;
}

const form = (kind: Form["kind"], dialect?: string, tool?: string): Form => ({ kind, dialect, tool });

const BY_ENDING: [RegExp, Form][] = [
  [/\.mdc$/i, form("rule", "rule-cursor", "cursor")],
  [/\.instructions\.md$/i, form("rule", "rule-copilot", "copilot-cli")],
  [/\.(?:agent|chatmode)\.md$/i, form("agent", "agent-copilot", "copilot-cli")],
  [/\.prompt\.md$/i, form("command", "cmd-copilot", "github-copilot")],
  [/(?:^|\/)\.(?:cursor|windsurf|cline)rules$/i, form("rule")],
  [/(?:^|\/)gemini-extension\.json$/, form("mcp", "mcp-gemini", "gemini-cli")],
  [/(?:^|\/)(?:mcp)\/[^/]+\.ya?ml$/i, form("mcp")],
  [/(?:^|\/)(?:hooks)\/[^/]+\.ya?ml$/i, form("hook")],
];
const AS_A_LAST_RESORT: [RegExp, Form][] = [
  [
    /(?:^|\/)(?:\.?mcp|mcp[_-](?:config|servers|settings)|claude_desktop_config)\.json$/i,
    form("mcp", "mcp-claude", "claude-code"),
  ],
  [/(?:^|\/)hooks\/hooks\.json$/i, form("hook", "hook-claude", "claude-code")],
];
const IN_TOML: Partial<Record<ProseKind, Form>> = {
  agent: form("agent", "agent-codex", "codex"),
  command: form("command", "cmd-gemini", "gemini-cli"),
};
const FOLDER_KINDS: [RegExp, ProseKind][] = [
  [/^(?:sub-?)?agents?$/i, "agent"],
  [/^(?:slash-)?commands?$/i, "command"],
  [/^rules$/i, "rule"],
];

const PAPERWORK =
  /^(?:readme|changelog|contributing|code_of_conduct|licen[cs]e|notice)(?:[._-][a-z]{2}(?:[_-][a-z]+)?)?\.\w+$/i;
const NOT_OFFERED =
  /(?:^|\/)(?:docs?|documentation|website|issue_template|output-styles|references?|templates?|workflows|src)\//i;
export const CONTEXT_FILE = /(?:^|\/)(?:AGENTS|CLAUDE|GEMINI|copilot-instructions)\.md$/;

let toolPlaces: { start: string; pattern: RegExp; form: Form }[] | undefined;

/** Every tool's own place in a project, from the catalogue. Not the hub's, so that all users read a source alike. */
function placesInProjects() {
  return (toolPlaces ??= BUILT_IN.tools.flatMap(({ id, project }) =>
    (["mcp", "rule", "agent", "command"] as const).flatMap((kind) =>
      (project[kind] ?? []).flatMap((location) => {
        if (typeof location === "string" || !location.dialect || location.role) return [];
        const { path, dialect, key, namedBy } = location;
        if (!path.startsWith(".") && kind !== "mcp") return [];
        const parts = path.split(/\*+/).map(escapeRegExp);
        const isHubs = id === "claude-code" && kind !== "mcp";
        const found = isHubs ? form(kind) : { kind, dialect, tool: id, key, namedBy };
        return { start: path.split("*")[0]!, pattern: new RegExp(`(?:^|/)${parts.join(".+")}$`), form: found };
      }),
    ),
  ));
}

/** The nearest folder that says what its files are, and the path from it. */
export function kindFolder(path: string): { kind: ProseKind; above: string; rest: string } | undefined {
  const steps = path.split("/");
  for (let at = steps.length - 2; at >= 0; at -= 1) {
    const kind = FOLDER_KINDS.find(([name]) => name.test(steps[at]!))?.[1];
    if (kind) return { kind, above: steps.slice(0, at + 1).join("/"), rest: steps.slice(at + 1).join("/") };
  }
  return undefined;
}

/** The path as it would be with the source's own name before it, since a source may itself be a folder of `agents`. */
export const namedPath = (tree: SourceTree, path: string) =>
  kindFolder(path) || pluginsOf(tree).all.length > 0 ? path : `${tree.name}/${path}`;

const isHub = (tree: SourceTree, folder: string) =>
  tree.nameOf(folder) === ".loadout" || tree.files.has(childOf(folder, SETTINGS_FILE));

function byPath(tree: SourceTree, path: string): Form | undefined {
  const named = `${tree.name}/${path}`;
  const known =
    BY_ENDING.find(([ending]) => ending.test(named))?.[1] ??
    placesInProjects().find(({ start, pattern }) => named.includes(start) && pattern.test(named))?.form ??
    AS_A_LAST_RESORT.find(([ending]) => ending.test(named))?.[1];
  if (!known || known.dialect || !/\.ya?ml$/i.test(path)) return known;
  const hub = parentOf(parentOf(path));

  return isHub(tree, hub) || (hub === "" && known.kind === "mcp") ? known : undefined;
}

const headerOf = (tree: SourceTree, path: string) => attempt([], path, () => readPage(tree.text(path)).fields);

/** How to read a file that is known to be of this kind. */
export function formAs(tree: SourceTree, kind: Form["kind"], path: string): Form {
  const known = byPath(tree, path);
  if (known?.kind === kind) return known;
  if (isKeyedKind(kind)) return /\.ya?ml$/i.test(path) ? form(kind) : form(kind, `${kind}-claude`, "claude-code");
  if (/\.toml$/i.test(path)) return IN_TOML[kind] ?? form(kind);
  const { mode, tools } = (kind === "agent" && headerOf(tree, path)) || {};
  const isOpenCode = mode === "subagent" || mode === "primary" || isFields(tools);
  return isOpenCode ? form(kind, "agent-opencode", "opencode") : form(kind);
}

/** The kind of item that a file outside any skill is, if it is one. `top` is the folder that the user asked for. */
export function kindOf(tree: SourceTree, path: string, top: string): Form["kind"] | undefined {
  const file = posix.basename(path);
  if (PAPERWORK.test(file) || CONTEXT_FILE.test(path)) return undefined;
  // A plugin or a topic may well be called `docs`, and so may a folder of commands.
  const root = pluginAt(tree, path)?.root;
  const from = root !== undefined && root.length > top.length ? root : top;
  const way = pathBelow(from, `${kindFolder(path)?.above ?? parentOf(path)}/`).replace(
    /(?:plugins|categories)\/[^/]+\//g,
    "",
  );
  const known = byPath(tree, path);
  if (known) return /^docs?\//i.test(way) ? undefined : known.kind;
  if (NOT_OFFERED.test(way)) return undefined;
  const folder = kindFolder(namedPath(tree, path));
  if (/\.toml$/i.test(file)) return folder && IN_TOML[folder.kind]?.kind;
  if (!/\.md$/i.test(file)) return undefined;
  if (folder && folder.kind !== "agent") return folder.kind;
  const header = headerOf(tree, path);
  // In a folder of subagents, one that cannot be read is reported rather than passed over.
  if (!header) return folder?.kind;
  const { name, description } = factsIn(header);
  const home = kindFolder(path) && parentOf(folder!.above);
  if (home !== undefined && (home === root || isHub(tree, home))) return "agent";
  if (folder) return name || description || "tools" in header ? "agent" : undefined;
  // Collections also sort subagents into folders by topic.
  const isAgent = "tools" in header || "model" in header || name === file.slice(0, -".md".length);
  return name && description && isAgent ? "agent" : undefined;
}
