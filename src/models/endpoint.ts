import { addressFault, type Connection } from "../hub/providers.ts";
import { referencesIn } from "../hub/references.ts";
import { resolveReferences } from "../hub/resolve.ts";
import { literalTokens } from "../hub/tokens.ts";
import { LoadoutError } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import type { Listed } from "./roster.ts";

/** A provider with its references filled in. It holds keys, so it is never printed or stored. */
export interface Endpoint {
  /** With the API's version and no final slash, so that `/messages` or `/models` can follow. */
  base: string;
  /** What `base_url` has after its path, with the `?`. */
  query: string;
  /** In lower case, with the key among them. */
  headers: Record<string, string>;
  key?: string;
  /** What has to be taken out of anything that the provider says. */
  secrets: string[];
}

const KEY_HEADERS: Partial<Record<Connection["type"], string>> = { anthropic: "x-api-key", gemini: "x-goog-api-key" };
const VERSION = /\/v\d+[a-z\d]*(?=\/|$)/i;
/** People paste the whole address of a route, too. */
const ROUTE = /\/(?:chat\/completions|responses|messages|models)$/;

/** `base_url` may come with or without the version. A Chat or Responses address that has a path is taken as it is. */
export function versionedBase(type: Connection["type"], address: string): string {
  const url = new URL(address);
  const path = url.pathname.replace(/\/+$/, "");
  if (type === "http") return url.origin + path;
  const base = path.replace(ROUTE, "");
  if (type === "anthropic") return url.origin + base + (base.endsWith("/v1") ? "" : "/v1");
  if (VERSION.test(base) || base !== path) return url.origin + base;
  return url.origin + base + (type === "gemini" ? "/v1beta" : base.endsWith("/openai") ? "" : "/v1");
}

/** `bearer`, or the name of the header that holds the bare key. */
export const keyHeaderOf = ({ auth, type }: Connection) => auth?.toLowerCase() ?? KEY_HEADERS[type] ?? "bearer";

export function endpointOf(host: Host, { name, connection, file, site, isTrusted }: Listed): Endpoint {
  const refuse = (code: "untrusted" | "invalid" | "unresolved", why: string, hint?: string) =>
    new LoadoutError(code, `api/${name} ${why}`, { path: file, hint });
  if (!isTrusted) throw refuse("untrusted", "is the project's, and is not trusted", "Run `loadout trust` there.");
  const fill = (text: string) => resolveReferences(host, site.dir, text).trim();
  const address = fill(connection.base_url);
  const fault = addressFault(address);
  if (fault) throw refuse("invalid", `has a base_url that ${fault}`);
  const key = fill(connection.api_key ?? "") || undefined;
  const [source] = referencesIn(connection.api_key);
  if (!key && source?.kind === "env" && source.fallback === undefined)
    throw refuse("unresolved", `has no key, since ${source.name} is empty`, "Set it, or remove api_key.");
  const own = Object.entries(connection.headers ?? {}).map(
    ([header, value]) => [header.toLowerCase(), fill(value)] as const,
  );
  const keyHeader = keyHeaderOf(connection);
  const headers: Record<string, string> = {
    ...(key && (keyHeader === "bearer" ? { authorization: `Bearer ${key}` } : { [keyHeader]: key })),
    ...Object.fromEntries(own),
  };
  const unsendable = Object.keys(headers).find((header) => /[^\t\x20-\x7e]/.test(headers[header]!));
  if (unsendable) throw refuse("invalid", `has a line break or a character beyond ASCII in what goes to ${unsendable}`);
  const { search, searchParams } = new URL(address);
  const referenced = referencesIn(connection.headers).length > 0 ? own.map(([, value]) => value) : [];
  const typedOut = literalTokens([address, Object.fromEntries(own)]);
  const secrets = [key ?? "", ...referenced, ...typedOut, ...searchParams.values()].filter(({ length }) => length >= 6);
  return { base: versionedBase(connection.type, address), query: search, headers, key, secrets };
}

/** Providers quote a wrong key in their errors. */
export const withoutSecrets = (text: string, { secrets }: Pick<Endpoint, "secrets">) =>
  secrets.reduce((masked, secret) => masked.replaceAll(secret, "***"), text);
