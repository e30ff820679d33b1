import { rmSync } from "node:fs";
import { join } from "node:path";
import type { AuthorizationServerMetadata, OAuthClientInformationMixed } from "@modelcontextprotocol/client";
import { exactHash } from "../../system/hash.ts";
import { type Host, stateFolder } from "../../system/host.ts";
import { acquireLock } from "../../system/lock.ts";
import { readStored, writePrivate } from "../../system/stored.ts";
import { type Fields, isFields, valueAt } from "../../system/values.ts";

const VERSION = 1;

/** Who Loadout is to one authorization server. */
export interface Registration {
  issuer: string;
  client: OAuthClientInformationMixed;
  /** Many authorization servers take no other address, down to the port. */
  redirect: string;
  /** What Loadout asked for when it registered itself. */
  scope?: string;
  /** The user gave the client id, so Loadout cannot get another. */
  isGiven?: boolean;
}

/** Where tokens come from. A refresh token goes nowhere else, whatever the MCP server says later. */
export interface Authority {
  url: string;
  metadata?: AuthorizationServerMetadata;
  resource: string;
  client: OAuthClientInformationMixed;
}

export interface Grant {
  authority: Authority;
  accessToken: string;
  refreshToken?: string;
  /** In milliseconds since 1970, a little before the token expires. */
  renewAt?: number;
}

/** All that is kept for one server's address. */
export interface Login {
  registrations: Registration[];
  grant?: Grant;
  /** What the next login asks for: the scopes of the last one, and those that the server has missed since. */
  scope?: string;
}

/** A bare origin is tried at `/mcp` too, or at `/sse`. */
export function endpointsOf(address: string, type?: "sse"): URL[] {
  const url = new URL(address);
  return url.pathname === "/" ? [url, Object.assign(new URL(url), { pathname: `/${type ?? "mcp"}` })] : [url];
}

/** The name is a hash, since an address may hold a key. */
export function loginFile(host: Host, address: string): string {
  const { origin, pathname, search } = endpointsOf(address).at(-1)!;
  return join(stateFolder(host), "oauth", `${exactHash(origin + pathname.replace(/\/$/, "") + search)}.json`);
}

const isWhole = ({ registrations, grant }: Fields) =>
  Array.isArray(registrations) &&
  registrations.every((one) => isFields(one) && isFields(one.client) && URL.canParse(String(one.redirect))) &&
  (grant === undefined ||
    (isFields(grant) &&
      URL.canParse(String(valueAt(grant, ["authority", "resource"]))) &&
      typeof grant.accessToken === "string"));

export const readLogin = (file: string): Login => readStored(file, VERSION, isWhole) ?? { registrations: [] };

const queues = new Map<string, Promise<unknown>>();

/** The lock tells processes apart and nothing else, so the callers within one queue for it. */
export function exclusively<T>(file: string, work: () => T | Promise<T>): Promise<T> {
  const run = async () => {
    const release = await acquireLock(file.replace(/\.json$/, ".lock"));
    try {
      return await work();
    } finally {
      release();
    }
  };
  const turn = (queues.get(file) ?? Promise.resolve()).then(run, run);
  queues.set(file, turn);
  return turn;
}

/** Only for those inside `exclusively`. */
export const writeLogin = (file: string, login: Login) =>
  writePrivate(file, `${JSON.stringify({ ...login, version: VERSION }, null, 2)}\n`);

export const changeLogin = (file: string, change: (login: Login) => Partial<Login>) =>
  exclusively(file, () => {
    const login = readLogin(file);
    writeLogin(file, { ...login, ...change(login) });
  });

export const removeLogin = (file: string) => rmSync(file, { force: true });
