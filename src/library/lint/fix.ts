import { basename, dirname, join } from "node:path";
import { type Item, itemId, promptNameIn, type Skill } from "../../hub/items.ts";
import { LOCK_FILE } from "../../hub/origin.ts";
import { SETTINGS_FILES } from "../../hub/settings-file.ts";
import { storedPath } from "../../hub/skills.ts";
import { writeOf } from "../../sync/plan/compare-value.ts";
import { transact } from "../../sync/run/transaction.ts";
import { survey, type SyncOptions } from "../../sync/sync.ts";
import { type FileWrite, plainTask, type Task } from "../../sync/task.ts";
import type { Workspace } from "../../sync/workspace.ts";
import { editConfig } from "../../system/edit/config.ts";
import { editPage, mapHeader, readPage } from "../../system/edit/frontmatter.ts";
import { WHOLE } from "../../system/edit/parts.ts";
import { attempt, type Problem } from "../../system/errors.ts";
import { exactHash } from "../../system/hash.ts";
import type { Host } from "../../system/host.ts";
import { splitBom } from "../../system/text.ts";
import { asFinding, type Finding, quote, type Remark } from "./finding.ts";
import { isSpecName, statedName } from "./spec.ts";
import { strictYaml } from "./strict-yaml.ts";
import { about, isKeyed, keyAsTyped, type PageSubject, pageSubject } from "./subject.ts";

interface Mend {
  rule: string;
  line?: number;
  message: string;
  apply: (text: string) => string;
}

const withName = (text: string, name: string) => {
  const edits = [{ path: ["name"], value: name }];
  const hasHeader = Object.keys(readPage(text).fields).length > 0;
  return hasHeader ? mapHeader(text, (header) => editConfig("yaml", header, edits)) : editPage(text, edits);
};

/** The specification wants the folder's name as the name. The folder gives way only if it is no valid name itself. */
function newFolderName(subject: PageSubject): string | undefined {
  const name = statedName(subject);
  return name !== undefined && isSpecName(name) && !isSpecName(subject.item.name) ? name : undefined;
}

function* mendsFor(subject: PageSubject): Generator<Mend> {
  const { item, typed, repairs, lineOf } = subject;
  for (const { line, cause } of repairs.slice(0, 1))
    yield {
      rule: "loose-yaml",
      line,
      message: `made it strict YAML, where ${cause}`,
      apply: (text) => mapHeader(text, strictYaml),
    };
  if (item.kind !== "skill") return;
  yield { rule: "bom", line: 1, message: "removed the byte-order mark (BOM)", apply: (text) => splitBom(text)[1] };
  const lifted = (text: string) => text.replace(/^\s+(?=---[ \t]*\r?\n)/, "");
  yield { rule: "late-frontmatter", line: 1, message: "removed the blank space before the frontmatter", apply: lifted };
  for (const key of ["name", "description"]) {
    const asTyped = keyAsTyped(typed, key) ?? key;
    if (asTyped === key) continue;
    const apply = (text: string) =>
      mapHeader(text, (header) => header.replace(new RegExp(`^${asTyped}(?=[ \\t]*:)`, "m"), key));
    yield { rule: `no-${key}`, line: lineOf(key), message: `wrote the key "${asTyped}" as "${key}"`, apply };
  }
  const name = statedName(subject);
  if (name === item.name || newFolderName(subject)) return;
  yield {
    rule: name === undefined ? "no-name" : "name-mismatch",
    line: lineOf("name"),
    message: `set the name to that of its folder, ${quote(item.name)}`,
    apply: (text) => withName(text, item.name),
  };
}

/** A folder is renamed only if all of it can move, and nothing knows it by its old name. */
function canMove({ disk, site, trees }: Workspace, skill: Skill, to: string): boolean {
  const isPlain = skill.folder === disk.entry(dirname(skill.file)) && !disk.has(join(skill.folder, ".git"));
  const isWhole = skill.files.filter(({ link }) => link === undefined).length === trees.files(skill.folder).length;
  const isNamed = [...SETTINGS_FILES, LOCK_FILE].some((file) => disk.text(join(site.dir, file))?.includes(skill.id));
  return isPlain && isWhole && !isNamed && !disk.has(to);
}

function moveTasks(task: Task, skill: Skill, to: string, text: string): Task[] {
  const folder = task.store.disk.real(to);
  const copies = skill.files.map((file): FileWrite => {
    const isMain = storedPath(dirname(skill.file), file) === skill.file;
    const content = isMain ? { bytes: text } : { copyOf: storedPath(skill.folder, file) };
    return { target: storedPath(folder, file), content, mode: file.mode, after: isMain ? exactHash(text) : file.exact };
  });
  const removals = skill.files.map((file) => ({ target: storedPath(skill.folder, file), expected: file.exact }));
  // A run makes its removals last, and only if the item's other writes went well.
  return [
    { ...task, path: to, action: "create", writes: copies },
    { ...task, path: dirname(skill.file), action: "delete", folder: skill.folder, writes: removals },
  ];
}

function planItem(
  workspace: Workspace,
  item: Item,
  taken: Set<string>,
): { tasks: Task[]; fixed: Finding[] } | undefined {
  const subject = pageSubject(workspace, item);
  const done: Remark[] = [];
  let text = subject.source;
  for (const { apply, ...mend } of mendsFor(subject)) {
    const mended = apply(text);
    if (mended !== text) done.push({ ...mend, severity: "info", fixed: true });
    text = mended;
  }
  const task = plainTask(workspace, item.id, { path: item.file, action: "update" });
  const name = newFolderName(subject);
  const to = name && join(dirname(dirname(item.file)), name);
  if (to && item.kind === "skill" && !taken.has(to) && canMove(workspace, item, to)) {
    taken.add(to);
    const message = `renamed the folder to its name, "${name}"`;
    done.push({ severity: "info", rule: "name-mismatch", line: subject.lineOf("name"), message, fixed: true });
    return { tasks: moveTasks(task, item, to, text), fixed: about(subject, done) };
  }
  if (done.length === 0) return undefined;
  return { tasks: [{ ...task, writes: [writeOf(workspace, item.file, WHOLE, text)] }], fixed: about(subject, done) };
}

/** Mends what makes a client drop a skill, as one run that `undo` takes back. `items` are those asked for, by their new names. */
export async function fix(host: Host, options: SyncOptions): Promise<{ findings: Finding[]; items?: string[] }> {
  const fixedBy = new Map<Task, Finding[]>();
  const { plan, done, errors } = await transact(host, "lint --fix", () => {
    const problems: Problem[] = [];
    const taken = new Set<string>();
    const mendable = options.items?.filter((id) => !promptNameIn(id));
    const hubs = survey(host, { ...options, items: mendable }).hubs.map((planned) => {
      const { workspace } = planned;
      const items = [...workspace.hub.items.values()].filter(
        (item) => !isKeyed(item) && !item.team && planned.includes(item.id),
      );
      const mends = items.flatMap((item) => attempt(problems, item.file, () => planItem(workspace, item, taken)) ?? []);
      for (const { tasks, fixed } of mends) fixedBy.set(tasks[0]!, fixed);
      return { workspace, tasks: mends.flatMap(({ tasks }) => tasks) };
    });
    return { hubs, problems };
  });
  const failures = [...plan.problems, ...errors].map(asFinding("error", "fix"));
  const made = done.filter(({ action }) => action === "create");
  const moved = new Map(made.map(({ item, path }) => [item, itemId("skill", basename(path))]));
  return {
    findings: [...done.flatMap((task) => fixedBy.get(task) ?? []), ...failures],
    items: options.items?.map((id) => moved.get(id) ?? id),
  };
}
