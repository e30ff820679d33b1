import { isUtf8 } from "node:buffer";
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import type { Item } from "../../hub/items.ts";
import { SKILL_FILE, storedPath } from "../../hub/skills.ts";
import type { Workspace } from "../../sync/workspace.ts";
import { LIMITS } from "../../system/limits.ts";
import { groupBy } from "../../system/values.ts";
import type { Finding, Remark } from "./finding.ts";
import { brokenLinksIn, fencedLines } from "./links.ts";
import { absolutePathsIn, hiddenTextIn, secretsIn } from "./text.ts";

const MOST_PER_RULE = 20;

function fewOfEach(remarks: Remark[]): Remark[] {
  return [...groupBy(remarks, ({ rule }) => rule).values()].flatMap((all) => {
    const more = all.length - MOST_PER_RULE;
    const next = all[MOST_PER_RULE];
    return next
      ? [...all.slice(0, MOST_PER_RULE), { ...next, message: `${more} more like those above, from this line on` }]
      : all;
  });
}

/** What any text file is checked for. With `item`, it is Markdown whose links are followed. */
export function checkText(workspace: Workspace, text: string, markdown?: { item: Item; name: string }): Remark[] {
  const lines = text.split("\n");
  const fenced = markdown ? fencedLines(lines) : [];
  // A template's links lead to files of whatever is made from it.
  const hasLinks = markdown && !/^assets\/|template/i.test(markdown.name);
  return fewOfEach([
    ...secretsIn(lines),
    ...hiddenTextIn(text),
    ...absolutePathsIn(lines, (index) => fenced[index] === true),
    ...(hasLinks ? brokenLinksIn(workspace, markdown.item, markdown.name, lines, fenced) : []),
  ]);
}

/** The text of a rule, subagent or command, or of each text file of a skill. */
export function checkFiles(workspace: Workspace, item: Item, source: string): Finding[] {
  const at = (path: string, remarks: Remark[]) => remarks.map((remark) => ({ ...remark, path, item: item.id }));
  if (item.kind !== "skill") return at(item.file, checkText(workspace, source, { item, name: "" }));
  const { disk } = workspace;
  return item.files.flatMap((file) => {
    const path = storedPath(dirname(item.file), file);
    if (file.name === SKILL_FILE) return at(path, checkText(workspace, source, { item, name: file.name }));
    if (file.link !== undefined) {
      const message = "this symbolic link leads nowhere";
      return existsSync(path)
        ? []
        : at(path, [{ severity: "warning", rule: "broken-link", message, hint: "Mend or delete it." }]);
    }
    if ((disk.stat(path)?.size ?? 0) > LIMITS.textBytes) return [];
    const bytes = workspace.trees.contents(file.exact) ?? disk.bytes(path, LIMITS.textBytes);
    if (!bytes || bytes.includes(0) || !isUtf8(bytes)) return [];
    return at(
      path,
      checkText(workspace, bytes.toString(), /\.md$/i.test(file.name) ? { item, name: file.name } : undefined),
    );
  });
}
