import type { Host } from "./host.ts";

export const TOKEN_SCOPES = ["proxy", "mcp", "runs", "metrics", "admin"] as const;
export type TokenScope = (typeof TOKEN_SCOPES)[number];

/** What the token of a request stands for. It is plain JSON, so it can go with a run to another process. */
export interface Grant {
  /** Of a named token. The owner's has none. */
  name?: string;
  /** Of a named token, and another for the next of that name. It opens nothing. */
  id?: string;
  scopes: TokenScope[];
}

export const OWNER: Grant = { scopes: ["admin"] };

export const allows = ({ scopes }: Grant, scope: TokenScope) => scopes.includes(scope) || scopes.includes("admin");

/** The name of a token that sees only what it has made itself. None for an admin, or for work that no token asked for. */
export const confinedTo = (grant: Grant | undefined) => (grant && !allows(grant, "admin") ? grant.name : undefined);

/** Whether a grant may see what was made under the token named `maker`. */
export const maySee = (grant: Grant | undefined, maker: string | undefined) => (confinedTo(grant) ?? maker) === maker;

/** The machine as that token's work sees it. */
export function hostFor(host: Host, grant: Grant | undefined): Host {
  const guest = confinedTo(grant);
  return guest === undefined ? host : { ...host, guest };
}
