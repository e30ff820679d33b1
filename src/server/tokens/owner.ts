import { lastingToken, proxyTokenFor, storedToken } from "../../system/daemon-token.ts";
import { attempt } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { holdsToken } from "../web/access.ts";
import { TOKEN_PREFIX } from "./file.ts";

export const SHORTEST_TEAM_TOKEN = 32;

/** `$LOADOUT_TOKEN`, unless it holds a named token, which would otherwise be an admin's once it is revoked. */
export function givenToken(host: Host): string | undefined {
  const given = host.env.LOADOUT_TOKEN?.trim();
  return given && !given.startsWith(TOKEN_PREFIX) ? given : undefined;
}

const madeToken = (host: Host) => attempt([], "", () => storedToken(host));

/** `$LOADOUT_TOKEN`, if it will do for other machines: long enough, and no copy of the one that Loadout made. */
export function explicitToken(host: Host): string | undefined {
  const given = givenToken(host) ?? "";
  return given.length >= SHORTEST_TEAM_TOKEN && given !== madeToken(host) ? given : undefined;
}

/** The tokens that have no name, and stand for the owner of the daemon. */
export class OwnerTokens {
  readonly #host: Host;
  readonly #origin: string;
  readonly #own: string;
  readonly #explicit: string | undefined;
  #forProxy: string[] = [];

  constructor(host: Host, origin: string) {
    this.#host = host;
    this.#origin = origin;
    this.#own = givenToken(host) ?? lastingToken(host);
    this.#explicit = explicitToken(host);
  }

  acceptsFromOutside = (offered: unknown[]) => this.#explicit !== undefined && holdsToken(offered, this.#explicit);

  accepts = (offered: unknown[]) => holdsToken(offered, this.#own);

  /** The proxy also takes what sync writes into the tools' configs, which may have been made since the start. */
  acceptsForProxy(offered: unknown[]): boolean {
    const isKnown = () => this.#forProxy.some((token) => holdsToken(offered, token));
    if (isKnown()) return true;
    const lasting = madeToken(this.#host);
    this.#forProxy = lasting ? [proxyTokenFor(lasting, this.#origin), lasting, this.#own] : [this.#own];
    return isKnown();
  }
}
