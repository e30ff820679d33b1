import { itemId, splitId } from "../../../hub/items.ts";
import { readMarkdown, UNMARKED } from "../../../system/edit/markdown.ts";
import { attempt } from "../../../system/errors.ts";
import { splitBom } from "../../../system/text.ts";
import type { HeldRule } from "../types.ts";
import type { Shelf } from "./shelf.ts";

const BLOCK = /^[ \t]*<!-- loadout:begin (.+?) -->[^]*?^[ \t]*<!-- loadout:end \1 -->/gm;

export function alwaysRule({ scope }: Shelf, path: string, id: string, text: string): HeldRule {
  const name = splitId(id)?.name ?? id;
  return {
    kind: "rule",
    id,
    name,
    scope,
    path,
    origin: "unmanaged",
    text,
    activation: "always",
    description: "",
    globs: [],
  };
}

/** A context file as rules: each marked block, markers and all, and the rest of its text as the rule `name`. */
export function rulesIn(shelf: Shelf, path: string, source: string, name: string): HeldRule[] {
  const blocks: HeldRule[] = [];
  const markdown = attempt([], path, () => readMarkdown(source));
  const takeOut = (text: string, id: string) => {
    blocks.push({ ...alwaysRule(shelf, path, id, text), isWiring: !splitId(id) || undefined });
    return "";
  };
  // Broken markers are only text to a tool.
  const rest = (markdown ? splitBom(source)[1].replace(BLOCK, takeOut) : source).trim();
  const id = shelf.workspace?.ledger.at(path, "#")[0]?.item ?? "";
  const own = alwaysRule(shelf, path, splitId(id) ? id : itemId("rule", name), rest);
  const isWiring = (markdown && !markdown.parts.has(UNMARKED)) || undefined;
  return rest === "" ? blocks : [{ ...own, isWiring }, ...blocks];
}
