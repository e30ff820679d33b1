import type { Page } from "../../system/edit/frontmatter.ts";
import type { Fields } from "../../system/values.ts";
import type { Syntax } from "./syntax.ts";

/** What a tool's file or entry means: fields in the hub's vocabulary, and the rest. */
export interface Reading extends Page {
  /** Keys that only this tool knows, or its own spelling of a field. */
  own: Fields;
  /** Words that Loadout added to a prompt. They are no part of the body. */
  note?: string;
}

export interface FieldLoss {
  field: string;
  reason: string;
}

export interface Draft {
  /** Absent when the tool cannot have the item at all. */
  native?: Page;
  losses: FieldLoss[];
  /** Further files, by their path from the folder of the main one. */
  companions?: Record<string, string>;
  /** The entry starts Loadout, which then starts the server. */
  launched?: boolean;
}

/** A command line that starts Loadout. Its strings are plain text. */
export interface Launcher {
  command: string;
  args: string[];
  env?: Record<string, string>;
}

export interface RenderContext {
  name: string;
  own: Fields;
  /** For servers. */
  launcher?: Launcher;
  /** For the gateway, which always starts through the launcher: the servers behind it. */
  serves?: Fields[];
  /** For servers: what `~` becomes. */
  home?: string;
  /** For servers: the fields with a literal token that may not be written here. */
  tokens?: string[];
}

/** How one family of tools spells one kind of item. Both directions are pure. */
export interface Dialect {
  /** None for an entry in a config file. */
  syntax?: Syntax;
  render(item: Page, context: RenderContext): Draft;
  parse(native: Page, name: string): Reading;
  /** Whether a new copy of this item would work here. By default it would. */
  offers?(fields: Fields): boolean;
  /** Whether an entry of the same map is no item, but something of the tool's own. `adopt` passes over it. */
  skips?(name: string, entry: unknown): boolean;
  /** The name that an entry goes by, where the tool would refuse the item's. */
  keyFor?(name: string): string;
  /** For servers: the tool passes on only the variables that an entry names. */
  withholdsEnv?: boolean;
}

/** Fields that describe an item to people and to Loadout, so that no tool misses them. */
const NEVER_MISSED = ["tags", "name"];

export function unsupported(fields: Fields, supported: readonly string[]): FieldLoss[] {
  return Object.keys(fields)
    .filter((field) => !supported.includes(field) && !NEVER_MISSED.includes(field))
    .map((field) => ({ field, reason: "the tool has no such setting" }));
}
