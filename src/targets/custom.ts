import { FOLDERS, type Kind, type Scope } from "../hub/items.ts";
import { didYouMean, FieldError, type KeyPath } from "../hub/schema.ts";
import type { ToolRow, ToolSpots } from "../hub/tool-rows.ts";
import { DIALECTS } from "./dialects/index.ts";
import type { Location, Tool } from "./tool.ts";

const ROW_KINDS = ["skill", "mcp", "rule", "agent", "command"] as const;
type RowKind = (typeof ROW_KINDS)[number];

const PREFIXES: Record<RowKind, string> = { skill: "", mcp: "mcp-", rule: "rule-", agent: "agent-", command: "cmd-" };
const PLAINEST: Partial<Record<Kind, string>> = {
  mcp: "mcp-basic",
  rule: "rule-plain",
  agent: "agent-md",
  command: "cmd-md",
};

/** Places that belong to no one tool. */
const SHARED = /^(?:~\/)?\.agents\/|^AGENTS\.md$/;
const USER_START = /^(?:~|\$XDG_CONFIG_HOME|\$APPS)\/|^\/|^[A-Za-z]:\//;
const BAD_STEP = /(?:^|\/)(?:\.\.|\.git)(?:\/|$)|\p{Cc}/iu;

/** A path as the catalogue spells it. */
function checkPath(typed: string, scope: Scope, at: KeyPath): string {
  const path = typed
    .replaceAll("\\", "/")
    .replace(/^%APPDATA%/i, () => "$APPS")
    .replace(/^\$HOME\b/, "~")
    .replace(/\/(?:\.?\/)+/g, "/")
    .replace(/^\.\/|\/\.?$/g, "");
  if (scope === "user") {
    if (USER_START.test(path) && !BAD_STEP.test(path)) return path;
    const hint = "Start it with ~/, $XDG_CONFIG_HOME/, $APPS/ or /, and leave out `..`.";
    throw new FieldError(at, `${JSON.stringify(typed)} is not a full path`, hint);
  }
  if (/^[^~$/*]/.test(path) && path !== "." && !path.includes(":") && !BAD_STEP.test(path)) return path;
  throw new FieldError(
    at,
    `${JSON.stringify(typed)} is not a path inside the project; skipped`,
    "Write it from the project's root.",
  );
}

function checkDialect(kind: RowKind, typed: string, at: KeyPath): string {
  const known = Object.keys(DIALECTS).filter((name) => kind !== "skill" && name.startsWith(PREFIXES[kind]));
  const name = known.find((candidate) =>
    [typed, PREFIXES[kind] + typed].some((one) => one.toLowerCase() === candidate),
  );
  if (name) return name;
  throw new FieldError(
    at,
    `unknown dialect "${typed}"`,
    kind === "skill" ? "Skills have none." : didYouMean(typed.includes("-") ? typed : PREFIXES[kind] + typed, known),
  );
}

/** `known` are the locations that the row replaces, whose dialect and key hold unless it names others. */
function locationOf(kind: RowKind, path: string, spots: ToolSpots, known: Location[], at: KeyPath): Location {
  const role = SHARED.test(path) ? "borrowed" : undefined;
  const named =
    spots.dialect === undefined ? undefined : checkDialect(kind, spots.dialect, [...at.slice(0, -1), "dialect"]);
  const [, base = "", stars, ending = ""] = /^([^*]*?)(?:\/(\*\*?)([^*]*))?$/.exec(path) ?? [];
  if (base === "" || (kind === "mcp" && stars))
    throw new FieldError(
      at,
      `the * in ${JSON.stringify(path)} cannot stand for an item's name`,
      "Write FOLDER/*.md, or one file for servers.",
    );
  if (kind === "skill") return { path: `${base}/*`, role };
  // A file's name has an ending or, like `.goosehints` and unlike `.tool/rules`, starts with a dot.
  const isFile = !stars && /\.[^/]+$/.test(path);
  if (kind === "rule" && isFile) return { path, role };

  const model = known.find(({ dialect, role: other }) => dialect && !other);
  const dialect = named ?? model?.dialect ?? PLAINEST[kind]!;
  if (!DIALECTS[dialect]!.syntax) {
    const key = spots.key ?? model?.key ?? (kind === "mcp" ? ["mcpServers"] : undefined);
    if (key && isFile) return { path, role, dialect, key, namedBy: named ? undefined : model?.namedBy };
    throw new FieldError(at, `${dialect} needs the path of a config file, and a key`);
  }
  if (isFile)
    throw new FieldError(at, `${JSON.stringify(path)} is one file, and each item needs its own`, "Write FOLDER/*.md.");
  return {
    path: `${base}/${stars ?? "*"}${ending || /\*(\.[^*]+)$/.exec(model?.path ?? "")?.[1] || ".md"}`,
    role,
    dialect,
  };
}

const asLocation = (entry: string | Location): Location => (typeof entry === "string" ? { path: entry } : entry);

/** A new tool, or `known` with the places that the row names in place of its own. `at` is the row's key. */
export function toolFromRow(id: string, row: ToolRow, known: Tool | undefined, scopes: Scope[], at: KeyPath): Tool {
  const detect = row.detect?.map((path, index) =>
    checkPath(path, /^[~$/%]|^\w:/.test(path) ? "user" : "project", [...at, "detect", index]),
  );
  const tool: Tool = {
    ...(known ?? { id, aliases: [], root: "" }),
    name: row.name ?? known?.name ?? id,
    detect: detect ?? known?.detect,
    verified: false,
    user: { ...known?.user },
    project: { ...known?.project },
  };
  for (const kind of ROW_KINDS) {
    const folder = FOLDERS[kind] as "skills" | "mcp" | "rules" | "agents" | "commands";
    const spots = row[folder];
    for (const scope of spots ? scopes : []) {
      const before = (tool[scope][kind] ?? []).map(asLocation);
      const where = [...at, folder, scope];
      const after = spots![scope]?.map((path) =>
        locationOf(kind, checkPath(path, scope, where), spots!, before, where),
      );
      const dialect = spots!.dialect && checkDialect(kind, spots!.dialect, [...at, folder, "dialect"]);
      const corrected = (location: Location) =>
        location.dialect && !location.role
          ? { ...location, dialect: dialect || location.dialect, key: location.key && (spots!.key ?? location.key) }
          : location;
      const locations = after ?? before.map(corrected);
      tool[scope][kind] = locations.length > 0 ? locations : undefined;
    }
  }
  return tool;
}
