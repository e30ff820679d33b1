import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { withHome } from "../../hub/references.ts";
import { resolveReferences } from "../../hub/resolve.ts";
import { secretsFile } from "../../hub/secrets.ts";
import { ownSite } from "../../hub/team/layers.ts";
import { filesReadFor } from "../../mcp/launch.ts";
import { watchChangeTimes } from "../../system/change-times.ts";
import { Disk } from "../../system/disk.ts";
import { attempt, LoadoutError, toProblem } from "../../system/errors.ts";
import { valueHash } from "../../system/hash.ts";
import { expandHome } from "../../system/host.ts";
import { isWithin } from "../../system/paths.ts";
import { RunError } from "../../system/run-errors.ts";
import { cached, mapValues, nonEmpty } from "../../system/values.ts";
import { findCommand } from "../../system/which.ts";
import type { HostSpec } from "../hosts/types.ts";
import type { Setting } from "../types.ts";
import type { Edition } from "./edition.ts";
import { inCopy } from "./kept-copy.ts";

export interface Keyed {
  spec: HostSpec;
  /** Equal for equal specs. */
  key: string;
}

/** Turns editions into what one caller's processes are started with. */
export class Specs {
  readonly #setting: Setting;
  readonly #made = new WeakMap<Edition, Keyed & { hasChanged(): boolean }>();
  readonly #programs = new Map<string, string | undefined>();

  constructor(setting: Setting) {
    this.#setting = setting;
  }

  #path(typed: string): string {
    return resolve(this.#setting.project, expandHome(this.#setting.host, typed));
  }

  /** A program that was found once is only looked at again, since searching `PATH` costs more than a warm call. */
  #hasProgram(name: string, folder: string): boolean {
    const key = join(folder, "\0", name);
    if (!existsSync(this.#programs.get(key) ?? "")) this.#programs.delete(key);
    return cached(this.#programs, key, () => findCommand({ ...this.#setting.host, cwd: folder }, name)) !== undefined;
  }

  /** Throws unless the commands and the paths that it needs are there. */
  checkRequirements({ skill: { id, file, folder }, version: { requires } }: Edition): void {
    const commands = requires.commands.filter((name) => !this.#hasProgram(name, folder));
    const paths = requires.paths.map((typed) => this.#path(typed)).filter((path) => !existsSync(path));
    if (commands.length + paths.length === 0) return;
    const missing = [
      ...commands.map((name) => `the command ${name}, which is not on the PATH`),
      ...paths.map((path) => `${path}, which does not exist`),
    ];
    throw new RunError("MissingDependencyError", `${id} needs ${missing.join(", and ")}`, {
      path: file,
      hint: "Provide what is missing, or take it out of `requires`.",
      data: { commands, paths },
    });
  }

  /** A cloned project can hold any link, and `out` must not come to mean the home folder. */
  #checkLinks({ skill, version: { permissions } }: Edition): void {
    const { project } = this.#setting;
    for (const path of [...permissions.read, ...permissions.write].map((typed) => this.#path(typed))) {
      if (path === project || !isWithin(project, path)) continue;
      const disk = new Disk();
      const real = attempt([], path, () => disk.real(path));
      if (real !== undefined && isWithin(disk.real(project), real)) continue;
      throw new RunError("PermissionDeniedError", `${skill.id} asks for ${path}, which leads out of the project`, {
        path: skill.file,
        hint: "Replace the link with a real folder, or name its target under `permissions`.",
      });
    }
  }

  #variables({ skill, version }: Edition): Record<string, string> {
    const { host } = this.#setting;
    const withHomeSet = { ...host, env: { HOME: host.home, ...host.env } };
    try {
      return mapValues(version.env, (text) =>
        resolveReferences(withHomeSet, ownSite(skill.site).dir, withHome(text, "${HOME}")),
      );
    } catch (error) {
      if (!(error instanceof LoadoutError)) throw error;
      const { message, ...place } = toProblem(error, skill.file);
      throw new RunError("MissingDependencyError", `${skill.id} cannot start: ${message}`, place);
    }
  }

  /** It reads the skill's secrets, so trust comes first. */
  of(edition: Edition): Keyed {
    const { host, project } = this.#setting;
    const { sandbox } = this.#setting.policy();
    this.#checkLinks(edition);
    const known = this.#made.get(edition);
    if (known?.spec.sandbox === sandbox && !known.hasChanged()) return known;
    const { skill, version, revision } = edition;
    const { type, entry, command, python, permissions, concurrency, env } = version;
    const paths = (list: string[]) => list.map((typed) => this.#path(typed));
    const readAt = Date.now();
    const spec: HostSpec = {
      item: skill.id,
      file: skill.file,
      type,
      folder: skill.folder,
      hubDir: skill.site.dir,
      roots: skill.roots,
      // The very file that was approved.
      module: entry,
      class: version.class,
      command,
      python,
      env: this.#variables(edition),
      project,
      permissions: { read: paths(permissions.read), write: paths(permissions.write), network: permissions.network },
      sandbox,
      concurrency,
      programs: version.requires.commands,
      revision,
    };
    const secrets = nonEmpty(env) && [
      secretsFile(host),
      ...filesReadFor(host, { server: { env }, hubDir: ownSite(skill.site).dir }),
    ];
    const made = { spec, key: valueHash(spec), hasChanged: watchChangeTimes(secrets ?? [], readAt) };
    this.#made.set(edition, made);
    return made;
  }

  /** The same, but it runs a copy of the edition's code, and finds nothing of the code that lies in the hub by now. */
  ofCopy(edition: Edition): Keyed {
    const { spec, key } = this.of(edition);
    const copy = this.#setting.shared.skills.copyOf(edition);
    const moved = (path: string) => (edition.code.files.has(path) ? inCopy(copy, path) : path);
    const roots = spec.roots.map((root) => inCopy(copy, root));
    const folder = spec.command ? inCopy(copy, spec.folder) : spec.folder;
    const permissions = { ...spec.permissions, read: [...spec.permissions.read, spec.folder, copy] };
    const program = { module: spec.module && moved(spec.module), command: spec.command?.map(moved) };
    const kept = { ...spec, ...program, roots, folder, permissions, revision: `${spec.revision} kept` };
    return { spec: kept, key: `${key} kept` };
  }
}
