import { lineInHeader, readPage } from "../system/edit/frontmatter.ts";
import type { Fields } from "../system/values.ts";
import { readHook } from "./hooks.ts";
import { checkName, type Defined, itemId, type KeyedKind, type ProseKind } from "./items.ts";
import { readProse } from "./prose.ts";
import { type KeyPath, withLine } from "./schema.ts";
import { readServer, serverEntries } from "./servers.ts";
import { checkTool } from "./settings.ts";
import type { ToolNames } from "./tool-rows.ts";

function byToolId(
  overrides: Record<string, Fields> | undefined,
  tools: ToolNames,
  at: KeyPath,
): Record<string, Fields> {
  const entries = Object.entries(overrides ?? {});
  return Object.fromEntries(entries.map(([name, keys]) => [checkTool(name, tools, [...at, "overrides", name]), keys]));
}

/** The rule, subagent or command that a hub file's text defines. None if the text is empty. */
export function proseItem(
  kind: ProseKind,
  name: string,
  file: string,
  source: string,
  tools: ToolNames,
): Defined | undefined {
  checkName(kind, name);
  const page = readPage(source);
  if (page.body === "" && Object.keys(page.fields).length === 0) return undefined;
  return withLine(
    (keyPath) => lineInHeader(source, keyPath),
    () => {
      const { fields, tags, overrides } = readProse(kind, page.fields);
      const description = typeof fields.description === "string" ? fields.description : "";
      const named = { kind, id: itemId(kind, name), name, file, description, tags };
      return { ...named, fields, body: page.body, overrides: byToolId(overrides, tools, []) };
    },
  );
}

/** The servers or the hooks of a hub file, each with the path to its entry. */
export function keyedEntries(kind: KeyedKind, file: Fields): { at: string[]; raw: unknown }[] {
  return kind === "mcp" ? serverEntries(file) : Object.entries(file).map(([name, raw]) => ({ at: [name], raw }));
}

/** The entry of an item that this file is known to define. */
export const keyedEntry = (kind: KeyedKind, file: Fields, name: string) =>
  keyedEntries(kind, file).find(({ at }) => at.at(-1) === name)!;

/** The server or the hook that the entry at `at` in a hub file defines. */
export function keyedItem(
  kind: KeyedKind,
  file: string,
  at: string[],
  raw: unknown,
  tools: ToolNames,
): { item: Defined; isOff: boolean } {
  const name = at.at(-1) ?? "";
  checkName(kind, name);
  const entry = kind === "mcp" ? readServer(raw, at) : readHook(raw, at);
  const { isOff, description, tags, overrides } = entry;
  const fields = "server" in entry ? entry.server : entry.hook;
  const named = { id: itemId(kind, name), name, file, description, tags };
  const item = { ...named, kind, fields, body: "", overrides: byToolId(overrides, tools, at) };
  return { item: "serving" in entry ? { ...item, serving: entry.serving } : item, isOff };
}
