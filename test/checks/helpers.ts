import { hub } from "../support/items.ts";
import { type Files, machine } from "../support/machine.ts";

export interface Found {
  severity: string;
  path: string;
  line: number | null;
  message: string;
  rule: string;
  item: string | null;
  hint?: string;
  fixed?: true;
}

/** A description that lint has nothing against, and that is like no other. */
export const fine = (name: string) =>
  `Converts ${name}a, ${name}b and ${name}c. Use when asked about ${name}d. Not for ${name}e.`;

/** A SKILL.md whose name is on line 2, its description on line 3, and `keys` from line 4. */
export const page = (name: string, keys = "", body = "Do it.", description = fine(name.replace(/\W/g, ""))) =>
  `---\nname: ${name}\ndescription: ${description}\n${keys && `${keys}\n`}---\n${body}\n`;

export const withHub = (files: Files, targets = "claude-code") => machine(hub("~/.loadout", targets, files));

/** Each finding as "severity rule item:line". */
export const brief = (findings: Found[]) =>
  findings.map(({ severity, rule, item, line }) => `${severity} ${rule} ${item}:${line}`);
