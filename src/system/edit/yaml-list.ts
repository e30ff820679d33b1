import { isMap, isScalar, isSeq, type ParsedNode, type YAMLMap, type YAMLSeq } from "yaml";
import { addItems, inlineLayout, removeMembers } from "./braces.ts";
import { asLines, cut, indentAt, insert, lineStart, matchAt, nextLine, skipSpaces, type Span } from "./splice.ts";
import { type FindList, type ListText, unsafeLayout } from "./syntax.ts";
import { isBlank, loadYaml, nameOf } from "./yaml-read.ts";
import { blockItem, flowValue } from "./yaml-values.ts";
import { below, cutLines, type Entry, insertBelow, nodeEnd, spanOf, styleOf } from "./yaml.ts";

type Style = ReturnType<typeof styleOf>;

export const yamlList: FindList = (text, path) => {
  const { root } = loadYaml(text);
  let node: ParsedNode | null | undefined = root;
  let [map, entry]: [YAMLMap.Parsed?, Entry?] = [];
  for (const name of path) {
    if (!isMap(node)) return undefined;
    map = node;
    entry = node.items.find(({ key }) => nameOf(key) === name);
    node = entry?.value;
  }
  if (!entry || !map) return undefined;
  const style = styleOf(text, root);
  if (isSeq(node)) return node.flow ? flowList(text, node, style) : blockList(text, node, style);
  if (node && !isScalar(node)) throw unsafeLayout();
  if (node && !isBlank(node)) {
    const span = { start: node.range[0], end: node.range[1] };
    return onlyAppends((values) => [{ ...span, text: flowValue(values) }]);
  }
  if (map.flow) return undefined;
  const key = spanOf(text, entry);
  const indent = indentAt(text, key.start) + style.unit;
  return onlyAppends((values) => [insertBelow(text, key, itemLines(values, indent, style), style.eol)]);
};

const onlyAppends = (append: ListText["append"]): ListText => ({ append, replace: () => [], remove: () => [] });

const itemLines = (values: readonly unknown[], indent: string, style: Style) =>
  values.flatMap((value) => blockItem(value, indent, style));

function flowList(text: string, seq: YAMLSeq.Parsed, style: Style): ListText {
  const members = seq.items.map(({ range }) => ({ start: range[0], end: range[1] }));
  const list = { start: seq.range[0], end: seq.range[1], members };
  const layout = inlineLayout(style.eol, style.unit);
  return {
    replace: (values) => [...values].map(([index, value]) => ({ ...members[index]!, text: flowValue(value) })),
    append: (values) => addItems(text, list, layout, () => values.map(flowValue)),
    remove: (removed) => removeMembers(text, list, removed),
  };
}

/** Each item from its dash on. The library's ranges leave the dash out. */
function itemSpans(text: string, seq: YAMLSeq.Parsed): Span[] {
  let line = lineStart(text, seq.range[0]);
  return seq.items.map((item) => {
    while (line < text.length && matchAt(/[ \t]*-/y, text, line) === undefined) line = nextLine(text, line);
    const start = skipSpaces(text, line);
    const end = isBlank(item) ? start + 1 : nodeEnd(text, item);
    line = nextLine(text, end);
    return { start, end };
  });
}

function blockList(text: string, seq: YAMLSeq.Parsed, style: Style): ListText {
  const spans = itemSpans(text, seq);
  const last = spans.at(-1)!;
  const indent = indentAt(text, last.start);
  return {
    replace: (values) =>
      [...values].flatMap(([index, value]) => {
        const span = spans[index]!;
        const [first = "", ...rest] = blockItem(value, indent, style);
        return [
          { ...span, text: first.slice(indent.length) },
          insert(nextLine(text, span.end), asLines(rest, style.eol)),
        ];
      }),
    append: (values) => [insertBelow(text, last, itemLines(values, indent, style), style.eol)],
    remove: (removed) =>
      spans.flatMap((span, index) => {
        if (!removed[index]) return [];
        // The comments indented below an item go with it: left behind, they could join a `|` text above.
        return [cutLines(text, span, seq.items[index]!), cut(nextLine(text, span.end), below(text, span))];
      }),
  };
}
