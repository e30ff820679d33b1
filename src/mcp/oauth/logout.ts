import { existsSync } from "node:fs";
import { selectClientAuthMethod } from "@modelcontextprotocol/client";
import { errorCode } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { valueAt } from "../../system/values.ts";
import { fetchFor } from "./requests.ts";
import { exclusively, type Grant, loginFile, readLogin, removeLogin } from "./store.ts";

/** RFC 7009. Revoking a refresh token also ends the access tokens that came from it. */
async function revoke(server: URL, { authority: { metadata, client }, accessToken, refreshToken }: Grant) {
  const endpoint = valueAt(metadata, ["revocation_endpoint"]);
  if (typeof endpoint !== "string") return false;
  const body = new URLSearchParams({ token: refreshToken ?? accessToken });
  const headers = new Headers();
  const { client_id: id, client_secret: secret = "" } = client;
  const method = selectClientAuthMethod(client, metadata?.token_endpoint_auth_methods_supported ?? []);
  if (method !== "client_secret_basic") body.set("client_id", id);
  else headers.set("authorization", `Basic ${Buffer.from(`${id}:${secret}`).toString("base64")}`);
  if (method === "client_secret_post") body.set("client_secret", secret);
  const response = await fetchFor(server)(endpoint, { method: "POST", headers, body, redirect: "error" });
  await response.body?.cancel();
  return response.ok;
}

function takeGrant(file: string): Grant | undefined {
  let grant;
  try {
    ({ grant } = readLogin(file));
  } catch (error) {
    // Logging out is the way to be rid of a damaged file.
    if (errorCode(error) !== "invalid") throw error;
  }
  removeLogin(file);
  return grant;
}

/** Forgets all that is kept for the address, whether or not the authorization server can be told. */
export async function logOut(host: Host, url: string): Promise<{ loggedOut: boolean; revoked: boolean }> {
  const file = loginFile(host, url);
  const grant = existsSync(file) ? await exclusively(file, () => takeGrant(file)) : undefined;
  if (!grant) return { loggedOut: false, revoked: false };
  return { loggedOut: true, revoked: await revoke(new URL(url), grant).catch(() => false) };
}
