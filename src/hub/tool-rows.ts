import * as v from "valibot";
import { unique } from "../system/values.ts";
import { FieldError, mapOf, ours, text } from "./schema.ts";

const MOST_ROWS = 200;
const MOST_PATHS = 20;

const paths = v.pipe(
  v.union([v.array(text), text], "a path or a list of paths"),
  v.transform((value) => [value].flat()),
  v.maxLength(MOST_PATHS, `at most ${MOST_PATHS} paths`),
);

/** Dots mean nesting. A key with a dot in it is written as a list. */
const keyPath = v.pipe(
  v.union([v.array(text), text], "a key, or a list of nested keys"),
  v.transform((value) => (typeof value === "string" ? value.split(".") : value)),
);

const spots = ours({ user: paths, project: paths, dialect: text, key: keyPath });

const row = ours({
  name: text,
  detect: paths,
  skills: spots,
  mcp: spots,
  rules: spots,
  agents: spots,
  commands: spots,
});

export const toolRows = v.pipe(
  mapOf(row),
  v.check((rows) => Object.keys(rows).length <= MOST_ROWS, `at most ${MOST_ROWS} tools`),
);

export type ToolSpots = v.InferOutput<typeof spots>;
/** A tool as `loadout.yaml` adds or corrects it. The hub knows only its shape; the catalogue gives it meaning. */
export type ToolRow = v.InferOutput<typeof row>;

/** The catalogue's ids, and the id for a name as someone typed it. The hub knows no tool by itself. */
export interface ToolNames {
  ids: string[];
  resolve(name: string): string | undefined;
}

export const asToolId = (typed: string) => typed.trim().toLowerCase().replace(/[ _]/g, "-");

/** For a reader that has no use for tools, and so need not refuse an unknown one. */
export const ANY_TOOL: ToolNames = { ids: [], resolve: asToolId };

/** Takes any other name too, since a project may name tools that only the user's hub defines. */
export const withAnyOther = (known: ToolNames): ToolNames => ({
  ids: known.ids,
  resolve: (name) => known.resolve(name) ?? asToolId(name),
});

/** The rows by id, where a known tool's alias stands for that tool. */
export function rowsById(rows: Record<string, ToolRow>, known: ToolNames): Map<string, ToolRow> {
  const byId = new Map<string, ToolRow>();
  for (const [name, entry] of Object.entries(rows)) {
    const id = known.resolve(name) ?? asToolId(name);
    if (!/^[a-z0-9][a-z0-9.-]{0,63}$/.test(id) || id === "all") {
      throw new FieldError(["tools", name], `"${name}" cannot be a tool's id`, "Use letters, digits and -.");
    }
    if (byId.has(id)) throw new FieldError(["tools", name], `${id} has two rows`, "Keep one of them.");
    byId.set(id, entry);
  }
  return byId;
}

export function withRows(known: ToolNames, rows: Map<string, ToolRow>): ToolNames {
  if (rows.size === 0) return known;
  return {
    ids: unique([...known.ids, ...rows.keys()]),
    resolve: (name) => known.resolve(name) ?? (rows.has(asToolId(name)) ? asToolId(name) : undefined),
  };
}
