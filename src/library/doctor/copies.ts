import { existsSync } from "node:fs";
import { readSkill, SKILL_FILE } from "../../hub/skills.ts";
import { readAt } from "../../sync/plan/render.ts";
import { entryIfReachable } from "../../system/disk.ts";
import { attempt, type Problem } from "../../system/errors.ts";
import { under } from "../../system/paths.ts";
import { cached } from "../../system/values.ts";
import { isSwitchedOff } from "../../targets/dialects/mcp.ts";
import type { Finding } from "../lint/finding.ts";
import { type LineFinder, lineFinder } from "../lint/lines.ts";
import { pageSubject } from "../lint/subject.ts";
import type { Copy } from "./duplicates.ts";
import { itemLacks, type Lack, serverLacks } from "./requirements.ts";

// What the tools' own folders and configs hold.

const isLink = (path: string) => attempt([], path, () => entryIfReachable(path))?.isSymbolicLink() === true;
export const isBrokenLink = (path: string) => isLink(path) && !existsSync(path);

/** What Loadout does not manage is only ever a warning. */
const unmanaged = ({ id }: Copy, path: string, { at: _at, ...lack }: Lack, line?: number): Finding => {
  return { ...lack, severity: "warning", path, line, item: id };
};

function checkSkill(copy: Copy, isUnmanaged: boolean, problems: Problem[]): Finding[] {
  const { workspace, id, name, path } = copy;
  const main = under(path, SKILL_FILE);
  if (isLink(main)) {
    if (!attempt(problems, main, () => workspace.disk.real(main))) return [];
    const message = "SKILL.md is a link, and Codex skips such a skill";
    return [
      {
        severity: "warning",
        rule: "linked-skill-file",
        path: main,
        item: id,
        message,
        hint: "Link the whole folder instead.",
      },
    ];
  }
  const skill = isUnmanaged ? attempt(problems, path, () => readSkill(workspace, path, name, [])) : undefined;
  if (!skill) return [];
  const lineOf = ({ at }: Lack) => pageSubject(workspace, skill).lineOf(...at);
  return itemLacks(workspace, skill).map((lack) => unmanaged(copy, skill.file, lack, lineOf(lack)));
}

/** Checks each copy's links and, unless the hub has the item, what it needs. What cannot be read goes to `problems`. */
export function checkCopies(copies: Copy[], problems: Problem[]): Finding[] {
  const finders = new Map<string, LineFinder>();
  return copies.flatMap((copy) => {
    const { workspace, id, kind, name, place, path, slot } = copy;
    if (!attempt(problems, path, () => workspace.disk.real(path))) return [];
    const isUnmanaged = !workspace.hub.items.has(id);
    if (kind === "skill") return checkSkill(copy, isUnmanaged, problems);
    if (kind !== "mcp" || !isUnmanaged) return [];
    const lineOf = (key = slot.key) =>
      key && cached(finders, path, () => lineFinder(path, workspace.file(path).text ?? ""))(key);
    const faults: Problem[] = [];
    const lacks = attempt(faults, path, () => {
      const { fields, own } = readAt(workspace, { place, path, slot }, name);
      return isSwitchedOff(own) ? [] : serverLacks(workspace, id, fields);
    });
    problems.push(
      ...faults.map((fault) => ({ ...fault, line: fault.line ?? lineOf(), message: `${id}: ${fault.message}` })),
    );
    return (lacks ?? []).map((lack) =>
      unmanaged(copy, path, lack, lineOf(slot.key && [...slot.key, ...lack.at.map(String)])),
    );
  });
}
