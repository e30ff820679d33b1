import type { Exposure } from "../../hub/exposure.ts";
import type { Scope } from "../../hub/items.ts";
import type { Narrowing } from "../../hub/locate.ts";
import type { Listing, McpTool } from "../../mcp/types.ts";
import type { Prices } from "../../models/prices.ts";
import type { Problem } from "../../system/errors.ts";
import type { Fields } from "../../system/values.ts";

/** Who put an item there: a hub, a plugin, or anything else. */
export type Origin = "hub" | "plugin" | "unmanaged";

interface Identity {
  /** `kind/name`. The name of a plugin's item starts with `PLUGIN:`. */
  id: string;
  name: string;
  scope: Scope;
  /** The file that the tool reads it from. */
  path: string;
  origin: Origin;
  plugin?: string;
  /** The hub has it, and the next sync delivers it or changes it. */
  isPending?: boolean;
  /** Why the tool sends less of it than one would think. */
  note?: string;
}

/** A skill, a subagent or a command: the model sees a name and a description, and the rest only on use. */
export interface HeldEntry extends Identity {
  kind: "skill" | "agent" | "command";
  /** What the tool calls it. */
  listedAs: string;
  description: string;
  /** Less than the whole entry is listed, by a setting or by its own frontmatter. */
  shows?: "name" | "nothing";
  /** A command that the tool holds as a skill. */
  isSkill?: boolean;
  /** Its frontmatter, in the tool's own words. */
  header?: Fields;
  /** The text below that, kept only where there is no description, since some tools then take a line of it. */
  body?: string;
  /** Where the list is too long, a higher one keeps its description first. */
  priority?: number;
}

export interface HeldRule extends Identity {
  kind: "rule";
  text: string;
  activation: "always" | "globs" | "auto" | "manual";
  description: string;
  globs: string[];
  /** The frontmatter above `text`, as written. */
  frontmatter?: string;
  /** The file whose `@path` line pulls it in. */
  importedBy?: string;
  /** It only imports other files, so it is no item and gets no row. */
  isWiring?: boolean;
}

export interface HeldServer extends Identity {
  kind: "mcp";
  exposure: Exposure;
  description: string;
  /** All that the server offers. None when it could not be asked, and `unknown` says why. */
  listing?: Listing;
  unknown?: Problem;
  /** What is left of the listing after filters and deny rules, under the server's own names. */
  tools: McpTool[];
  /** The entry opts out of the client's deferral. */
  isAlwaysLoaded?: boolean;
  /** The gateway's own entry. Its row is for the meta-tools, the instructions and the callable skills, which are its `tools`. */
  isGateway?: boolean;
  /** For `expose: skill`: the skill that stands for it. */
  skill?: Pick<HeldEntry, "listedAs" | "description" | "path" | "shows">;
}

export type Held = HeldEntry | HeldRule | HeldServer;

export interface ModelChoice {
  id: string;
  /** `--model`, the client's own config, the client's default, or a guess for a client whose default is not known. */
  source: "flag" | "config" | "default" | "assumed";
  /** In tokens. */
  window?: number;
  prices?: Prices;
  /** The earlier version whose prices stand in, for a model that is newer than the price list. */
  pricedAs?: string;
}

/** What a client's settings and model make of its items. */
export interface Behaviour {
  /** Whether it holds back the schemas of MCP tools until the model asks for them. */
  defers: boolean;
  /** The most characters of its list of skills. */
  skillBudget?: number;
  /** Settings that only one client has. */
  options: Record<string, string | number | boolean | undefined>;
}

/** All that one tool holds for the working folder. Plain data, from which its bill follows. */
export interface Inventory {
  target: string;
  model: ModelChoice;
  behaviour: Behaviour;
  /** Where a new skill would go. */
  skillFolders?: Partial<Record<Scope, string>>;
  /** The tree of the working folder that the client sends, and the same without the items' own files. */
  folderListing?: { whole: string; bare: string };
  /** One id comes several times where the tool sends several copies. */
  items: Held[];
}

export interface ToolRow {
  /** As its server names it. */
  name: string;
  /** On every request. */
  tokens: number;
  /** What it adds once the model loads it, where the client or the gateway holds it back. */
  deferred?: number;
}

export interface Row {
  item: string;
  /** On every request. Null for a server that could not be asked. */
  tokens: number | null;
  /** The first of its copies. */
  held: Held;
  /** How many times the tool sends it, if more than once. */
  copies?: number;
  tools?: ToolRow[];
  deferred?: number;
}

/** Text that the client adds once for a kind of item, such as the heading of its list of skills. */
export interface Shared {
  name: string;
  tokens: number;
}

/** The entries that do not fit the client's list of skills. */
export interface Overflow {
  /** In characters. */
  budget: number;
  needed: number;
  items: { item: string; loses: "description" | "part of its description" | "entry" }[];
  hint: string;
}

export interface TargetBill {
  id: string;
  /** The rows and the shared lines together. It leaves out what is unknown or deferred. */
  total: number;
  /** The dearest first. */
  rows: Row[];
  shared: Shared[];
  overflow?: Overflow;
  /** Whether the client's wording was measured. If not, a generic one stands in. */
  isMeasured: boolean;
  inventory: Inventory;
}

export interface Bill {
  targets: TargetBill[];
  errors: Problem[];
  warnings: Problem[];
}

export interface BillOptions extends Narrowing {
  targets?: string[];
  /** Asks the servers again, in place of the cache. */
  refresh?: boolean;
  /** Starts no server. One that has never been asked is unknown. */
  isFromCache?: boolean;
  model?: string;
  /** Hears of the servers that are slow to answer. */
  onWait?: (items: string[]) => void;
}

/** A change to one item, for asking what it would save. `item` is an id. */
export type Change =
  | { item: string; to: "removed" }
  /** For `skill`, `description` takes the place of the one that sync would write. */
  | { item: string; to: "exposure"; exposure: Exposure; description?: string }
  /** Drops these tools of a server. */
  | { item: string; to: "fewer-tools"; drop: string[] }
  /** A rule becomes a skill of the same name. */
  | { item: string; to: "skill"; description: string };
