import type { Narrowing } from "../hub/locate.ts";
import { newToken } from "../system/daemon-token.ts";
import { exactHash } from "../system/hash.ts";
import type { Host } from "../system/host.ts";
import { Recent } from "../system/recent.ts";

/** Whoever ran `loadout ui`: the page acts with that folder, environment and choice of hubs. */
export interface Visitor {
  host: Host;
  narrowing: Narrowing;
}

/** docs/app.md states these. */
const LINK_MS = 5 * 60_000;
const MOST = 100;

/**
 * The app's one-time links, and the tokens that they are traded for. Such a token opens `/api` alone, and ends with
 * the daemon. Both are kept by their hashes, so that the time of a look-up tells nothing.
 */
export class Visits {
  readonly #links = new Recent<string, Visitor & { until: number }>(MOST);
  readonly #tokens = new Recent<string, Visitor>(MOST);

  newLink(visitor: Visitor): string {
    const code = newToken();
    this.#links.set(exactHash(code), { ...visitor, until: Date.now() + LINK_MS });
    return code;
  }

  /** Gives no token for a link that was used, has lapsed or was never made. */
  enter(code: string): string | undefined {
    const link = this.#links.get(exactHash(code));
    this.#links.delete(exactHash(code));
    if (!link || link.until < Date.now()) return undefined;
    const token = newToken();
    this.#tokens.set(exactHash(token), link);
    return token;
  }

  holderOf(offered: unknown[]): Visitor | undefined {
    return offered.map((one) => typeof one === "string" && this.#tokens.get(exactHash(one))).find(Boolean) || undefined;
  }
}
