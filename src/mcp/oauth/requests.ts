import { type FetchLike, IssuerMismatchError, OAuthError, type OAuthTokens } from "@modelcontextprotocol/client";
import { errorCode, LoadoutError } from "../../system/errors.ts";
import type { Authority, Grant } from "./store.ts";

const PATIENCE_MS = 30_000;
const MOST_EARLY_SECONDS = 30;

export const isLoopback = ({ hostname }: URL) => /^(?:localhost|127\.\d+\.\d+\.\d+|\[::1\])$/.test(hostname);

/** The server names these addresses, so a remote one may not name plain HTTP or a port of this machine. */
export function checkAddress(url: URL, server: URL): void {
  const isSound = isLoopback(url)
    ? isLoopback(server) && /^https?:$/.test(url.protocol)
    : url.protocol === "https:" || url.origin === server.origin;
  if (isSound) return;
  const shown = `${url.protocol}//${url.host}`;
  throw new LoadoutError(
    "invalid",
    `refused: the server sends its login to ${shown}, which is not a remote https site`,
  );
}

/** For every request of a login or a refresh. No caller can cancel one, since a refresh token may work only once. */
export const fetchFor =
  (server: URL): FetchLike =>
  async (url, init) => {
    checkAddress(new URL(url), server);
    return await fetch(url, { ...init, signal: AbortSignal.timeout(PATIENCE_MS) });
  };

/** An authorization server's own words are left out, since some repeat the token that they were sent. */
export function reasonOf(error: unknown): string {
  if (error instanceof OAuthError) return `it answered ${/^[a-z_]{1,40}$/.test(error.code) ? error.code : "an error"}`;
  if (error instanceof IssuerMismatchError) return "the answer does not name the expected issuer";
  if (!(error instanceof Error)) return "it failed";
  if (error.name === "TimeoutError") return `no answer came in ${PATIENCE_MS / 1000} seconds`;
  if (error instanceof TypeError) return `it could not be reached (${errorCode(error.cause) ?? "no connection"})`;
  if (error instanceof SyntaxError || "issues" in error) return "its answer is not what OAuth describes";
  return error.message.slice(0, 300);
}

/** One step of a login, whose failure is the other side's and no bug. */
export async function step<T>(failure: string, work: () => Promise<T>, hint?: string): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof LoadoutError ? error : new LoadoutError("login", `${failure}: ${reasonOf(error)}`, { hint });
  }
}

export function grantOf(authority: Authority, tokens: OAuthTokens): Grant {
  // `Headers` would quote the token in its complaint.
  if (!/^[ -~]+$/.test(tokens.access_token)) throw new SyntaxError("The token cannot be sent in a header.");
  const seconds = tokens.expires_in;
  const lasts = seconds === undefined ? undefined : seconds - Math.min(MOST_EARLY_SECONDS, seconds / 10);
  return {
    authority,
    accessToken: tokens.access_token,
    refreshToken: tokens.refresh_token,
    renewAt: lasts === undefined ? undefined : Date.now() + lasts * 1000,
  };
}
