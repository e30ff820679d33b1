import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { errorCode } from "../../system/errors.ts";

/** Port 0 stands for any that is free. */
export const ANY_REDIRECT = "http://127.0.0.1:0/callback";

/** Waits on loopback for the browser to come back from the authorization server. */
export interface Callback {
  redirect: string;
  state: string;
  answer: Promise<URLSearchParams>;
  /** Takes the address that the browser was sent to, and says whether it belongs to this login. */
  deliver: (address: string) => boolean;
  close: () => void;
}

/** Gives nothing if the port cannot be had. */
export async function listenAt(wanted: string): Promise<Callback | undefined> {
  const url = new URL(wanted);
  const state = randomBytes(24).toString("base64url");
  let settle: (params: URLSearchParams) => void;
  const answer = new Promise<URLSearchParams>((resolve) => (settle = resolve));
  // Any page can send the browser here, so a request without the state must not end the wait.
  const deliver = (address: string) => {
    const given = URL.parse(address, url.href);
    const isOurs = given?.pathname === url.pathname && given.searchParams.get("state") === state;
    if (isOurs) settle(given.searchParams);
    return isOurs;
  };
  const server = createServer((request, response) => {
    const isOurs = deliver(request.url ?? "");
    response.writeHead(isOurs ? 200 : 400, { "content-type": "text/plain", "cache-control": "no-store" });
    response.end(isOurs ? "You can close this page and go back to Loadout.\n" : "Loadout is not waiting for this.\n");
  });
  try {
    const address = url.hostname === "localhost" ? "127.0.0.1" : url.hostname.replace(/[[\]]/g, "");
    await once(server.listen(Number(url.port || 80), address), "listening");
  } catch (error) {
    if (["EADDRINUSE", "EACCES", "EADDRNOTAVAIL"].includes(errorCode(error) ?? "")) return undefined;
    throw error;
  }
  const redirect =
    wanted === ANY_REDIRECT ? wanted.replace(":0", `:${(server.address() as AddressInfo).port}`) : wanted;
  return { redirect, state, answer, deliver, close: () => server.close().closeAllConnections() };
}
