import { readFileSync } from "node:fs";
import { join } from "node:path";
import { keyedEntry } from "../../hub/defined.ts";
import { type Defined, FOLDERS, type Item, itemId, type Skill } from "../../hub/items.ts";
import { mapStrings } from "../../hub/references.ts";
import { mainFileOf, SKILL_FILE, storedPath } from "../../hub/skills.ts";
import { renamePage } from "../../system/edit/frontmatter.ts";
import { WHOLE } from "../../system/edit/parts.ts";
import { readYaml } from "../../system/edit/yaml.ts";
import { exactHash } from "../../system/hash.ts";
import { under } from "../../system/paths.ts";
import { decode, freeName } from "../../system/text.ts";
import { defined } from "../../system/values.ts";
import type { Intake } from "../adopt/intake.ts";
import { sightUnowned } from "../adopt/plan.ts";
import { Stash } from "../adopt/stash.ts";
import { settingsTask } from "../hub-files.ts";
import { hubWrite, writeOf } from "../plan/compare-value.ts";
import { editedCopiesInto } from "../plan/skill-writes.ts";
import { secretsTask } from "../stores.ts";
import { type FileWrite, isPart, type PartWrite, plainTask, type Task, type Write } from "../task.ts";
import type { Workspace } from "../workspace.ts";

// What adopt would write over an item goes to a new item instead. So the new one has the tool's edit, and also what
// that tool's copy cannot say, such as a subagent's restrictions.

const pathFor = ({ site }: Workspace, { kind }: Item, name: string) =>
  join(site.dir, FOLDERS[kind], kind === "skill" ? name : `${name}.md`);

/** Such as `deploy-codex`. Neither the hub nor a tool has anything of that name. */
export function nameBeside(workspace: Workspace, item: Item, [tool = "copy"]: string[] = []): string {
  const { hub, ledger, disk } = workspace;
  const inTools = sightUnowned(workspace, []).sightings.map(({ id }) => id);
  const ids = [...hub.items.keys(), ...hub.broken, ...ledger.byItem.keys(), ...inTools];
  const taken = new Set(ids.map((id) => id.toLowerCase()));
  return freeName(
    `${item.name}-${tool}`,
    (name) => taken.has(itemId(item.kind, name).toLowerCase()) || disk.has(pathFor(workspace, item, name)),
  );
}

function textOf({ content }: FileWrite): string {
  if (!content || "link" in content) return "";
  return decode("copyOf" in content ? readFileSync(content.copyOf) : Buffer.from(content.bytes));
}

function skillWrites(skill: Skill, edits: FileWrite[], folder: string, name: string): FileWrite[] {
  const main = storedPath(skill.folder, mainFileOf(skill));
  return editedCopiesInto(skill, folder, edits).map((write) => {
    if (write.target !== storedPath(folder, mainFileOf(skill))) return write;
    const bytes = renamePage("link" in write.content! ? readFileSync(main, "utf8") : textOf(write), skill.name, name);
    return { target: under(folder, SKILL_FILE), content: { bytes }, after: exactHash(bytes) };
  });
}

/** A token that the tool changed gets a secret of its own, since the old server keeps the stored one. */
function serverTasks({ workspace, secrets }: Intake, item: Defined, edit: PartWrite | undefined, name: string): Task[] {
  const { at, raw } = keyedEntry("mcp", readYaml(workspace.file(item.file).text ?? "").value, item.name);
  const [stash, own] = [new Stash(workspace.host), new Map<string, string>()];
  const reference = (secret: string) => `\${secret:${secret}}`;
  let value = edit?.value ?? raw;
  for (const [old, token] of secrets) {
    const fresh = stash.nameFor(workspace.site, name, old, token, own);
    value = mapStrings(value, (text) => text.replaceAll(reference(old), reference(fresh)));
  }
  const writes = [hubWrite(workspace, item.file, { key: [...at.slice(0, -1), name] }, value)];
  const task = plainTask(workspace, itemId("mcp", name), { path: item.file, action: "create", writes });
  return [...secretsTask(workspace, own), task];
}

function fileTask(workspace: Workspace, item: Item, edits: Write[], name: string): Task {
  const files = edits.filter((write): write is FileWrite => !isPart(write));
  const [id, path] = [itemId(item.kind, name), pathFor(workspace, item, name)];
  if (item.kind === "skill") {
    const folder = workspace.disk.real(path);
    return plainTask(workspace, id, { path, folder, action: "create", writes: skillWrites(item, files, folder, name) });
  }
  const text = renamePage(files[0] ? textOf(files[0]) : workspace.file(item.file).text!, item.name, name);
  return plainTask(workspace, id, { path, action: "create", writes: [writeOf(workspace, path, WHOLE, text)] });
}

/** `intake` is a plan to adopt one edit of `item`. */
export function forkTasks(intake: Intake, item: Item, name: string): Task[] {
  const { workspace } = intake;
  const edits = [...intake.adopted.keys()].flatMap(({ writes }) => writes);
  const isServer = item.kind === "mcp";
  // Permissions go by a server's name, so the same server under another would get round them.
  const switches = defined({ ...workspace.hub.settings.stated.get(item.id), ...(isServer && { enabled: false }) });
  return [
    ...(isServer ? serverTasks(intake, item, edits.find(isPart), name) : [fileTask(workspace, item, edits, name)]),
    ...settingsTask(workspace, undefined, new Map([[itemId(item.kind, name), switches]])),
  ];
}
