import { existsSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { Disk } from "../../system/disk.ts";
import { attempt, LoadoutError } from "../../system/errors.ts";
import { exactHash, valueHash } from "../../system/hash.ts";
import { inMegabytes, LIMITS } from "../../system/limits.ts";
import { isWithin } from "../../system/paths.ts";
import { cached, unique } from "../../system/values.ts";
import { FOLDERS } from "../items.ts";
import { type Approval, wordsOfArguments } from "../trust.ts";
import { isByproduct } from "./files.ts";
import { importsOf, pythonFiles } from "./imports.ts";
import { isFile } from "./modules.ts";
import { skillClassesIn } from "./python-text.ts";
import type { Callable, Version } from "./types.ts";

/** Not every file of the folder, since a skill may keep data there. */
export const CODE =
  /\.(?:[cm]?[jt]sx?|py[cdwz]?|so|node|rb|php|p[lm]|lua|go|rs|jar|java|class|wasm|(?:ba|z|fi)?sh|awk|jq|r|jl|exs?|ps1|cmd|bat|exe|dll)$|^package\.json$/i;
const VENV_FILES = ["pyvenv.cfg", "bin/python", "bin/python3", "Scripts/python.exe"];

/** A skill's code at one moment. */
export interface Code {
  files: Map<string, { bytes: Buffer; mode: number }>;
  hash: string;
  /** The files and folders whose change could change it. */
  sources: string[];
}

/** What skills that are looked at together have in common, so that it is read once. */
export type Survey = Map<string, string[]>;

export const hasOwnFolder = ({ folder, site }: Callable) => folder !== join(site.dir, FOLDERS.skill);

class Gathering {
  readonly files: Code["files"] = new Map();
  readonly sources = new Set<string>();
  /** For each interpreter in a project, where it leads. */
  readonly links: string[] = [];
  readonly #skill: Callable;
  readonly #disk: Disk;
  readonly #importRoots: string[];
  readonly #survey: Survey;
  readonly #tried = new Set<string>();
  #size = 0;

  constructor(skill: Callable, survey: Survey) {
    this.#survey = survey;
    this.#skill = skill;
    this.#disk = new Disk(skill.site.root);
    this.#importRoots = unique([
      ...skill.roots,
      ...skill.versions.flatMap(({ entry }) => (entry ? dirname(entry) : [])),
    ]);
  }

  add(...paths: string[]): void {
    for (const path of paths) {
      if (this.#tried.has(path) || !this.#tried.add(path) || !this.#isThere(path)) continue;
      const bytes = this.#disk.bytes(path, LIMITS.skillFileBytes)!;
      this.files.set(path, { bytes, mode: this.#disk.stat(path)!.mode & 0o777 });
      this.#size += bytes.length;
      if (this.files.size > LIMITS.filesPerSkill || this.#size > LIMITS.skillBytes) throw this.#tooLarge();
    }
  }

  #tooLarge(): LoadoutError {
    const limit = `${LIMITS.filesPerSkill} files or ${inMegabytes(LIMITS.skillBytes)}`;
    return new LoadoutError("limit", `${this.#skill.id} has more than ${limit} of code`, { path: this.#skill.file });
  }

  /** Where a file is missing, the nearest folder tells when it comes. */
  #isThere(path: string): boolean {
    const isThere = existsSync(path) && isFile(this.#disk, path);
    let watched = path;
    while (!existsSync(watched)) watched = dirname(watched);
    this.sources.add(watched);
    return isThere;
  }

  addFolder(folder: string, depth = 0): void {
    if (depth > LIMITS.folderDepth || this.sources.size > 2 * LIMITS.filesPerSkill) throw this.#tooLarge();
    this.sources.add(folder);
    const entries = this.#disk.list(folder);
    if (depth > 0 && entries.some(({ name }) => name === "pyvenv.cfg")) return;
    for (const { name } of entries.filter((entry) => !entry.name.startsWith(".") && !isByproduct(entry.name))) {
      const path = join(folder, name);
      const stats = CODE.test(name) ? undefined : this.#stat(path);
      if (stats?.isDirectory()) this.addFolder(path, depth + 1);
      else if (CODE.test(name) || (stats && stats.mode & 0o100)) this.add(path);
    }
  }

  /** A project's link that leads out of it is refused. In the user's hub, one that leads nowhere is only no code. */
  #stat(path: string) {
    return this.#disk.fence ? this.#disk.stat(path) : attempt([], path, () => this.#disk.stat(path));
  }

  /** A library's own imports look in the roots too, so any module there that is no other skill can come to run. */
  addImportable(root: string): void {
    this.sources.add(root);
    const moduleAt = (name: string) => {
      const path = join(root, name);
      if (name.startsWith(".") || isByproduct(name)) return [];
      if (/\.(?:so|pyd)$/.test(name)) return path;
      if (!name.endsWith(".py")) return existsSync(join(path, "__init__.py")) ? join(path, "__init__.py") : [];
      return skillClassesIn(attempt([], path, () => this.#disk.text(path)) ?? "").length === 0 ? path : [];
    };
    this.add(...cached(this.#survey, root, () => this.#disk.list(root).flatMap(({ name }) => moduleAt(name))));
  }

  /** A virtual environment's interpreter is a link out of the project, and so is known by where it leads. */
  addProgram(path: string): void {
    const { root = this.#skill.site.dir } = this.#skill.site;
    const real = isWithin(root, path) ? attempt([], path, () => new Disk().real(path)) : undefined;
    if (real === undefined) return;
    if (isWithin(root, real) || !this.#disk.fence) return this.add(path);
    this.links.push(`${relative(root, path)} ${real}`);
    this.sources.add(path).add(dirname(path));
  }

  addVersion({ type, entry, command = [], python }: Version): void {
    const { folder, roots, site } = this.#skill;
    const [program, ...args] = command;
    if (entry) this.add(entry);
    // Its packages run before it.
    for (const root of type === "python" && entry ? roots.filter((one) => isWithin(one, entry)) : [])
      this.add(...pythonFiles([root], relative(root, dirname(entry!)).replaceAll(sep, ".")));
    if (type === "node") this.add(...roots.map((root) => join(root, "package.json")));
    for (const root of type === "python" && site.root ? this.#importRoots : []) {
      this.addImportable(root);
      const interpreters = python ? [resolve(root, python)] : VENV_FILES.map((name) => join(root, ".venv", name));
      for (const path of interpreters) this.addProgram(path);
    }
    if (program) this.addProgram(resolve(folder, program));
    for (const word of wordsOfArguments(args)) {
      const path = resolve(folder, word);
      if (isWithin(site.root ?? site.dir, path)) this.add(path);
      if (basename(program!).startsWith("python") && /^[\w.]+$/.test(word)) this.add(...pythonFiles([folder], word));
    }
  }

  /** The map grows while it is walked. */
  addImports(): void {
    for (const [path, { bytes }] of this.files) {
      const imported = bytes.length > LIMITS.textBytes ? [] : importsOf(path, bytes.toString(), this.#importRoots);
      for (const file of imported) if (!file.includes("node_modules")) this.add(file);
    }
  }
}

/** The code in its folder, what its declaration names, and what these import. A project's cannot lie outside it. */
export function codeOf(skill: Callable, survey: Survey = new Map()): Code {
  const found = new Gathering(skill, survey);
  if (hasOwnFolder(skill)) found.addFolder(skill.folder);
  for (const version of skill.versions) found.addVersion(version);
  found.addImports();
  const hashes = [...found.files].map(
    ([path, { bytes, mode }]) => `${relative(skill.site.dir, path)} ${exactHash(bytes)} ${mode & 0o100}`,
  );
  return { files: found.files, hash: valueHash([...hashes, ...found.links].sort()), sources: [...found.sources] };
}

/** Approval is for one skill of one project, with its declaration and its code exactly as they were. */
export function skillApproval({ name, site, stated, versions }: Callable, code: Code): Approval {
  const entries = versions.map(({ entry }) => entry && relative(site.dir, entry));
  return [["skills", site.root ?? site.dir, name], valueHash([stated, entries, code.hash])];
}
