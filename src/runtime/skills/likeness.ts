import { basename } from "node:path";
import { isLoopback } from "../../models/loop.ts";
import { namesOf } from "../../models/sharing/names.ts";
import { attempt } from "../../system/errors.ts";
import { valueHash } from "../../system/hash.ts";
import { omit } from "../../system/values.ts";
import type { Runtime } from "../runtime.ts";
import type { Edition } from "./edition.ts";

type Variables = (edition: Edition) => Record<string, string>;

function isOwnHost(host: string): boolean {
  const url = URL.parse(`http://${host.replaceAll("*", "any")}`);
  return host === "*" || url === null || isLoopback(url);
}

/**
 * A hash of all that a skill can see besides its input, with no path in it: two machines that come to the same one get
 * the same answers from it. None for a skill that can see this machine, through files, loopback or an MCP server.
 */
export function likenessOf(runtime: Runtime, edition: Edition, variablesOf: Variables): string | undefined {
  const { apis, skills, sites } = runtime;
  const parts = new Map<string, unknown>();

  function add(one: Edition): boolean {
    const { skill, version, code, index } = one;
    const { read, write, network } = version.permissions;
    const name = `${skill.id} ${index}`;
    if (parts.has(name)) return true;
    if (read.length + write.length > 0 || network.some(isOwnHost)) return false;
    parts.set(name, [omit({ ...version }, ["entry", "at"]), code.hash, variablesOf(one)]);
    return version.dependencies.every(({ kind, name }) => {
      if (kind === "skill") return skills.trusted(name).editions.every(add);
      if (kind === "api") parts.set(`api/${name}`, namesOf(apis.lineTo(apis.find(name))).account);
      return kind === "api";
    });
  }

  // Whatever is broken here is reported when the skill runs.
  if (!attempt([], "", () => add(edition))) return undefined;
  // A project's hub may have prompts of its own.
  const project = sites.length > 1 ? basename(runtime.project) : "";
  return valueHash([[...parts], Object.fromEntries(apis.roster().aliases), project]);
}
