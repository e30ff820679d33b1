import { allows, type Grant, OWNER, type TokenScope } from "../../system/grant.ts";
import { NO_PROXY_TOKEN, notAmong, notLocal, offeredTokens, type Refusal, STOPPING } from "./access.ts";
import type { Flight } from "./flights.ts";
import type { Keyring } from "../tokens/keyring.ts";
import type { OwnerTokens } from "../tokens/owner.ts";
import type { UseCounter } from "../tokens/uses.ts";

const NO_TOKEN: Refusal = { status: 401, message: "Send the daemon's token, as Authorization: Bearer TOKEN" };
const NO_TEAM_TOKEN: Refusal = {
  status: 401,
  message: "Send a token from `loadout token create` that is not revoked or expired, as Authorization: Bearer TOKEN",
};

export interface DoormanOptions {
  owner: OwnerTokens;
  keyring: Keyring;
  uses: UseCounter;
  /** Under which a team reaches the daemon. */
  names: string[];
}

/** Decides who a request is from, and whether they may have it. */
export class Doorman {
  /** The daemon finishes what it has begun, and begins nothing. */
  isDraining = false;
  readonly #options: DoormanOptions;

  constructor(options: DoormanOptions) {
    this.#options = options;
  }

  misaddressed({ request, isOutside }: Flight): Refusal | undefined {
    return isOutside ? notAmong(this.#options.names, request) : notLocal(request);
  }

  /** Gives the flight its `grant`, or else says why not. `key` is a token from the address. */
  identify(flight: Flight, key?: string | null): Refusal | undefined {
    const offered = [...offeredTokens(flight.request), key];
    flight.grant = this.#options.keyring.grantOf(offered) ?? (this.#isOwner(flight, offered) ? OWNER : undefined);
    if (flight.grant) return undefined;
    return flight.isOutside ? NO_TEAM_TOKEN : flight.kind === "proxy" ? NO_PROXY_TOKEN : NO_TOKEN;
  }

  #isOwner({ isOutside, kind }: Flight, offered: unknown[]): boolean {
    const { owner } = this.#options;
    if (isOutside) return owner.acceptsFromOutside(offered);
    return kind === "proxy" ? owner.acceptsForProxy(offered) : owner.accepts(offered);
  }

  /** For a flight that has its `grant`. One that is let through counts as a use of its token. */
  permit(flight: Flight, scope: TokenScope): Refusal | undefined {
    const grant = flight.grant as Grant;
    if (!allows(grant, scope))
      return { status: 403, message: `the token ${grant.name} does not have the ${scope} scope` };
    // An MCP client may still have to answer a question, which only the body shows.
    if (this.isDraining && scope !== "mcp" && scope !== "metrics") return STOPPING;
    flight.scope = scope;
    if (grant.name !== undefined) this.#options.uses.add(grant.name, scope);
    return undefined;
  }
}
