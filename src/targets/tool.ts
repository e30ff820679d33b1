import type { Kind, Scope, SkillFlaw } from "../hub/items.ts";

export interface FileKey {
  path: string;
  key?: string[];
}

/**
 * Somewhere a tool reads items. A project path is relative. A user path starts with `~`, `$ROOT` (the tool's own
 * folder) or `$APPS` (desktop settings). A `*` stands for an item's name, and `**` for a name that may have folders.
 */
export interface Location extends FileKey {
  /** None for a folder of skills, and for a plain Markdown document. */
  dialect?: string;
  /** `key` is a list rather than a map, and this field of each entry holds the item's name. */
  namedBy?: string;
  /** It exists on these systems only. */
  platforms?: NodeJS.Platform[];
  /**
   * For a location that is not the tool's own:
   * - `borrowed`: as good as its own.
   * - `shadowed`: read, but the tool needs its own copy, which then wins.
   * - `beside`: read as something else, next to the tool's own copy.
   * - `fallback`: read only while none of `unless` exists.
   */
  role?: "borrowed" | "shadowed" | "beside" | "fallback";
  unless?: string[];
  /**
   * When new copies may go here; by default, always. `lastResort` is for a place that only this tool reads, used when
   * a shared one would give some other tool the item twice.
   */
  use?: "never" | "ifPresent" | "lastResort";
  /** The path when the tool's folder is moved by its variable; null if the tool then stops reading it. */
  moved?: string | null;
  /** The tool follows `@path` lines in this document. */
  imports?: true;
  /** An import of the shared AGENTS.md may be put in this document. */
  bridge?: true;
  /** What the tool stops reading once this exists, as user paths or, without a prefix, project paths. */
  hides?: FileKey;
  /** A private file that replaces this one for the tool. */
  hiddenBy?: string;
  /** Other tools' files, any of which this tool reads in place of this one. */
  yieldsTo?: string[];
  /**
   * What makes the tool read this place: a setting, or an import line in a document. With `ifHiding`, it is what
   * keeps the tool reading the fallback that this place hides, and is written only while that text is not in the hub.
   * With `inList`, the setting is a list, and `value` is one entry of it.
   */
  needs?: FileKey & { value: unknown; ifHiding?: true; inList?: true };
  /** A list in which each item here needs an entry, named by the field `namedBy`, before the tool offers it. */
  listedIn?: Required<FileKey> & {
    namedBy: string;
    entry(item: { name: string; description: string; path: string }): Record<string, string>;
  };
  /** In a command here, the tool leaves the places for `arguments` as text, or fills in `prices` such as $20 too. */
  misreads?: "arguments" | "prices";
  /** A name such as `skills/` that any project may have, so it is no sign of the tool. */
  isCommonName?: true;
  /** What the user has to do or know before a copy here takes effect. It is reported with each copy. */
  caveat?: string;
  /** The tool cuts the document after this many bytes. */
  maxBytes?: number;
  /** Where servers for one project sit in this user-level file: `*` stands for the project's path. */
  projectKey?: string[];
}

/** A setting that switches items off: a list of names, a map from name to `offWhen`, or a list of entries by path. */
export interface OffSwitch extends FileKey {
  kind: Kind;
  scope: Scope;
  key: string[];
  offWhen?: string;
}

export interface Tool {
  id: string;
  name: string;
  aliases: string[];
  /** Whether the test suite runs the real client. Otherwise the row comes from the tool's documentation. */
  verified: boolean;
  /** Its own user folder, whose presence is how the tool is detected. Some tools have none to go by. */
  root?: string;
  /** Further signs of it: user paths for the machine, and relative ones for a project. */
  detect?: string[];
  /** A tool that owns some of the same files. Either one's overrides count for them, whichever is the target. */
  sibling?: string;
  /** A variable that replaces `root`. */
  rootEnv?: string;
  /** A variable that replaces `~` for this tool. */
  homeEnv?: string;
  user: Partial<Record<Kind, (string | Location)[]>>;
  project: Partial<Record<Kind, (string | Location)[]>>;
  /** What it does with one skill in two of its folders, unless it lists it once. */
  repeatsSkills?: "twice" | "maybe";
  /** It sends context files that are identical to the byte only once. */
  mergesIdentical?: true;
  dropsSkillsWith?: SkillFlaw[];
  /** What it does when the user and the project have the same name, unless the project simply wins. */
  onNameClash?: Partial<Record<Kind, string>>;
  offSwitches?: OffSwitch[];
  /** A setting that lists the names of the context files that the tool reads. */
  contextSetting?: Record<Scope, FileKey>;
  /** A map from each installed plugin's name to its `installPath`. */
  plugins?: FileKey;
}
