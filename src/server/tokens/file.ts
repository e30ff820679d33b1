import { hash } from "node:crypto";
import { daemonFile } from "../../system/daemon-record.ts";
import { Disk } from "../../system/disk.ts";
import type { TokenScope } from "../../system/grant.ts";
import { folderFromEnv, type Host } from "../../system/host.ts";
import { readStored, writePrivate } from "../../system/stored.ts";
import { type Fields, isFields } from "../../system/values.ts";

const VERSION = 1;

/** By which a token is known for one of ours, here and in src/hub/tokens.ts. */
export const TOKEN_PREFIX = "ldt_";
/** A name goes into folder names and metric labels as it is. */
export const TOKEN_NAME = /^[a-z\d][a-z\d._@-]{0,63}$/;

export interface StoredToken {
  name: string;
  sha256: string;
  scopes: TokenScope[];
  /** These three are ISO times. */
  created: string;
  expires?: string;
  revoked?: string;
  /** The ids of the revoked tokens that had this name before, whose runs may still be waiting. */
  replaces?: string[];
}

/** A token is 256 random bits, so a slow hash would add nothing. */
export const tokenHash = (token: string) => hash("sha256", token, "hex");

/** It tells the tokens of one name apart, and goes with their runs. */
export const tokenId = ({ sha256 }: StoredToken) => sha256.slice(0, 16);

export const revokedIds = (token: StoredToken) => [
  ...(token.replaces ?? []),
  ...(token.revoked ? [tokenId(token)] : []),
];

export const tokensFile = (host: Host) => folderFromEnv(host, "LOADOUT_TOKENS_FILE") ?? daemonFile(host, "tokens.json");

const isTime = (value: unknown) => typeof value === "string" && !Number.isNaN(Date.parse(value));

const isToken = (entry: unknown) =>
  isFields(entry) &&
  typeof entry.name === "string" &&
  TOKEN_NAME.test(entry.name) &&
  typeof entry.sha256 === "string" &&
  [entry.scopes, entry.replaces ?? []].every(Array.isArray) &&
  [entry.created, entry.expires ?? entry.created, entry.revoked ?? entry.created].every(isTime);

const isWhole = ({ tokens }: Fields) => Array.isArray(tokens) && tokens.every(isToken);

export const readTokens = (host: Host) =>
  readStored<{ tokens: StoredToken[] }>(tokensFile(host), VERSION, isWhole)?.tokens ?? [];

export const writeTokens = (host: Host, tokens: StoredToken[]) =>
  writePrivate(new Disk().real(tokensFile(host)), `${JSON.stringify({ version: VERSION, tokens }, null, 2)}\n`);

export function statusOf({ expires, revoked }: StoredToken): "live" | "expired" | "revoked" {
  if (revoked) return "revoked";
  return expires && Date.parse(expires) <= Date.now() ? "expired" : "live";
}
