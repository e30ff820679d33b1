import { isIP } from "node:net";
import type { RedisOptions } from "ioredis";
import { LoadoutError } from "../errors.ts";
import type { Host } from "../host.ts";

export interface RedisAddress {
  /** For ioredis and BullMQ. It holds the password. */
  options: Pick<RedisOptions, "host" | "port" | "db" | "username" | "password" | "tls">;
  /** What every key starts with, before a colon. */
  prefix: string;
  /** The URL without its user and password. */
  shown: string;
  /** The same for all the ways to write one server, database and prefix. */
  place: string;
}

export const REDIS_VARIABLE = "$LOADOUT_REDIS_URL";

/** The cause never quotes the URL, in any part of which a password may have landed. */
const badUrl = (cause: string) =>
  new LoadoutError("invalid", `the Redis URL ${cause}`, {
    path: REDIS_VARIABLE,
    hint: "Write it as redis://[USER:PASSWORD@]HOST[:PORT][/DATABASE][?prefix=TEAM], or rediss:// for TLS. Percent-encode any of / ? # % in the password.",
  });

function decoded(text: string): string | undefined {
  try {
    return decodeURIComponent(text) || undefined;
  } catch {
    throw badUrl("has a % that starts no escape");
  }
}

/** None if the variable is unset or empty. */
export function redisAddress({ env }: Pick<Host, "env">): RedisAddress | undefined {
  const text = env.LOADOUT_REDIS_URL?.trim();
  if (!text) return undefined;
  if (!/^rediss?:\/\//i.test(text)) throw badUrl("does not start with redis:// or rediss://");
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url?.hostname || url.hash) throw badUrl("is not valid");
  if (!/^(?:\/\d{0,5})?\/?$/.test(url.pathname)) throw badUrl("has a path that is not a database's number");
  if ([...url.searchParams.keys()].some((name) => name !== "prefix")) throw badUrl("has an option other than prefix");
  const team = url.searchParams.get("prefix") ?? "default";
  if (!/^[\w.-]{1,64}$/.test(team))
    throw badUrl("needs a prefix of 1 to 64 letters, digits, dots, dashes or underscores");
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const [port, db] = [Number(url.port || 6379), Number(url.pathname.replaceAll("/", ""))];
  return {
    options: {
      host,
      port,
      db,
      username: decoded(url.username),
      password: decoded(url.password),
      // Node sends no server name by itself, and hosted servers route by it.
      tls: url.protocol === "rediss:" ? { servername: isIP(host) ? undefined : host } : undefined,
    },
    prefix: `loadout:${team}`,
    shown: `${url.protocol}//${url.host}${url.pathname}${url.search}`,
    place: `${host.toLowerCase()}:${port}/${db}/${team}`,
  };
}
