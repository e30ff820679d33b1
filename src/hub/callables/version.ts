import { basename, join } from "node:path";
import type { Disk } from "../../system/disk.ts";
import { errorCode } from "../../system/errors.ts";
import { isFields, unique, uniqueBy } from "../../system/values.ts";
import { dependencyId, readDependency } from "../dependencies.ts";
import { FOLDERS } from "../items.ts";
import { FieldError, type KeyPath } from "../schema.ts";
import { CODE } from "./code.ts";
import type { Stated } from "./keys.ts";
import { isFile, moduleFiles, typeOfFile } from "./modules.ts";
import type { Version } from "./types.ts";

export interface Place {
  name: string;
  roots: string[];
  disk: Disk;
}

type Program = Pick<Version, "type" | "module" | "entry" | "class" | "command" | "python">;

function firstFile({ disk }: Place, files: string[], at: KeyPath): string | undefined {
  try {
    return files.find((file) => isFile(disk, file));
  } catch (error) {
    if (errorCode(error) !== "outside") throw error;
    throw new FieldError([...at, "module"], "the module leads out of the project", "Keep its code in the hub.");
  }
}

/** The module of a skill that names none. `main` and its like count only in a folder of its own. */
export function plainModule(place: Place, stated: Stated, at: KeyPath): string | undefined {
  const { name, roots } = place;
  const own = unique([name, name.replaceAll("-", "_"), name.replaceAll("_", "-")]);
  const stems = basename(roots[0]!) === FOLDERS.skill ? own : [...own, "skill", "main", "index"];
  return stems.find((stem) => firstFile(place, moduleFiles(roots.slice(0, 1), stem, stated.type), at));
}

/** A script is found as a module is: from the skill's folder, and then from the hub's root. */
function placed(place: Place, word: string, at: KeyPath): string {
  if (!CODE.test(word) || !/^\w[\w/.-]*$/.test(word) || word.includes("..")) return word;
  const files = place.roots.map((root) => join(root, word));
  const found = firstFile(place, files, at);
  return found === files[0] ? word : (found ?? word);
}

function programOf(place: Place, stated: Stated, at: KeyPath): Program {
  const { command, python } = stated;
  const refuse = (type: string, keys: (keyof Stated)[]) => {
    const key = keys.find((one) => stated[one] !== undefined);
    if (key) throw new FieldError([...at, key], `${key} does not go with a ${type} skill`);
  };
  if (stated.type === "subprocess" || (command && !stated.type)) {
    refuse("subprocess", ["module", "class", "python"]);
    if (command) return { type: "subprocess", command: command.map((word) => placed(place, word, at)) };
    throw new FieldError(
      [...at, "type"],
      `${place.name} needs a command`,
      'Add one, such as command: ["sh", "run.sh"].',
    );
  }
  const module = stated.module ?? plainModule(place, stated, at);
  if (module === undefined) {
    const hint = "Name its file with `module`, or its program with `command`.";
    throw new FieldError(at, `${place.name} does not say what to run`, hint);
  }
  const entry = firstFile(place, moduleFiles(place.roots, module, stated.type), at);
  // Only Python has dotted names, and a module that is missing is reported as that.
  const type = stated.type ?? typeOfFile(entry ?? module) ?? "python";
  refuse(type, type === "node" ? ["command", "python"] : ["command"]);
  if (entry && typeOfFile(entry) !== type) throw new FieldError([...at, "module"], `${module} is no ${type} module`);
  return { type, module, entry, class: stated.class, python };
}

function versionOf(place: Place, stated: Stated, at: KeyPath, weight: number): Version {
  const { dependencies = [], permissions, requires, input = { type: "object" } } = stated;
  const read = dependencies.map((typed, index) => readDependency(typed, [...at, "dependencies", index]));
  return {
    version: stated.version ?? "1",
    weight,
    at,
    ...programOf(place, stated, at),
    dependencies: uniqueBy(read, dependencyId),
    input,
    permissions: { read: [], write: [], network: [], ...permissions },
    env: stated.env ?? {},
    config: stated.config ?? {},
    timeout: stated.timeout ?? 60_000,
    requires: { commands: [], paths: [], ...requires },
    retries: stated.retries ?? 2,
    concurrency: stated.concurrency ?? 4,
    cache: stated.cache ?? false,
    model: stated.model,
    temperature: stated.temperature,
    window: stated.context_window,
    examples: stated.examples ?? (Array.isArray(input.examples) ? input.examples.filter(isFields) : []),
  };
}

/** What a canary that runs another program takes over of the stable one's. */
function inherited(stable: Version, stated: Stated, canary: Stated): Stated {
  const { type: _type, module: _module, class: _class, command: _command, python, ...rest } = stated;
  if (canary.command) return rest;
  const type = canary.type ?? typeOfFile(canary.module) ?? (canary.module && stable.command ? undefined : stable.type);
  return type === stable.type ? { ...stated, type } : { ...rest, python: type === "node" ? undefined : python };
}

export function versionsOf(place: Place, stated: Stated, at: KeyPath): [Version, ...Version[]] {
  const { canary } = stated;
  const stable = versionOf(place, stated, at, 1 - (canary?.weight ?? 0));
  if (!canary) return [stable];
  const within = [...at, "canary"];
  if (canary.weight === undefined) throw new FieldError(within, "the canary has no weight", "Add weight: 10%.");
  const { version = "canary" } = canary;
  if (version === stable.version)
    throw new FieldError([...within, "version"], "the canary has the stable version's name", "Give it another.");
  // One setting can be tried without repeating the others.
  const merged = { config: { ...stated.config, ...canary.config }, env: { ...stated.env, ...canary.env } };
  const keys = { ...inherited(stable, stated, canary), ...canary, ...merged, version };
  return [stable, versionOf(place, keys, within, canary.weight)];
}
