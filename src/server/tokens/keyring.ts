import { watchChangeTimes } from "../../system/change-times.ts";
import { attempt, type Problem } from "../../system/errors.ts";
import type { Grant } from "../../system/grant.ts";
import type { Host } from "../../system/host.ts";
import { sameValue } from "../../system/values.ts";
import { readTokens, statusOf, TOKEN_PREFIX, tokenHash, tokenId, tokensFile } from "./file.ts";

/** For what is open already. A new request always looks at the file itself. */
const POLL_MS = 200;

export interface KeyringListener {
  log(line: string): void;
  /** The token was revoked, has expired, or has other scopes now. */
  onLapsed(grant: Grant): void;
}

/** The named tokens that are live, as their file now stands. A token has the same `Grant` object until it lapses. */
export class Keyring {
  readonly #host: Host;
  readonly #listener: KeyringListener;
  /** By hash, so that the time of a look-up tells nothing of a token. */
  #grants = new Map<string, Grant>();
  #isStale = () => true;
  #fault: string | undefined;
  #poll: NodeJS.Timeout | undefined;

  constructor(host: Host, listener: KeyringListener) {
    this.#host = host;
    this.#listener = listener;
  }

  grantOf(offered: unknown[]): Grant | undefined {
    const ours = offered.filter((one): one is string => typeof one === "string" && one.startsWith(TOKEN_PREFIX));
    if (ours.length === 0) return undefined;
    this.#refresh();
    const grant = ours.map((one) => this.#grants.get(tokenHash(one))).find(Boolean);
    if (grant) this.#poll ??= setInterval(() => this.#refresh(), POLL_MS).unref();
    return grant;
  }

  #refresh(): void {
    if (!this.#isStale()) return;
    const [path, readAt, problems] = [tokensFile(this.#host), Date.now(), [] as Problem[]];
    // A file that cannot be read may be the one that revokes a token, so none counts.
    const live = (attempt(problems, path, () => readTokens(this.#host)) ?? []).filter(
      (one) => statusOf(one) === "live",
    );
    const fault = problems[0]?.message;
    if (fault && fault !== this.#fault) this.#listener.log(`no named token is accepted: ${path}: ${fault}`);
    this.#fault = fault;
    const hasChanged = watchChangeTimes([path], readAt);
    const until = live.reduce(
      (first, { expires }) => (expires ? Math.min(first, Date.parse(expires)) : first),
      Infinity,
    );
    this.#isStale = () => fault !== undefined || Date.now() >= until || hasChanged();

    const before = this.#grants;
    this.#grants = new Map(
      live.map((token) => {
        const [known, grant] = [
          before.get(token.sha256),
          { name: token.name, id: tokenId(token), scopes: token.scopes },
        ];
        return [token.sha256, known && sameValue(known, grant) ? known : grant];
      }),
    );
    for (const [hash, grant] of before) if (this.#grants.get(hash) !== grant) this.#listener.onLapsed(grant);
  }

  close(): void {
    clearInterval(this.#poll);
  }
}
