import type { Narrowing } from "../hub/locate.ts";
import { logIn, type LoginOptions } from "../mcp/oauth/login.ts";
import { serverToLogInTo } from "../mcp/oauth/remote-server.ts";
import { loginFile } from "../mcp/oauth/store.ts";
import { LoadoutError } from "../system/errors.ts";
import type { Host } from "../system/host.ts";

interface Attempt {
  outcome: ReturnType<typeof logIn>;
  giveUp: AbortController;
}

/** The latest login that the daemon has begun, by the file that it will write. */
const attempts = new Map<string, Attempt>();

/** Gives the address to visit. An earlier attempt is given up first, since it holds the port that the browser comes back to. */
export async function beginLogin(host: Host, hubs: Narrowing, name: string, options: Omit<LoginOptions, "visit">) {
  const server = serverToLogInTo(host, name, hubs);
  const file = loginFile(host, server.url);
  const earlier = attempts.get(file);
  earlier?.giveUp.abort();
  await earlier?.outcome.catch(() => {});
  return new Promise<string>((visit, fail) => {
    const giveUp = new AbortController();
    const outcome = logIn(host, name, server, { ...options, signal: giveUp.signal, visit });
    outcome.catch(fail);
    attempts.set(file, { outcome, giveUp });
  });
}

/** Waits for the browser to come back. A caller that leaves gives the login up. */
export function awaitLogin(host: Host, hubs: Narrowing, name: string, signal: AbortSignal) {
  const attempt = attempts.get(loginFile(host, serverToLogInTo(host, name, hubs).url));
  if (!attempt) throw new LoadoutError("not-found", `no login to mcp/${name} has been begun`);
  signal.addEventListener("abort", () => attempt.giveUp.abort());
  return attempt.outcome;
}
