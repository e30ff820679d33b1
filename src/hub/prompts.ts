import { join, parse } from "node:path";
import * as v from "valibot";
import type { Disk } from "../system/disk.ts";
import { lineOfKey, MOST_LINE_LOOKUPS, yamlLineFinder } from "../system/edit/config.ts";
import { readYaml } from "../system/edit/yaml.ts";
import { attempt, LoadoutError, type Problem, toProblem } from "../system/errors.ts";
import { defined, type Fields, isFields } from "../system/values.ts";
import { share } from "./canary.ts";
import { PROMPT, FOLDERS } from "./items.ts";
import type { Site } from "./locate.ts";
import {
  anyMap,
  check,
  FieldError,
  type KeyPath,
  list,
  number,
  oneOf,
  ours,
  splitList,
  text,
  tokenCount,
  withLine,
} from "./schema.ts";
import { yamlFilesIn } from "./walk.ts";

export const STRATEGIES = ["truncate", "summarize", "extract", "sample"] as const;
export const LAYERS = ["base", "task", "context"] as const;

export interface Parameter {
  name: string;
  strategy?: (typeof STRATEGIES)[number];
  default?: unknown;
  description?: string;
}

/** One version of a prompt, under the file's own keys. */
export interface PromptVersion {
  base?: string;
  task?: string;
  context?: string;
  parameters: Parameter[];
  context_window?: number;
  model?: string;
  temperature?: number;
  max_tokens?: number;
  version: string;
}

/** An entry of `prompts/*.yaml`. */
export interface Declaration {
  name: string;
  file: string;
  description: string;
  tags: string[];
  stable: PromptVersion;
  canary?: PromptVersion & { weight: number };
  /** Of a key below the prompt's name. */
  lineOf(at: KeyPath): number | undefined;
}

export interface Declarations {
  /** For each name, what it declares or why that cannot be read. */
  entries: Map<string, Declaration | Problem>;
  /** Files that cannot be read at all. */
  errors: Problem[];
}

const VERSIONED = {
  base: text,
  task: text,
  context: text,
  parameters: v.unknown(),
  context_window: tokenCount,
  model: text,
  temperature: v.pipe(number("a number"), v.minValue(0, "0 or more")),
  max_tokens: tokenCount,
  version: text,
};
const schema = ours({ ...VERSIONED, description: text, tags: list, canary: ours({ ...VERSIONED, weight: share }) });
const parameter = ours({ name: text, strategy: oneOf(STRATEGIES), default: v.unknown(), description: text });

/** `code: extract` is short for `code: { strategy: extract }`. */
function readParameter(name: string | undefined, raw: unknown, at: KeyPath): Parameter {
  const read = { name, ...check(parameter, typeof raw === "string" ? { strategy: raw } : raw, at) };
  if (/^(?!__)[\p{L}_][\p{L}\p{M}\p{N}_]*$/u.test(read.name ?? "")) return { ...read, name: read.name! };
  const hint = "Use letters, digits and _, as in a template.";
  throw new FieldError(
    at,
    read.name ? `"${read.name}" cannot be the name of a parameter` : "this parameter has no name",
    hint,
  );
}

function readParameters(raw: unknown, at: KeyPath): Parameter[] {
  const keyed = (fields: Fields, where: KeyPath) =>
    Object.entries(fields).map(([name, one]) => readParameter(name, one, [...where, name]));
  if (isFields(raw)) return keyed(raw, at);
  return (Array.isArray(raw) ? raw : splitList(check(text, raw, at))).flatMap((entry: unknown, index) => {
    const where = [...at, index];
    if (!isFields(entry)) return readParameter(check(text, entry, where), {}, where);
    const isNamed = Object.entries(entry).some(([key, value]) => /^name$/i.test(key) && typeof value === "string");
    return isNamed ? readParameter(undefined, entry, where) : keyed(entry, where);
  });
}

function readDeclaration(name: string, raw: unknown): Omit<Declaration, "file" | "lineOf"> {
  const {
    description = "",
    tags = [],
    canary,
    parameters = [],
    ...own
  } = check(schema, check(anyMap, raw ?? {}, [name]), [name]);
  const stable: PromptVersion = {
    version: canary ? "stable" : "1",
    ...(own.base === undefined && own.context === undefined && { task: name }),
    ...defined(own),
    parameters: readParameters(parameters, [name, "parameters"]),
  };
  if (!canary) return { name, description, tags, stable };
  const at = [name, "canary"];
  const { weight, version = "canary", parameters: others, ...changes } = canary;
  if (weight === undefined) throw new FieldError(at, "the canary has no weight", "Add one, such as `weight: 10%`.");
  if (version === stable.version) throw new FieldError([...at, "version"], "the canary has the stable version's name");
  const changed = others === undefined ? stable.parameters : readParameters(others, [...at, "parameters"]);
  return {
    name,
    description,
    tags,
    stable,
    canary: { ...stable, ...defined(changes), parameters: changed, version, weight },
  };
}

export function loadDeclarations(site: Site, disk: Disk): Declarations {
  const { entries, errors }: Declarations = { entries: new Map(), errors: [] };
  const folder = join(site.dir, FOLDERS[PROMPT]);
  for (const { path: file } of yamlFilesIn(disk, folder, true, errors)) {
    attempt(errors, file, () => {
      const source = disk.text(file) ?? "";
      const all = readYaml(source).value;
      const [loose] = LAYERS.filter((layer) => typeof all[layer] === "string");
      if (loose) {
        const hint = `Indent its keys below a line such as \`${parse(file).name}:\`.`;
        throw new LoadoutError("invalid", "this prompt has no name", {
          hint,
          line: lineOfKey("yaml", source, [loose]),
        });
      }
      const lineOf = yamlLineFinder(source, MOST_LINE_LOOKUPS * 5);
      for (const [name, raw] of Object.entries(all)) {
        const twin = entries.get(name);
        try {
          const declared = withLine(lineOf, () => {
            if (twin) throw new FieldError([name], `prompt/${name} is also declared in ${fileOf(twin)}`, "Keep one.");
            return readDeclaration(name, raw);
          });
          entries.set(name, { ...declared, file, lineOf: (at) => lineOf([name, ...at]) });
        } catch (error) {
          entries.set(name, toProblem(error, file));
        }
      }
    });
  }
  return { entries, errors };
}

export const isDeclaration = (entry: Declaration | Problem): entry is Declaration => "stable" in entry;
const fileOf = (entry: Declaration | Problem) => (isDeclaration(entry) ? entry.file : entry.path);
