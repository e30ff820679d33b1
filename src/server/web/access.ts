import { hash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { isIP } from "node:net";
import {
  localhostAllowedHostnames,
  localhostAllowedOrigins,
  validateHostHeader,
  validateOriginHeader,
} from "@modelcontextprotocol/server";

/** Why a request is not served. Each protocol puts it into its own shape. */
export interface Refusal {
  status: 400 | 401 | 403 | 404 | 500 | 503;
  message: string;
}

/** A page in a browser can send requests to loopback, and can give its own name to that address. */
export function notLocal({ headers }: IncomingMessage): Refusal | undefined {
  const isLocal =
    validateHostHeader(headers.host, localhostAllowedHostnames()).ok &&
    validateOriginHeader(headers.origin, localhostAllowedOrigins()).ok;
  return isLocal ? undefined : { status: 403, message: "Host and Origin have to be this machine's loopback" };
}

/** The same for a team. No page can take over an address, as it can a name. */
export function notAmong(names: string[], { headers }: IncomingMessage): Refusal | undefined {
  const { ok, hostname = "" } = validateHostHeader(headers.host, ["localhost", ...names]);
  if (!ok && !isIP(hostname.replace(/^\[|\]$/g, "")))
    return {
      status: 403,
      message: "Host has to be an IP address, or a name that the daemon was given with --allow-host",
    };
  if (headers.origin === undefined || validateOriginHeader(headers.origin, [hostname]).ok) return undefined;
  return { status: 403, message: "Origin has to be the same as Host" };
}

/** Whether a reverse proxy says that it has passed the request on. */
export const isForwarded = ({ headers }: IncomingMessage) =>
  "forwarded" in headers || "x-forwarded-for" in headers || "x-real-ip" in headers;

/** From the header of whichever protocol the client speaks. Claude Code may send a key of its own beside ours. */
export const offeredTokens = ({ headers }: IncomingMessage): unknown[] => [
  /^bearer +(.*)$/i.exec(headers.authorization ?? "")?.[1],
  headers["x-api-key"],
  headers["x-goog-api-key"],
];

/** Digests have one length, so the time that this takes does not tell the token's. */
const digest = (text: string) => hash("sha256", text, "buffer");

export const holdsToken = (offered: unknown[], token: string) =>
  offered.some((one) => typeof one === "string" && timingSafeEqual(digest(one), digest(token)));

export const NO_PROXY_TOKEN: Refusal = {
  status: 401,
  message:
    "Loadout's proxy wants its own token as the API key: `loadout start` says where it is, and `loadout sync` gives it to your tools",
};

export const STOPPING: Refusal = { status: 503, message: "Loadout is stopping. Send the request again" };
