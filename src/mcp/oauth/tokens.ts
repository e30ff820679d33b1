import {
  computeScopeUnion,
  extractWWWAuthenticateParams,
  OAuthError,
  refreshAuthorization,
} from "@modelcontextprotocol/client";
import { LoadoutError } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { shellWord } from "../../system/shell-words.ts";
import { sameValue } from "../../system/values.ts";
import { fetchFor, grantOf, reasonOf } from "./requests.ts";
import { changeLogin, exclusively, type Grant, loginFile, readLogin, writeLogin } from "./store.ts";

export interface Remote {
  name: string;
  /** With its references filled in. */
  url: string;
}

const CLIENT_IS_GONE = ["invalid_client", "unauthorized_client"];
const GRANT_IS_GONE = ["invalid_grant", "invalid_token", ...CLIENT_IS_GONE];

/** The command is in the message, since that is all that a model or a client's log gets to see. */
const needsLogin = ({ name }: Remote, why: string) =>
  new LoadoutError("login", `mcp/${name} ${why}: run \`loadout mcp login ${shellWord(name)}\``);

/** Gives the grant that follows `stale`, which another caller may have got already, or nothing if there is none. */
async function renew(file: string, server: Remote, stale: Grant): Promise<Grant | undefined> {
  const login = readLogin(file);
  if (!sameValue(login.grant, stale)) return login.grant;
  const { authority, refreshToken } = stale;
  if (!refreshToken) return undefined;
  let grant: Grant | undefined;
  let { registrations } = login;
  try {
    const { url, metadata, client: clientInformation, resource } = authority;
    const fetchFn = fetchFor(new URL(server.url));
    const tokens = await refreshAuthorization(url, { metadata, clientInformation, refreshToken, resource, fetchFn });
    grant = grantOf(authority, { ...tokens, refresh_token: tokens.refresh_token || refreshToken });
  } catch (error) {
    const code = error instanceof OAuthError ? error.code : "";
    if (!GRANT_IS_GONE.includes(code)) {
      const message = `the login to mcp/${server.name} could not be renewed: ${reasonOf(error)}`;
      throw new LoadoutError("unresolved", message, {
        hint: `The login is kept. Try again, or run \`loadout mcp login ${shellWord(server.name)}\`.`,
      });
    }
    // A state folder that machines share has writers that the lock cannot see.
    const latest = readLogin(file).grant;
    if (!sameValue(latest, stale)) return latest;
    if (CLIENT_IS_GONE.includes(code))
      registrations = registrations.filter((one) => one.isGiven || one.client.client_id !== authority.client.client_id);
  }
  writeLogin(file, { ...login, registrations, grant });
  return grant;
}

const renewals = new Map<string, Promise<Grant | undefined>>();

/** Calls that find the same token stale share one attempt, and so one wait if the authorization server hangs. */
function renewed(file: string, server: Remote, stale: Grant): Promise<Grant | undefined> {
  const key = `${file} ${stale.accessToken}`;
  const renewal =
    renewals.get(key) ?? exclusively(file, () => renew(file, server, stale)).finally(() => renewals.delete(key));
  renewals.set(key, renewal);
  return renewal;
}

/**
 * A `fetch` that sends the stored token to the server's origin. The token is read for each request, so a new login
 * takes effect at once. A request is repeated only after a 401, which says that it did not run.
 */
export function authorizedFetch(host: Host, server: Remote): typeof fetch {
  const { origin } = new URL(server.url);
  const file = loginFile(host, server.url);
  return async (input, init) => {
    const url = new URL(input instanceof Request ? input.url : input);
    if (url.origin !== origin) return fetch(input, init);
    const send = (grant: Grant | undefined) => {
      const headers = new Headers(init?.headers ?? (input instanceof Request ? input.headers : undefined));
      // `fetch` drops this header on a redirect to another origin.
      if (grant) headers.set("authorization", `Bearer ${grant.accessToken}`);
      return fetch(input instanceof Request ? input.clone() : input, { ...init, headers });
    };

    let { grant } = readLogin(file);
    let failure: unknown;
    if (grant?.refreshToken && (grant.renewAt ?? Infinity) <= Date.now()) {
      try {
        grant = await renewed(file, server, grant);
      } catch (error) {
        // The old token may have some life left.
        failure = error;
      }
    }
    let response = await send(grant);
    if (response.status === 401) {
      await response.body?.cancel();
      // The token is for `/mcp`, which is where a 404 at the bare origin sends the caller.
      if (url.pathname === "/" && grant && new URL(grant.authority.resource).pathname !== "/")
        return new Response(null, { status: 404 });
      if (failure) throw failure;
      const next = grant ? await renewed(file, server, grant) : readLogin(file).grant;
      if (next) response = await send(next);
    }
    const challenge = response.status === 403 ? extractWWWAuthenticateParams(response) : {};
    if (response.status !== 401 && challenge.error !== "insufficient_scope") return response;
    await response.body?.cancel();
    if (response.status === 401) throw needsLogin(server, grant ? "no longer takes your login" : "needs a login");
    await changeLogin(file, ({ scope }) => ({ scope: computeScopeUnion(scope, challenge.scope) }));
    throw needsLogin(server, "needs more access than your login gave");
  };
}
