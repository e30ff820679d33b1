import { isStrictScopeSuperset, registerClient } from "@modelcontextprotocol/client";
import { LoadoutError } from "../../system/errors.ts";
import { defined } from "../../system/values.ts";
import { ANY_REDIRECT, type Callback, listenAt } from "./callback.ts";
import type { Discovered } from "./discovery.ts";
import { fetchFor, step } from "./requests.ts";
import type { Registration } from "./store.ts";

/** For an authorization server where the user has registered an application. */
export interface GivenClient {
  clientId?: string;
  clientSecret?: string;
  redirect?: string;
}

const BY_HAND = "Register an application there, and give its id with --client-id and its address with --redirect.";

function stillServes({ client, scope: registered, isGiven }: Registration, scope?: string): boolean {
  const hasExpired = (client.client_secret_expires_at || Infinity) * 1000 < Date.now();
  return isGiven === true || !(hasExpired || isStrictScopeSuperset(scope, registered));
}

/** The registration to log in with, if Loadout need not make one. */
export function knownRegistration(stored: Registration[], { issuer, scope }: Discovered, given: GivenClient) {
  const kept = stored.find((one) => one.issuer === issuer && stillServes(one, scope));
  const client_id = given.clientId ?? (kept?.isGiven ? kept.client.client_id : undefined);
  if (client_id === undefined) return (given.redirect ?? kept?.redirect) === kept?.redirect ? kept : undefined;
  const same = kept?.client.client_id === client_id ? kept : undefined;
  const client = defined({ client_id, client_secret: given.clientSecret ?? same?.client.client_secret });
  return { issuer, client, redirect: given.redirect ?? same?.redirect ?? ANY_REDIRECT, isGiven: true };
}

/** Listens at the registered address. Where that is taken and Loadout can register anew, at another. */
export async function openCallback(known: Registration | undefined, given: GivenClient): Promise<Callback> {
  const wanted = known?.redirect ?? given.redirect ?? ANY_REDIRECT;
  const isFixed = known?.isGiven || given.redirect !== undefined;
  const callback = (await listenAt(wanted)) ?? (isFixed ? undefined : await listenAt(ANY_REDIRECT));
  if (callback) return callback;
  throw new LoadoutError("busy", `the login has to come back to ${wanted}, and that port is not free`, {
    hint: "Stop what listens there, or give another registered address with --redirect.",
  });
}

export async function register(server: URL, found: Discovered, redirect: string): Promise<Registration> {
  const { url, metadata, issuer, scope } = found;
  if (metadata && !metadata.registration_endpoint)
    throw new LoadoutError("invalid", `${issuer} does not let programs register themselves`, { hint: BY_HAND });
  const clientMetadata = {
    client_name: "Loadout",
    application_type: "native",
    redirect_uris: [redirect],
    grant_types: ["authorization_code", "refresh_token"],
    response_types: ["code"],
    token_endpoint_auth_method: ["none", "client_secret_basic", "client_secret_post"].find(
      (method) => metadata?.token_endpoint_auth_methods_supported?.includes(method) ?? true,
    ),
  };
  const client = await step(
    `Loadout could not register with ${issuer}`,
    () => registerClient(url, { metadata, clientMetadata, scope, fetchFn: fetchFor(server) }),
    BY_HAND,
  );
  return { issuer, client, redirect, scope };
}
