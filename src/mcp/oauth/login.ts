import { setTimeout as sleep } from "node:timers/promises";
import {
  computeScopeUnion,
  exchangeAuthorization,
  startAuthorization,
  validateAuthorizationResponseIssuer,
} from "@modelcontextprotocol/client";
import { LoadoutError } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { shellWord } from "../../system/shell-words.ts";
import type { Callback } from "./callback.ts";
import { discover, type Discovered, type RemoteServer } from "./discovery.ts";
import { type GivenClient, knownRegistration, openCallback, register } from "./registration.ts";
import { checkAddress, fetchFor, grantOf, step } from "./requests.ts";
import { changeLogin, loginFile, readLogin, type Registration } from "./store.ts";

const PATIENCE_MINUTES = 10;

export interface LoginOptions extends GivenClient {
  /** Asked for besides what the server says that it needs. */
  scope?: string;
  /** Brings the user to the address. */
  visit: (address: string, deliver: Callback["deliver"]) => void;
  /** Ends the wait for the browser. */
  signal?: AbortSignal;
}

/** Without `offline_access`, an OpenID server gives no refresh token. */
function scopeFor({ scope, metadata }: Discovered, ...more: (string | undefined)[]): string | undefined {
  const needed = computeScopeUnion(scope, ...more);
  const canStay = needed && metadata?.scopes_supported?.includes("offline_access");
  return canStay ? computeScopeUnion(needed, "offline_access") : needed;
}

async function codeFrom(name: string, { answer }: Callback, { metadata, issuer }: Discovered, signal?: AbortSignal) {
  const patience = sleep(PATIENCE_MINUTES * 60_000, undefined, { ref: false, signal }).catch(() => {});
  const params = await Promise.race([answer, patience]);
  if (signal?.aborted) throw new LoadoutError("login", "the login was given up");
  if (!params) {
    throw new LoadoutError("login", `the browser did not come back in ${PATIENCE_MINUTES} minutes`, {
      hint: `If the page did not know Loadout, \`loadout mcp logout ${shellWord(name)}\` makes the next login register anew.`,
    });
  }
  const [code, iss] = [params.get("code"), params.get("iss") ?? undefined];
  const issParameterSupported = metadata?.authorization_response_iss_parameter_supported === true;
  // RFC 9207: not even an error is believed from another issuer.
  await step("the login was refused", async () =>
    validateAuthorizationResponseIssuer({ iss, expectedIssuer: metadata?.issuer, issParameterSupported }),
  );
  if (code) return { authorizationCode: code, iss };
  const said = [params.get("error") ?? "no code", params.get("error_description")].filter(Boolean).join(": ");
  throw new LoadoutError("login", `${issuer} did not grant the login (${said.slice(0, 300)})`);
}

/** Runs the authorization code flow. An earlier login stays as it is until this one has succeeded. */
export async function logIn(host: Host, name: string, server: RemoteServer, options: LoginOptions) {
  const [file, serverUrl] = [loginFile(host, server.url), new URL(server.url)];
  const before = readLogin(file);
  const stated = await discover(name, server);
  const found = { ...stated, scope: scopeFor(stated, before.scope, options.scope) };
  const { url, metadata, resource, issuer, scope } = found;
  const known = knownRegistration(before.registrations, found, options);
  const callback = await openCallback(known, options);
  try {
    const { redirect, state } = callback;
    const registration: Registration =
      known && (known.isGiven || known.redirect === redirect)
        ? { ...known, redirect }
        : await register(serverUrl, found, redirect);
    const keep = (others: Registration[]) => [...others.filter((one) => one.issuer !== issuer), registration];
    // A given id is kept only once it has worked, since it may be mistyped.
    if (!registration.isGiven) await changeLogin(file, ({ registrations }) => ({ registrations: keep(registrations) }));

    const common = { metadata, clientInformation: registration.client, resource };
    const { authorizationUrl, codeVerifier } = await step(`${issuer} cannot be used`, () =>
      startAuthorization(url, { ...common, redirectUrl: redirect, scope, state }),
    );
    checkAddress(authorizationUrl, serverUrl);
    options.visit(authorizationUrl.href, callback.deliver);
    const exchange = {
      ...common,
      ...(await codeFrom(name, callback, found, options.signal)),
      codeVerifier,
      redirectUri: redirect,
    };
    const grant = await step(`${issuer} gave no token`, async () => {
      const tokens = await exchangeAuthorization(url, { ...exchange, fetchFn: fetchFor(serverUrl) });
      return grantOf({ url, metadata, resource, client: registration.client }, tokens);
    });
    await changeLogin(file, ({ registrations }) => ({ registrations: keep(registrations), grant, scope }));
    return { issuer, scope };
  } finally {
    callback.close();
  }
}
