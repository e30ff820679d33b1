import { basename, join } from "node:path";
import { KINDS, type Skill, slug } from "../../hub/items.ts";
import { userSite } from "../../hub/locate.ts";
import type { Workspace } from "../../sync/workspace.ts";
import { Disk } from "../../system/disk.ts";
import { LoadoutError } from "../../system/errors.ts";
import { type Host, typedPath } from "../../system/host.ts";
import { isWithin } from "../../system/paths.ts";
import { DEFINITIONS, functionsOf, MOST_OPENAI_FUNCTIONS, type SkillFunction } from "./functions.ts";
import { writePlugin, writeText } from "./output.ts";
import { pluginFiles } from "./plugin.ts";
import { pythonModule } from "./python.ts";
import { type Choice, choose, type Chosen, Notes } from "./selection.ts";
import { typescriptModule } from "./typescript.ts";

const MODULES = { typescript: typescriptModule, python: pythonModule };
const PLUGIN_FOLDER = "loadout-plugin";

export type Format = keyof typeof DEFINITIONS | keyof typeof MODULES | "plugin";

export interface ExportOptions extends Choice {
  format: Format;
  out?: string;
  /** A plugin's name. */
  name?: string;
  force?: boolean;
}

export interface Export {
  notes: Notes;
  /** Where it was written. */
  path?: string;
  /** What is to be printed instead. */
  text?: string;
  definitions?: object[];
}

const isModule = (format: Format): format is keyof typeof MODULES => format in MODULES;

/** An export must not land on what it is made from, which may be linked into the hub from elsewhere. */
function realOutput(host: Host, out: string, workspaces: Workspace[]): string {
  const disk = new Disk();
  const path = disk.real(typedPath(host, out));
  const hubs = [userSite(host), ...workspaces.map(({ site }) => site)].map(({ dir }) => disk.real(dir));
  const sources = workspaces.flatMap(({ hub }) => [...hub.items.values()].map(({ file }) => disk.real(file)));
  const isInParts = (source: string) =>
    ["skills", "agents", "commands"].some((part) => isWithin(join(path, part), source));
  if (!hubs.some((hub) => isWithin(hub, path)) && !sources.some((source) => source === path || isInParts(source)))
    return path;
  throw new LoadoutError("usage", "this is in the hub, or holds items that the hub links to", {
    path,
    hint: "Give `--out` another place.",
  });
}

function pluginName(text: string): string {
  return slug(text).replace(/[_-]+/g, "-");
}

function asText(format: Exclude<Format, "plugin">, functions: SkillFunction[], notes: Notes): Omit<Export, "notes"> {
  if (isModule(format)) return { text: MODULES[format](functions) };
  if (format === "openai" && functions.length > MOST_OPENAI_FUNCTIONS) {
    const message = `OpenAI takes at most ${MOST_OPENAI_FUNCTIONS} functions in a request, and these are ${functions.length}`;
    notes.warnings.push({ path: "", message, hint: "Name the skills, or narrow them with `--tag`." });
  }
  const definitions = functions.map((one) => DEFINITIONS[format](one));
  return { definitions, text: `${JSON.stringify(definitions, null, 2)}\n` };
}

/** Reads the hubs, and writes nothing but the output. With nothing to export there is no output. */
export function exportItems(host: Host, options: ExportOptions): Export {
  const { format, out, name, force } = options;
  if (name !== undefined && (format !== "plugin" || name !== pluginName(name)))
    throw new LoadoutError("usage", "--name is a plugin's name, in lower-case letters, digits and hyphens");
  const notes = new Notes(format);
  const { chosen, workspaces } = choose(host, options, format === "plugin" ? KINDS : ["skill"], notes);
  if (format === "plugin") {
    const path = realOutput(host, out ?? name ?? PLUGIN_FOLDER, workspaces);
    const files = pluginFiles(host, chosen, notes);
    if (files.length === 0) return { notes };
    writePlugin(path, files, { fallback: pluginName(basename(path)), given: name }, force);
    return { notes, path };
  }
  const functions = functionsOf(chosen as Chosen<Skill>[], notes, isModule(format));
  if (functions.length === 0) return { notes };
  const made = asText(format, functions, notes);
  if (out === undefined) return { notes, ...made };
  const path = realOutput(host, out, workspaces);
  writeText(path, made.text!, force);
  return { notes, path };
}
