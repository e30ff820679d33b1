import { join } from "node:path";
import { type Host, stateFolder } from "../system/host.ts";
import { readStored } from "../system/stored.ts";
import { isFields, valueAt } from "../system/values.ts";
import type { Exposure } from "./exposure.ts";
import type { Site } from "./locate.ts";

export const EXPOSED_VERSION = 1;

export const exposedFile = (host: Host) => join(stateFolder(host), "exposed.json");

/** How the last sync left a server. */
export interface Exposed {
  as: Exposure;
  /** It refused the hub's `expose`, since a guard would have been lost. */
  held?: true;
  /** Some guard goes by the names that the gateway gives its tools now. */
  guarded?: true;
}

/** By server. The direct ones are among them only while the user has a gateway. */
export function readExposed(host: Host, { dir }: Site): Map<string, Exposed> {
  const servers = valueAt(readStored(exposedFile(host), EXPOSED_VERSION), [dir]);
  return new Map(isFields(servers) ? (Object.entries(servers) as [string, Exposed][]) : []);
}

/**
 * The exposures that count in place of the hub's. A server that was synced as direct, or is guarded, stays as it is until
 * the next sync has seen to the tools' own rules for it.
 */
export function heldExposures(host: Host, site: Site): Map<string, Exposure> {
  return new Map(
    [...readExposed(host, site)].flatMap(([name, { as, held, guarded }]) =>
      held || guarded || as === "direct" ? [[name, as]] : [],
    ),
  );
}
