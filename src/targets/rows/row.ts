import { type Kind, KINDS, type Scope } from "../../hub/items.ts";
import type { Location, Tool } from "../tool.ts";

/** Places, in order, with the keys that they have in common. */
type Entry = string | Location | Entry[] | { common: Partial<Location>; of: Entry[] };

/**
 * A tool in short. Each kind has one list for both scopes, preferred places first: a path with a prefix is the user's,
 * a relative one the project's, and `$OWN` stands for both `root` and `folder`.
 */
export interface Row
  extends
    Partial<Pick<Tool, "aliases" | "root" | "detect" | "rootEnv" | "sibling" | "offSwitches">>,
    Partial<Record<Kind, Entry>> {
  name: string;
  /** Its folder in a project. By default `root` without its `~/`. */
  folder?: string;
}

export type Rows = Record<string, Row>;

const all =
  (common: Partial<Location>) =>
  (...of: Entry[]): Entry => ({ common, of });

export const files = (dialect: string, ...of: Entry[]): Entry => ({ common: { dialect }, of });
export const entries = (dialect: string, key: string[], ...of: Entry[]): Entry => ({ common: { dialect, key }, of });
export const servers = (dialect: string, ...of: Entry[]) => entries(dialect, ["mcpServers"], of);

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
export const agentsMdUnless = (own: string) => [{ ...AGENTS_MD, hiddenBy: own }, ifPresent(own)];
export const USER_AGENTS_MD: Location = { path: "~/.agents/AGENTS.md", role: "borrowed" };
/** The file keeps Claude Code's shape, whoever else reads it. */
export const MCP_JSON: Location = { path: ".mcp.json", key: ["mcpServers"], dialect: "mcp-claude", role: "borrowed" };

function placesIn(row: Row, scope: Scope): Tool[Scope] {
  const own = scope === "user" ? "$ROOT" : (row.folder ?? row.root?.slice("~/".length) ?? "");
  const places: Tool[Scope] = {};
  const add = (kind: Kind, entry: Entry, common: Partial<Location>): void => {
    if (Array.isArray(entry)) for (const one of entry) add(kind, one, common);
    else if (typeof entry === "string") add(kind, { path: entry }, common);
    else if ("of" in entry) add(kind, entry.of, { ...common, ...entry.common });
    else {
      const path = entry.path.replace("$OWN", () => own);
      const isUsers = path[0] === "~" || path[0] === "$";
      if (isUsers === (scope === "user")) (places[kind] ??= []).push({ ...common, ...entry, path });
    }
  };
  for (const kind of KINDS) add(kind, row[kind] ?? [], {});
  return places;
}

/** Its places are spelled out on first use: doing so for every row would slow each start. */
function toolOf(id: string, row: Row): Tool {
  let user: Tool["user"] | undefined;
  let project: Tool["project"] | undefined;
  return {
    id,
    name: row.name,
    aliases: row.aliases ?? [],
    verified: false,
    root: row.root,
    detect: row.detect,
    rootEnv: row.rootEnv,
    sibling: row.sibling,
    offSwitches: row.offSwitches,
    // No client was run to see what it does with one skill in two of its folders.
    repeatsSkills: "maybe",
    get user() {
      return (user ??= placesIn(row, "user"));
    },
    get project() {
      return (project ??= placesIn(row, "project"));
    },
  };
}

export const toolsOf = (rows: Rows): Tool[] =>
  Object.keys(rows)
    .sort()
    .map((id) => toolOf(id, rows[id]!));
