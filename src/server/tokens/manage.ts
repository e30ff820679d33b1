import { figuresOf } from "../../cost/spend/figures.ts";
import { spendingOf } from "../../cost/spend/spending.ts";
import type { Narrowing } from "../../hub/locate.ts";
import { didYouMean } from "../../hub/schema.ts";
import { daemonFile } from "../../system/daemon-record.ts";
import { newToken } from "../../system/daemon-token.ts";
import { attempt, LoadoutError } from "../../system/errors.ts";
import type { TokenScope } from "../../system/grant.ts";
import type { Host } from "../../system/host.ts";
import { acquireLock } from "../../system/lock.ts";
import {
  readTokens,
  revokedIds,
  statusOf,
  type StoredToken,
  TOKEN_NAME,
  TOKEN_PREFIX,
  tokenHash,
  tokensFile,
  writeTokens,
} from "./file.ts";
import { DAYS_COUNTED, readUses, requestsIn, usesFile } from "./uses.ts";

const MOST_REPLACED = 20;

const described = (stored: StoredToken) => ({
  name: stored.name,
  scopes: stored.scopes,
  status: statusOf(stored),
  created: stored.created,
  expires: stored.expires ?? null,
});

async function locked<T>(host: Host, work: () => T): Promise<T> {
  const unlock = await acquireLock(daemonFile(host, "lock"));
  try {
    return work();
  } finally {
    unlock();
  }
}

/** The only time that the token itself is known. It takes over the name of one that is revoked or has expired. */
export async function createToken(host: Host, typed: string, scopes: TokenScope[], expires?: Date) {
  const name = typed.toLowerCase();
  if (!TOKEN_NAME.test(name))
    throw new LoadoutError(
      "usage",
      "a token's name has up to 64 letters, digits and . _ @ -, and starts with a letter or digit",
    );
  const token = TOKEN_PREFIX + newToken();
  const made = {
    name,
    sha256: tokenHash(token),
    scopes,
    created: new Date().toISOString(),
    expires: expires?.toISOString(),
  };
  await locked(host, () => {
    const tokens = readTokens(host);
    const earlier = tokens.filter((one) => one.name === name);
    if (earlier.some((one) => statusOf(one) === "live"))
      throw new LoadoutError("invalid", `there is a token named ${name} already`, {
        hint: `To replace it, first run \`loadout token revoke ${name}\`.`,
      });
    const replaces = earlier.flatMap(revokedIds).slice(-MOST_REPLACED);
    writeTokens(host, [...tokens.filter((one) => one.name !== name), { ...made, replaces }]);
  });
  return { ...described(made), token, path: tokensFile(host) };
}

/** Its entry stays, so that the list still shows what it has used. */
export const revokeToken = (host: Host, typed: string) =>
  locked(host, () => {
    const tokens = readTokens(host);
    const found = tokens.find(({ name }) => name === typed.toLowerCase());
    if (!found) {
      const hint =
        didYouMean(
          typed,
          tokens.map(({ name }) => name),
        ) ?? "`loadout token list` shows the names.";
      // What was typed may be the token itself.
      throw new LoadoutError("not-found", "there is no token of that name", { path: tokensFile(host), hint });
    }
    found.revoked ??= new Date().toISOString();
    writeTokens(host, tokens);
    return described(found);
  });

/** With what each has used lately. */
export async function listTokens(host: Host, { config }: Narrowing) {
  const stored = readTokens(host);
  const { rows, errors } = await spendingOf(host, { config, by: ["token"], days: DAYS_COUNTED, isLogOnly: true });
  const uses = attempt(errors, usesFile(host), () => readUses(host));
  const tokens = stored.map((one) => {
    const {
      requests,
      failed,
      tokens: counts,
      price,
      unpriced,
    } = rows.find(({ token }) => token === one.name) ?? figuresOf([]);
    const use = uses?.get(one.name);
    const models = { requests, failed, tokens: counts, price, unpriced };
    return { ...described(one), last_used: use?.last ?? null, requests: requestsIn(use), models };
  });
  return { path: tokensFile(host), days: DAYS_COUNTED, tokens, errors };
}
