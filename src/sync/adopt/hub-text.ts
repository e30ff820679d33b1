import { join } from "node:path";
import { type Defined, ENTRY_FILES, FOLDERS, isKeyedKind, type KeyedKind, type ProseKind } from "../../hub/items.ts";
import { keyedEntry, keyedItem, proseItem } from "../../hub/defined.ts";
import { editPage, editsBetween, type Page, readPage, writePage } from "../../system/edit/frontmatter.ts";
import { WHOLE } from "../../system/edit/parts.ts";
import { readYaml } from "../../system/edit/yaml.ts";
import { isSameWord } from "../../system/text.ts";
import { asMap, asText, defined, type Fields, nonEmpty, omit, sameValue, unique } from "../../system/values.ts";
import { hubWrite, writeOf } from "../plan/compare-value.ts";
import type { Write } from "../task.ts";
import type { Workspace } from "../workspace.ts";

export type Statement = Page & Pick<Defined, "overrides">;

/** A write to the hub, and the item that loading it will give. */
export interface HubDraft {
  item: Defined;
  write: Write;
}

/** Other spellings that the hub accepts for a field. They go when the field is written anew. */
const ALSO_SPELLED: Record<string, string[]> = {
  globs: ["paths", "applyto", "alwaysapply"],
  activation: ["paths", "applyto", "alwaysapply"],
  url: ["server_url"],
};

const headerOf = ({ fields, overrides }: Statement): Fields => defined({ ...fields, overrides: nonEmpty(overrides) });

function proseDraft(
  workspace: Workspace,
  kind: ProseKind,
  name: string,
  path: string,
  text: string,
): HubDraft | undefined {
  const item = proseItem(kind, name, path, text, workspace.catalogue);
  return item && { item, write: writeOf(workspace, path, WHOLE, text) };
}

function entryDraft(workspace: Workspace, kind: KeyedKind, path: string, key: string[], raw: Fields): HubDraft {
  const { item } = keyedItem(kind, path, key, raw, workspace.catalogue);
  return { item, write: hubWrite(workspace, path, { key }, raw) };
}

/** `source` is a file in the hub's own vocabulary, to be kept as it is written. */
export function draftNew(
  workspace: Workspace,
  { kind, name }: Pick<Defined, "kind" | "name">,
  stated: Statement,
  source?: string,
) {
  const folder = join(workspace.site.dir, FOLDERS[kind]);
  if (isKeyedKind(kind)) return entryDraft(workspace, kind, join(folder, ENTRY_FILES[kind]), [name], headerOf(stated));
  const overrides = nonEmpty(stated.overrides);
  const kept =
    source !== undefined && overrides ? editPage(source, [{ path: ["overrides"], value: overrides }]) : source;
  return proseDraft(
    workspace,
    kind,
    name,
    join(folder, `${name}.md`),
    kept ?? writePage({ fields: headerOf(stated), body: stated.body }),
  );
}

/** The keys as the user wrote them, with only the fields that differ replaced. */
function revised(raw: Fields, item: Defined, stated: Statement): Fields {
  const [before, after] = [headerOf(item), headerOf(stated)];
  let changed = unique([...Object.keys(before), ...Object.keys(after)]).filter(
    (key) => !sameValue(before[key], after[key]),
  );
  if (item.kind === "rule" && changed.some((key) => ALSO_SPELLED[key]))
    changed = unique([...changed, "globs", "activation"]);
  const isOutdated = (key: string) =>
    changed.some(
      (field) => (key !== field && isSameWord(key, field)) || ALSO_SPELLED[field]?.includes(key.toLowerCase()),
    ) ||
    (key === "auth" && changed.includes("headers") && /^bearer/i.test(asText(raw.auth)));
  const kept = omit(raw, Object.keys(raw).filter(isOutdated));
  return defined({ ...kept, ...Object.fromEntries(changed.map((key) => [key, after[key]])) });
}

export function draftEdit(workspace: Workspace, item: Defined, stated: Statement): HubDraft | undefined {
  const file = workspace.file(item.file);
  if (item.kind === "mcp") {
    const { at, raw } = keyedEntry("mcp", readYaml(file.text ?? "").value, item.name);
    return entryDraft(workspace, "mcp", item.file, at, revised(asMap(raw), item, stated));
  }
  if (item.kind === "hook") return undefined;
  const source = file.text ?? "";
  const { fields } = readPage(source);
  const text = editPage(source, editsBetween(fields, revised(fields, item, stated)), stated.body);
  return proseDraft(workspace, item.kind, item.name, item.file, text);
}
