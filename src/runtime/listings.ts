import { dependencyId } from "../hub/dependencies.ts";
import type { Runtime } from "./runtime.ts";
import { versionStats, withTallies } from "./traces/version-stats.ts";

function statsNow({ host, shared }: Runtime) {
  shared.traces.flush();
  return versionStats(host);
}

/** As `skill list`, `/api` and the library give it. It starts nothing. */
export async function skillListing(runtime: Runtime) {
  const { skills, errors } = runtime.skills.list();
  const stats = await statsNow(runtime);
  return {
    skills: skills.map(({ name, scope, file, description, type, input, dependencies, isTrusted, versions }) => ({
      name,
      scope,
      path: file,
      description,
      type,
      input,
      dependencies: dependencies.map(dependencyId),
      trusted: isTrusted,
      versions: withTallies(stats, `skill/${name}`, versions),
    })),
    errors,
  };
}

export async function promptListing(runtime: Runtime) {
  const { prompts, errors } = await runtime.prompts.list();
  const stats = await statsNow(runtime);
  return {
    prompts: prompts.map(({ name, scope, file, description, parameters, versions, error }) => ({
      name,
      scope,
      path: file,
      description,
      parameters,
      versions: withTallies(stats, `prompt/${name}`, versions),
      error,
    })),
    errors,
  };
}
