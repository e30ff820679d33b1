import { type Kind, KINDS } from "../../hub/items.ts";
import type { Location, Tool } from "../tool.ts";

type Entry = string | Location;

/**
 * A tool in short. Each kind has one list for both scopes, preferred places first: a path with a prefix is the user's,
 * a relative one the project's, and `$OWN` stands for both `root` and `folder`.
 */
export interface Row
  extends
    Partial<Pick<Tool, "aliases" | "root" | "detect" | "rootEnv" | "sibling" | "offSwitches">>,
    Partial<Record<Kind, Entry[]>> {
  name: string;
  /** Its folder in a project. By default `root` without its `~/`. */
  folder?: string;
}

export type Rows = Record<string, Row>;

const located = (entry: Entry): Location => (typeof entry === "string" ? { path: entry } : entry);

const all =
  (shared: Partial<Location>) =>
  (...entries: Entry[]): Location[] =>
    entries.map((entry) => ({ ...shared, ...located(entry) }));

export const files = (dialect: string, ...entries: Entry[]) => all({ dialect })(...entries);
export const entries = (dialect: string, key: string[], ...paths: Entry[]) => all({ dialect, key })(...paths);
export const servers = (dialect: string, ...paths: Entry[]) => entries(dialect, ["mcpServers"], ...paths);

/** Another tool's place, or everyone's, that this one is documented to read. */
export const borrowed = all({ role: "borrowed" });
/** Reported to be read too. That can show an item twice, but is not relied on. */
export const alsoSeen = all({ role: "shadowed" });
/** Adopted and kept up to date, but given no new copies. */
export const old = all({ use: "never" });
export const ifPresent = all({ use: "ifPresent" });
export const onWindows = all({ platforms: ["win32"] });
export const onMac = all({ platforms: ["darwin"] });
export const onLinux = all({ platforms: ["linux"] });
export const offWindows = all({ platforms: ["darwin", "linux"] });

export const OWN_SKILLS = "$OWN/skills/*";
export const PROJECT_SKILLS: Location = { path: ".agents/skills/*", role: "borrowed" };
export const USER_SKILLS: Location = { path: "~/.agents/skills/*", role: "borrowed" };
export const XDG_SKILLS: Location = { path: "$XDG_CONFIG_HOME/agents/skills/*", role: "borrowed" };
export const SHARED_SKILLS = [PROJECT_SKILLS, USER_SKILLS];
export const AGENTS_MD: Location = { path: "AGENTS.md", role: "borrowed" };
/** A file of the tool's own is read in place of AGENTS.md, so it is used where it exists and never made. */
export const agentsMdUnless = (own: string) => [{ ...AGENTS_MD, hiddenBy: own }, ...ifPresent(own)];
export const USER_AGENTS_MD: Location = { path: "~/.agents/AGENTS.md", role: "borrowed" };
/** The file keeps Claude Code's shape, whoever else reads it. */
export const MCP_JSON: Location = { path: ".mcp.json", key: ["mcpServers"], dialect: "mcp-claude", role: "borrowed" };

function toolOf(id: string, row: Row): Tool {
  const { name, aliases = [], root, detect, rootEnv, sibling, folder = root?.slice("~/".length) ?? "" } = row;
  const tool: Tool = { id, name, aliases, verified: false, root, detect, rootEnv, sibling, user: {}, project: {} };
  for (const kind of KINDS) {
    for (const entry of row[kind] ?? []) {
      const location = located(entry);
      const { path } = location;
      if (path.startsWith("$OWN")) {
        const rest = path.slice("$OWN".length);
        (tool.user[kind] ??= []).push({ ...location, path: `$ROOT${rest}` });
        (tool.project[kind] ??= []).push({ ...location, path: folder + rest });
      } else (tool[path[0] === "~" || path[0] === "$" ? "user" : "project"][kind] ??= []).push(location);
    }
  }
  tool.offSwitches = row.offSwitches;
  // No client was run to see what it does with one skill in two of its folders.
  if (tool.user.skill?.[1] || tool.project.skill?.[1]) tool.repeatsSkills = "maybe";
  return tool;
}

export const toolsOf = (rows: Rows): Tool[] => Object.entries(rows).map(([id, row]) => toolOf(id, row));
