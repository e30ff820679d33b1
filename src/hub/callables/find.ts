import { join } from "node:path";
import type { Disk } from "../../system/disk.ts";
import { parseConfig, yamlLineFinder } from "../../system/edit/config.ts";
import { readYaml } from "../../system/edit/yaml.ts";
import { attempt, type Problem } from "../../system/errors.ts";
import { type Fields, isFields, mapValues, valueAt } from "../../system/values.ts";
import { FOLDERS, itemId } from "../items.ts";
import type { Site } from "../locate.ts";
import type { KeyPath } from "../schema.ts";
import { layersOf } from "../team/layers.ts";
import { type Entry, filesIn, foldersIn, yamlFilesIn } from "../walk.ts";
import { DECLARATION_FILES, isByproduct } from "./files.ts";
import { nameKey } from "./types.ts";

/** A declaration that is yet to be checked. */
export interface Found {
  name: string;
  file: string;
  at: string[];
  raw: unknown;
  lineOf: (at: KeyPath) => number | undefined;
}

export interface Findings {
  declared: Found[];
  /** Files that cannot be parsed, with the names that they seem to declare. */
  unreadable: { problem: Problem; names: string[]; text: string }[];
  /** The Python files in `skills/` itself. */
  loose: Entry[];
  folders: Entry[];
  sources: string[];
}

const DATA_KEYS = /^(?:input|config|examples)$/i;

/** The hub's reader keeps 1.0 as text, for a version's sake. In what is passed on as JSON, it has to be a number. */
function withData(typed: unknown, parsed: () => unknown): unknown {
  if (!isFields(typed)) return typed;
  return mapValues(typed, (value, key) => {
    const inner = () => valueAt(parsed(), [key]);
    if (/^canary$/i.test(key)) return withData(value, inner);
    return DATA_KEYS.test(key) ? inner() : value;
  });
}

/** Where each skill stands in a file. Either kind of file may be written as the other is. */
function placesIn(entries: Fields, own: string, isKeyed: boolean): [name: string, at: string[]][] {
  const keys = Object.keys(entries);
  const [only = ""] = keys.length === 1 && isFields(entries[keys[0]!]) ? keys : [];
  if (!isKeyed) return [[own, nameKey(only) === nameKey(own) && !DATA_KEYS.test(only) ? [only] : []]];
  const isPlainKey = (key: string) =>
    /^(?:type|module|class|command|dependencies|timeout|description|cache|examples)$/i.test(key) &&
    !isFields(entries[key] ?? {});
  if (keys.some(isPlainKey)) return [[own, []]];
  const wrapped = only.toLowerCase() === "skills" ? Object.entries(entries[only] as Fields) : [];
  if (wrapped.length > 0 && wrapped.every(([, raw]) => isFields(raw)))
    return wrapped.map(([key]) => [key, [only, key]]);
  return keys.map((key) => [key, [key]]);
}

function read(findings: Findings, disk: Disk, { path: file, name: own }: Entry, isKeyed: boolean): void {
  const problems: Problem[] = [];
  let text = "";
  attempt(problems, file, () => {
    text = disk.text(file) ?? "";
    const entries = readYaml(text).value;
    let parsed: Fields | undefined;
    const lineOf = yamlLineFinder(text);
    for (const [name, at] of placesIn(entries, own, isKeyed)) {
      const raw = withData(valueAt(entries, at), () => valueAt((parsed ??= parseConfig("yaml", text)), at));
      findings.declared.push({ name, file, at, raw, lineOf });
    }
  });
  if (!problems[0]) return;
  const keys = isKeyed ? [...text.matchAll(/^\uFEFF?["']?(\w[\w.-]*)["']?:[ \t]*(?:[{#]|$)/gm)] : [];
  findings.unreadable.push({ problem: problems[0], names: keys.length > 0 ? keys.map((key) => key[1]!) : [own], text });
}

export function findDeclarations(site: Site, disk: Disk, errors: Problem[]): Findings {
  const top = join(site.dir, FOLDERS.skill);
  const folders = foldersIn(disk, top, errors).filter(({ name }) => !isByproduct(name));
  // A fault in listing the folder has been noted by now.
  const keyed = yamlFilesIn(disk, top, false, []).filter(({ name }) => !name.startsWith("pnpm-"));
  const loose = filesIn(disk, top, ".py", false, []).filter(({ name }) => !name.startsWith("_"));
  const findings: Findings = { declared: [], unreadable: [], loose, folders, sources: [top] };
  for (const { path: folder, name } of folders) {
    const entries = attempt([], folder, () => disk.list(folder)) ?? [];
    for (const entry of entries.filter((one) => DECLARATION_FILES.test(one.name))) {
      read(findings, disk, { path: join(folder, entry.name), name }, false);
      findings.sources.push(join(folder, entry.name));
    }
  }
  for (const entry of keyed) read(findings, disk, entry, true);
  for (const { path } of [...folders, ...keyed, ...loose]) findings.sources.push(path);
  return findings;
}

/** The ids that may be callable skills, told without checking a declaration or reading any code. */
export function callableIds(site: Site, disk: Disk): Set<string> {
  const names = layersOf(site, disk).flatMap((layer) => {
    const { declared, unreadable, loose } = findDeclarations(layer, disk, []);
    return [...[...declared, ...loose].map(({ name }) => name), ...unreadable.flatMap((one) => one.names)];
  });
  return new Set(names.map((name) => itemId("skill", name)));
}
