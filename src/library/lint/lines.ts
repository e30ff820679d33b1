import { isMap, isSeq, LineCounter, type ParsedNode } from "yaml";
import type { KeyPath } from "../../hub/schema.ts";
import type { Workspace } from "../../sync/workspace.ts";
import { lineOfKey, MOST_LINE_LOOKUPS } from "../../system/edit/config.ts";
import { formatOf } from "../../system/edit/parts.ts";
import { loadYaml, nameOf } from "../../system/edit/yaml-read.ts";
import { splitBom } from "../../system/text.ts";
import { cached } from "../../system/values.ts";

/** The line of the deepest part of a path that exists. */
export type LineFinder = (keyPath: KeyPath) => number | undefined;

/** How much JSON or TOML may be parsed again to find the lines in one file. */
const LOOKUP_BYTES = 1024 * 1024;

function yamlLines(text: string): Map<string, number> {
  const counter = new LineCounter();
  counter.addNewLine(0);
  for (const { index } of text.matchAll(/\n/g)) counter.addNewLine(index + 1);
  const lines = new Map<string, number>();
  const note = (path: string, start: ParsedNode, value: ParsedNode | null) => {
    lines.set(path, counter.linePos(start.range[0]).line);
    if (isMap(value)) for (const pair of value.items) note(`${path}\0${nameOf(pair.key)}`, pair.key, pair.value);
    if (isSeq(value)) for (const [index, item] of value.items.entries()) note(`${path}\0${index}`, item, item);
  };
  const { root } = loadYaml(text);
  if (root) note("", root, root);
  return lines;
}

/** For a file that is known to parse. YAML, of which the hub is made, is parsed once for any number of keys. */
export function lineFinder(path: string, text: string): LineFinder {
  const format = formatOf(path);
  let left = Math.max(MOST_LINE_LOOKUPS, LOOKUP_BYTES / text.length);
  if (format !== "yaml") return (keyPath) => (left-- > 0 ? lineOfKey(format, text, keyPath) : undefined);
  let lines: Map<string, number> | undefined;
  return (keyPath) => {
    const known = (lines ??= yamlLines(splitBom(text)[1]));
    const paths = keyPath.map((_, depth) => ["", ...keyPath.slice(0, depth + 1)].join("\0"));
    return known.get(paths.findLast((one) => known.has(one)) ?? "");
  };
}

/** Finds lines in any of a workspace's files, with one finder for each. */
export function hubLines(workspace: Workspace): (path: string) => LineFinder {
  const finders = new Map<string, LineFinder>();
  return (path) => cached(finders, path, () => lineFinder(path, workspace.file(path).text ?? ""));
}
