import { maskText } from "../../hub/tokens.ts";
import type { Problem } from "../../system/errors.ts";
import { toolName } from "../../targets/catalogue.ts";

export const SEVERITIES = ["error", "warning", "info"] as const;
export type Severity = (typeof SEVERITIES)[number];

/** One thing that `lint` or `doctor` has to say. */
export interface Finding extends Problem {
  severity: Severity;
  /** The check that found it, for scripts to branch on. */
  rule: string;
  item?: string;
  /** `lint --fix` has just mended it. */
  fixed?: true;
}

/** A finding, before it is known where it is. */
export type Remark = Omit<Finding, "path" | "item">;

export const asFinding =
  (severity: Severity, rule: string, item?: string) =>
  (problem: Problem): Finding => ({ ...problem, severity, rule, item });

const LONGEST_QUOTE = 80;
const MOST_NAMED = 4;

/** Users' own text, fit for a message: short, and with no secret in it. */
export function quote(text: string): string {
  const letters = Array.from(maskText(text));
  return `"${letters.slice(0, LONGEST_QUOTE).join("")}${letters.length > LONGEST_QUOTE ? "…" : ""}"`;
}

export function nameSome(names: string[]): string {
  const shown =
    names.length > MOST_NAMED + 1 ? [...names.slice(0, MOST_NAMED), `${names.length - MOST_NAMED} more`] : names;
  return shown.length > 1 ? `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}` : shown.join("");
}

export const nameTools = (ids: string[]) => nameSome(ids.map(toolName));

/** Each once, by file and line. */
export function inOrder(findings: Finding[]): Finding[] {
  const distinct = new Map(findings.map((one) => [[one.path, one.line, one.item, one.message].join("\0"), one]));
  return [...distinct.values()].sort((a, b) =>
    a.path === b.path ? (a.line ?? 0) - (b.line ?? 0) : a.path < b.path ? -1 : 1,
  );
}
