import { isKeyedKind, type Item } from "../../hub/items.ts";
import { serverEntries } from "../../hub/servers.ts";
import type { Workspace } from "../../sync/workspace.ts";
import { lineInHeader, readPage } from "../../system/edit/frontmatter.ts";
import { readYaml } from "../../system/edit/yaml.ts";
import { cached, type Fields } from "../../system/values.ts";
import type { Finding, Remark } from "./finding.ts";
import { lineFinder } from "./lines.ts";

/** An item with the text that defines it. */
export interface Subject<T extends Item = Item> {
  workspace: Workspace;
  item: T;
  source: string;
  /** The frontmatter, or the server's or hook's entry, as it was typed. */
  typed: unknown;
  /** The line of a key, or of the nearest thing above it. */
  lineOf: (...keyPath: (string | number)[]) => number | undefined;
}

export interface PageSubject<T extends Item = Item> extends Subject<T> {
  typed: Fields;
  body: string;
  repairs: { line: number; cause: string }[];
}

export const isKeyed = ({ kind }: Item) => isKeyedKind(kind);

export const about = ({ item }: Subject, remarks: Remark[]): Finding[] =>
  remarks.map((remark) => ({ ...remark, path: item.file, item: item.id }));

/** A key as it was typed, since the hub takes it in any letter case. */
export const keyAsTyped = (fields: Fields, key: string) =>
  Object.hasOwn(fields, key) ? key : Object.keys(fields).find((own) => own.toLowerCase() === key);

export function pageSubject<T extends Item>(workspace: Workspace, item: T): PageSubject<T> {
  const source = workspace.file(item.file).text ?? "";
  const { fields, body, repairs } = readPage(source);
  const lineOf = (key: string | number = "", ...rest: (string | number)[]) =>
    lineInHeader(source, [keyAsTyped(fields, String(key)) ?? key, ...rest]) ?? 1;
  return { workspace, item, source, typed: fields, body, repairs, lineOf };
}

/** One file can define many servers or hooks, and is parsed once for all of them. */
export function subjectReader(workspace: Workspace): (item: Item) => Subject {
  const read = (path: string) => {
    const source = workspace.file(path).text ?? "";
    const entries = new Map(serverEntries(readYaml(source).value).map((entry) => [entry.at.at(-1), entry]));
    return { source, entries, lineAt: lineFinder(path, source) };
  };
  const files = new Map<string, ReturnType<typeof read>>();
  return (item) => {
    if (!isKeyed(item)) return pageSubject(workspace, item);
    const { source, entries, lineAt } = cached(files, item.file, () => read(item.file));
    const { at = [item.name], raw } = entries.get(item.name) ?? {};
    return { workspace, item, source, typed: raw, lineOf: (...keyPath) => lineAt([...at, ...keyPath]) };
  };
}
