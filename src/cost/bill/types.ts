import type { Exposure } from "../../hub/exposure.ts";
import type { Scope } from "../../hub/items.ts";
import type { Narrowing } from "../../hub/locate.ts";
import type { Listing, McpTool } from "../../mcp/types.ts";
import type { Problem } from "../../system/errors.ts";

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
  /** A subagent's tools, where it names them. */
  tools?: string[];
  /** A command's `argument-hint`. */
  hint?: string;
}

export interface HeldRule extends Identity {
  kind: "rule";
  text: string;
  activation: "always" | "globs" | "auto" | "manual";
  description: string;
  globs: string[];
  /** A block of a context file, which shares that file's heading. */
  isBlock?: boolean;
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
  /** US dollars for a million input tokens. */
  prices?: { input: number; cacheRead?: number; cacheWrite?: number };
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
  model?: string;
}

/** A change to one item, for asking what it would save. `item` is an id. */
export type Change =
  | { item: string; to: "removed" }
  /** `description` is that of the generated skill, for `skill`. */
  | { item: string; to: "exposure"; exposure: Exposure; description?: string }
  /** Drops these tools of a server. */
  | { item: string; to: "fewer-tools"; drop: string[] }
  /** A rule becomes a skill of the same name. */
  | { item: string; to: "skill"; description: string };
