import { hash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import {
  localhostAllowedHostnames,
  localhostAllowedOrigins,
  validateHostHeader,
  validateOriginHeader,
} from "@modelcontextprotocol/server";
import type { Grant, TokenScope } from "../system/grant.ts";

export const lacksScope = ({ name }: Grant, scope: TokenScope) => `the token ${name} does not have the ${scope} scope`;

export const NOT_LOCAL = "Host and Origin have to be this machine's loopback";

/** A page in a browser can send requests to loopback, and can give its own name to that address. */
export const isLocal = ({ headers }: IncomingMessage) =>
  validateHostHeader(headers.host, localhostAllowedHostnames()).ok &&
  validateOriginHeader(headers.origin, localhostAllowedOrigins()).ok;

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
