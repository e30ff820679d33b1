import { lineInHeader, readPage } from "../system/edit/frontmatter.ts";
import type { Fields } from "../system/values.ts";
import { readHook } from "./hooks.ts";
import { checkName, type Defined, itemId, type ProseKind } from "./items.ts";
import { readProse } from "./prose.ts";
import { type KeyPath, withLine } from "./schema.ts";
import { readServer } from "./servers.ts";
import { checkTool, type ToolNames } from "./settings.ts";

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

/** The server that the entry at `at` in a hub file defines. */
export function serverItem(
  file: string,
  at: string[],
  raw: unknown,
  tools: ToolNames,
): { item: Defined; isOff: boolean } {
  const name = at.at(-1) ?? "";
  checkName("mcp", name);
  const { server, isOff, description, tags, overrides } = readServer(raw, at);
  const named = { id: itemId("mcp", name), name, file, description, tags };
  return {
    item: { ...named, kind: "mcp", fields: server, body: "", overrides: byToolId(overrides, tools, at) },
    isOff,
  };
}

/** The hook that the entry at `at` in a hub file defines. */
export function hookItem(
  file: string,
  at: string[],
  raw: unknown,
  tools: ToolNames,
): { item: Defined; isOff: boolean } {
  const name = at.at(-1) ?? "";
  checkName("hook", name);
  const { hook, isOff, description, tags, overrides } = readHook(raw, at);
  const named = { id: itemId("hook", name), name, file, description, tags };
  return { item: { ...named, kind: "hook", fields: hook, body: "", overrides: byToolId(overrides, tools, at) }, isOff };
}
