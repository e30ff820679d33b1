import { isFields } from "../values.ts";
import { addItems, hasTrailingComma, removeMembers } from "./braces.ts";
import { bracesOf, changedProperties, layoutOf, render, rootLayout, spanOf, treeOf, valueOf } from "./json.ts";
import { indentAt, startsLine } from "./splice.ts";
import type { FindList } from "./syntax.ts";

export const jsonList: FindList = (text, path, added) => {
  const root = treeOf(text);
  if (!root) return undefined;
  let [node, outer] = [root, rootLayout(text, root)];
  for (const key of path) {
    if (node.type !== "object") return undefined;
    const [found] = changedProperties(text, node, new Map([[key, { kind: "remove" }]]));
    if (!found) return undefined;
    outer = { ...layoutOf(text, node, outer), expand: startsLine(text, found.property.offset) };
    node = valueOf(found.property);
  }
  if (node.type !== "array") return undefined;

  const list = bracesOf(node);
  const items = node.children ?? [];
  const trailingComma = items.length > 0 ? hasTrailingComma(text, list) : outer.trailingComma;
  const layout = { ...outer, trailingComma, expand: outer.expand && added.some(isFields) };
  return {
    replace: (values) =>
      [...values].map(([index, value]) => {
        const { start, end } = spanOf(items[index]!);
        const indent = text.slice(start, end).includes("\n") ? indentAt(text, start) : undefined;
        return { start, end, text: render(value, layout, indent) };
      }),
    append: (values) => addItems(text, list, layout, (indent) => values.map((value) => render(value, layout, indent))),
    remove: (removed) => removeMembers(text, list, removed),
  };
};
