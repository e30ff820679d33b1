import { referencesIn } from "../../hub/references.ts";
import { resolveReferences } from "../../hub/resolve.ts";
import { httpAddress, type Launch } from "../../mcp/launch.ts";
import { ownErrorIn, reasonOf } from "../../mcp/upstream/faults.ts";
import { fetchOf } from "../../mcp/upstream/remote.ts";
import { isLoopback } from "../../models/loop.ts";
import { LoadoutError } from "../../system/errors.ts";

const ANSWER_MS = 3000;

/** Where a server's `health_check` leads, or why it goes unused. */
export function healthAddress({ host, server, source }: Launch): { url?: URL; unused?: string } {
  const typed = source.serving?.healthCheck;
  if (typed === undefined || /^ping$/i.test(typed)) return {};
  // `loadout trust` does not cover this key, so a project's may neither read a secret nor reach a stranger.
  const isProjects = source.root !== undefined;
  if (isProjects && referencesIn(typed).length > 0) return { unused: "a project's cannot hold a reference" };
  const url = httpAddress(resolveReferences(host, source.hubDir, typed), server.url);
  if (!url)
    return { unused: server.url ? "it is no path or http address" : "a server with a command needs a whole address" };
  if (isProjects && !isLoopback(url) && url.origin !== URL.parse(server.url ?? "")?.origin)
    return { unused: "a project's has to be at the server's own origin, or on this machine" };
  return { url };
}

/** The server's headers go only to its own origin, and a redirect is not followed. */
export async function askHealth(launch: Launch, url: URL): Promise<void> {
  const { server, source, redact } = launch;
  const isOwn = url.origin === URL.parse(server.url ?? "")?.origin;
  const signal = AbortSignal.timeout(ANSWER_MS);
  let reason: string;
  try {
    const request = { headers: isOwn ? server.headers : undefined, redirect: "manual" as const, signal };
    const response = await (isOwn ? fetchOf(launch) : fetch)(url, request);
    await response.body?.cancel();
    if (response.status < 400) return;
    reason = `it answered HTTP ${response.status}`;
  } catch (error) {
    const own = ownErrorIn(error);
    if (own) throw own;
    reason = signal.aborted ? "it did not answer in time" : reasonOf(error, redact);
  }
  throw new LoadoutError("unavailable", `mcp/${source.name} fails its health check: ${reason}`, { path: source.file });
}
