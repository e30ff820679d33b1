import { mismatches, readToolShapes, schemaPath } from "../../hub/server-schema.ts";
import { rootOf } from "../../hub/team/layers.ts";
import { allowedTools } from "../../mcp/present.ts";
import type { Listing, Served } from "../../mcp/types.ts";
import type { Upstream } from "../../mcp/upstream/upstream.ts";
import { watchChangeTimes } from "../../system/change-times.ts";
import { attempt, type Problem } from "../../system/errors.ts";
import { healthAddress } from "./health-check.ts";

const MOST_NAMED = 10;

interface Compared {
  listing: Listing;
  warnings: string[];
  hasChanged(): boolean;
}

const compared = new WeakMap<Served, Compared>();

function compare(served: Served, { launch }: Upstream, listing: Listing): Compared {
  const { name, serving: { schema } = {}, hubDir, root, file } = served;
  const readAt = Date.now();
  const problems: Problem[] = [];
  const path =
    schema === undefined
      ? undefined
      : attempt(problems, file, () => schemaPath(launch.host, rootOf({ dir: hubDir }, file), schema));
  const wanted = path === undefined ? [] : attempt(problems, path, () => readToolShapes(path, root));
  const faults = mismatches(wanted ?? [], allowedTools(served, listing));
  const named = faults.length > MOST_NAMED ? [...faults.slice(0, MOST_NAMED), "and more"] : faults;
  const { unused } = attempt([], file, () => healthAddress(launch)) ?? {};
  const warnings = [
    ...problems.map(({ message }) => `mcp/${name} cannot be checked against ${schema}: ${message}`),
    ...(named.length > 0 ? [`mcp/${name} does not match its schema: ${named.join("; ")}`] : []),
    ...(unused ? [`the health_check of mcp/${name} is not used, since ${unused}; a ping stands in`] : []),
  ];
  return { listing, warnings, hasChanged: watchChangeTimes(path === undefined ? [] : [path], readAt) };
}

/** Where a running server is not what its entry says. It is used all the same. */
export function serverWarnings(served: Served, upstream: Upstream): string[] {
  const { known } = upstream;
  if (!known) return [];
  let last = compared.get(served);
  if (last?.listing !== known || last.hasChanged()) compared.set(served, (last = compare(served, upstream, known)));
  return last.warnings;
}
