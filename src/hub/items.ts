import type { Page } from "../system/edit/frontmatter.ts";
import { LoadoutError } from "../system/errors.ts";
import { isSameWord } from "../system/text.ts";
import type { TreeFile } from "../system/tree.ts";
import type { Fields } from "../system/values.ts";
import type { Serving } from "./servers.ts";

export const KINDS = ["skill", "mcp", "rule", "agent", "command", "hook"] as const;
export type Kind = (typeof KINDS)[number];
export type ProseKind = "rule" | "agent" | "command";
/** The kinds that are entries of a YAML file, keyed by name. */
export type KeyedKind = "mcp" | "hook";
export const isKeyedKind = (kind: string): kind is KeyedKind => kind === "mcp" || kind === "hook";
export type Scope = "user" | "project";

/** Model providers are items too, and live in a folder of this name, but no tool gets a copy of one. */
export const API = "api";
/** Nor does any get a copy of a prompt. */
export const PROMPT = "prompt";
export type AnyKind = Kind | typeof API | typeof PROMPT;
export const ALL_KINDS: AnyKind[] = [...KINDS, API, PROMPT];
export const apiId = (name: string) => `${API}/${name}`;
export const apiNameIn = (id: string) => /^api\/(.+)$/is.exec(id)?.[1];
export const promptId = (name: string) => `${PROMPT}/${name}`;
export const promptNameIn = (id: string) => /^prompt\/(.+)$/is.exec(id)?.[1];

export const FOLDERS: Record<AnyKind, string> = {
  skill: "skills",
  mcp: "mcp",
  rule: "rules",
  agent: "agents",
  command: "commands",
  hook: "hooks",
  api: API,
  prompt: "prompts",
};

/** The file in its folder that a new server or hook goes to. */
export const ENTRY_FILES: Record<KeyedKind, string> = { mcp: "servers.yaml", hook: "hooks.yaml" };

export const NOUNS: Record<AnyKind, string> = {
  skill: "skill",
  mcp: "MCP server",
  rule: "rule",
  agent: "subagent",
  command: "command",
  hook: "hook",
  api: "model provider",
  prompt: "prompt",
};

interface Named {
  /** `kind/name` */
  id: string;
  name: string;
  /** The hub file that defines it. */
  file: string;
  description: string;
  tags: string[];
  /** The team hub that it comes from. */
  team?: string;
}

/** What makes some tools drop a skill that is otherwise readable. */
export type SkillFlaw = "bom" | "loose-yaml" | "no-name" | "no-description" | "long-description";

export interface SkillFile extends TreeFile {
  /** Its name on the disk, where that differs in letter case from the name that tools look for. */
  storedAs?: string;
  /** Its text in a copy, where that is not the hub's. */
  rewritten?: () => string;
}

export interface Skill extends Named {
  kind: "skill";
  /** The real folder. */
  folder: string;
  files: SkillFile[];
  flaws: SkillFlaw[];
  version?: string;
  /** Phrases that should call it up. */
  triggers: string[];
  /** Its `disable-model-invocation`: only the user may start it. */
  isManual?: true;
  /** The programs and MCP servers that it needs. */
  needs: { commands: string[]; mcp: string[] };
  /** For a skill that Loadout makes, which has no folder in the hub: its SKILL.md, and the command to start with. */
  generated?: { text: string; start: string };
}

/** Any item but a skill: fields in the hub's vocabulary, with a body unless it is a server or a hook. */
export interface Defined extends Named, Page {
  kind: Exclude<Kind, "skill">;
  /** Keys in one tool's own vocabulary, by tool id. */
  overrides: Record<string, Fields>;
  /** For a server. */
  serving?: Serving;
}

export type Item = Skill | Defined;

export const itemId = (kind: Kind, name: string) => `${kind}/${name}`;

export function splitId(id: string): { kind: Kind; name: string } | undefined {
  const slash = id.indexOf("/");
  const kind = KINDS.find((known) => slash > 0 && known === id.slice(0, slash).toLowerCase());
  return kind && { kind, name: id.slice(slash + 1) };
}

/** A name ends up in paths, in Markdown markers and in ledger lines. A server's or a hook's is only ever a key. */
export function isSafeName(kind: Kind, name: string): boolean {
  if (name === "" || name !== name.trim() || name.length > 200 || /\p{Cc}/u.test(name)) return false;
  if (isKeyedKind(kind)) return name !== "__proto__" && !name.startsWith("-");
  const parts = name.split("/");
  return (kind !== "skill" || parts.length === 1) && parts.every((part) => /^[^.<>\\][^<>\\]*$/.test(part));
}

export function checkName(kind: Kind, name: string): void {
  if (isSafeName(kind, name)) return;
  throw new LoadoutError("invalid", `${JSON.stringify(name)} cannot be used as a name`, {
    hint: "Rename it, using letters, digits, - and _.",
  });
}

/** The form of a name that the strictest tools accept. */
export function slug(name: string): string {
  const plain = name.toLowerCase().replace(/[^a-z0-9_-]+/g, "-");
  return plain.replace(/^[-_]+|[-_]+$/g, "") || `x${Buffer.from(name).toString("hex").slice(0, 40)}`;
}

/** Whether a word is an item's id or its bare name. */
export const isNameOf = (word: string, item: string) =>
  isSameWord(word, item) || isSameWord(word, item.slice(item.indexOf("/") + 1));
