import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import Module, { createRequire } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import { MessageChannel, receiveMessageOnPort } from "node:worker_threads";
import { isWithin } from "../../../system/paths.ts";
import { ConfigError } from "../errors.ts";
import type { Data } from "../link.ts";
import { Skill } from "../skill.ts";
import * as hooks from "./hooks.ts";
import { SDK_URL, stripTypes } from "./typescript.ts";

export type SkillClass = new (config: Data) => { execute(input: Data): unknown };

export interface Loading {
  roots: string[];
  file: string;
  class?: string;
}

const require = createRequire(import.meta.url);

/** Node 20's hooks do not see `require`. These two members are the ones that every loader of TypeScript uses. */
function hookRequire(): void {
  const loader = Module as unknown as Record<"_resolveFilename", (name: string, ...rest: unknown[]) => string>;
  const resolve = loader["_resolveFilename"];
  loader["_resolveFilename"] = (name, ...rest) =>
    name === "loadout/skill" ? fileURLToPath(SDK_URL) : resolve.call(Module, name, ...rest);
  for (const ending of [".ts", ".cts"]) {
    require.extensions[ending] = (module, path) =>
      (module as unknown as Record<"_compile", (code: string, path: string) => void>)["_compile"](
        stripTypes(path, "commonjs"),
        path,
      );
  }
}

/** Returns the way to the files that were imported since. */
function hookImports(): () => string[] {
  const { port1, port2: port } = new MessageChannel();
  hookRequire();
  if (typeof Module.registerHooks === "function") {
    hooks.initialize({ port });
    Module.registerHooks({ resolve: hooks.resolve, load: hooks.load });
  } else {
    Module.register("./hooks.mjs", { parentURL: import.meta.url, data: { port }, transferList: [port] });
  }
  return () => {
    const files = Object.keys(require.cache);
    for (let next; (next = receiveMessageOnPort(port1));) files.push(next.message as string);
    return files;
  };
}

/** Node gives the place of a module's syntax error only when the error ends a process. */
function addPlace(error: SyntaxError, files: string[]): void {
  for (const file of files.filter((name) => /\.m?js$/.test(name)).reverse()) {
    const input = readFileSync(file);
    const { stderr } = spawnSync(process.execPath, ["--check", "--input-type=module"], { input, encoding: "utf8" });
    const line = stderr.includes(error.message) && /^\[stdin\]:(\d+)/m.exec(stderr)?.[1];
    if (line) return void (error.stack = `${file}:${line}\n${error.stack}`);
  }
}

const isClass = (value: unknown): value is SkillClass => typeof value === "function" && value.prototype !== undefined;

function classIn(module: Data, { file: path, class: name }: Loading): SkillClass {
  // The exports of a CommonJS module are its default.
  const exported: Data = { ...(module.default as Data), ...module };
  const classes = [...new Set(Object.values(exported))].filter(isClass);
  const skills = classes.filter((kind) => kind.prototype instanceof Skill);
  const leaves = skills.filter((kind) => !skills.some((other) => other.prototype instanceof kind));
  const names = leaves.map((kind) => kind.name).join(", ");
  if (name !== undefined) {
    const found = exported[name] ?? classes.find((kind) => kind.name === name);
    if (isClass(found)) return found;
    throw new ConfigError(`it exports no class ${name}`, {
      path,
      hint: `Correct \`class\`. It has: ${names || "none"}.`,
    });
  }
  if (isClass(exported.default) && skills.includes(exported.default)) return exported.default;
  if (leaves.length === 1) return leaves[0]!;
  if (leaves.length > 1)
    throw new ConfigError(`it exports several Skill classes: ${names}`, { path, hint: "Name one with `class`." });
  throw new ConfigError("it exports no Skill class", {
    path,
    hint: 'Export one that extends `Skill` of "loadout/skill".',
  });
}

export async function loadClass(loading: Loading): Promise<{ kind: SkillClass; files: string[] }> {
  const imported = hookImports();
  const isOwn = (path: string) => !path.includes("node_modules") && loading.roots.some((root) => isWithin(root, path));
  const files = () => [...new Set(imported())].filter(isOwn);
  const module = (await import(pathToFileURL(loading.file).href).catch((error: unknown) => {
    if (error instanceof SyntaxError) addPlace(error, files());
    throw error;
  })) as Data;
  return { kind: classIn(module, loading), files: files() };
}
