import type { Narrowing } from "../../hub/locate.ts";
import { endpointOf } from "../../models/endpoint.ts";
import { findProvider, modelRoster } from "../../models/roster.ts";
import { proxyTokenFor, storedToken } from "../../system/daemon-token.ts";
import { LoadoutError } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { NO_KEY } from "../../targets/switching/switchable.ts";

/** A provider's key, for a tool that will send it to `url` and only if the hub still pairs the two. */
export function keyFor(host: Host, narrowing: Narrowing, name: string, url: string): string {
  const provider = findProvider(modelRoster(host, narrowing), name);
  const { base, key = NO_KEY } = endpointOf(host, provider);
  if (base === url) return key;
  throw new LoadoutError("invalid", `api/${provider.name} has another address now, so its key was not given out`, {
    path: provider.file,
    hint: "Run `loadout sync`, and start the tool again.",
  });
}

/** The token that a switch writes for the proxy at this address. It makes no lasting token where there is none. */
export const proxyTokenAt = (host: Host, origin: string) => proxyTokenFor(storedToken(host) ?? "", origin);

/** The environment that a tool hands on, without what the switch itself put there in place of the user's keys. */
export function withoutSwitchValues(host: Host, origin: string): Host {
  const token = proxyTokenAt(host, origin);
  const isOwn = (value = "") => value === "" || value.includes(token) || value.startsWith(`${origin}/for/`);
  return { ...host, env: Object.fromEntries(Object.entries(host.env).filter(([, value]) => !isOwn(value))) };
}
