import type { Narrowing } from "../hub/locate.ts";
import { askDaemon } from "../server/client.ts";
import type { Host } from "../system/host.ts";

/** A one-time link to the app, for this caller's folder, variables and hubs. Starts the daemon if need be. */
export async function newLink(host: Host, narrowing: Narrowing, screen?: string): Promise<string> {
  const { url } = await askDaemon<{ url: string }>(host, { ask: "link" }, narrowing);
  return screen ? `${url}#/${screen}` : url;
}
