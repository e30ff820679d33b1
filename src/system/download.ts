import { unescape } from "node:querystring";
import { LoadoutError } from "./errors.ts";
import { inMegabytes } from "./limits.ts";

export interface Bounds {
  bytes: number;
  /** For the whole transfer, however slowly it trickles. */
  seconds: number;
}

/** Messages name an address without its user, password and query, any of which may be a key. */
const shown = (url: URL) => url.origin + url.pathname;

async function read(url: URL, { bytes, seconds }: Bounds): Promise<Buffer> {
  const headers: Record<string, string> = { "user-agent": "loadout" };
  const plain = Object.assign(new URL(url), { username: "", password: "" });
  if (plain.href !== url.href) {
    const login = [url.username, url.password].map((part) => unescape(part)).join(":");
    headers.authorization = `Basic ${Buffer.from(login).toString("base64")}`;
  }
  const response = await fetch(plain, { headers, signal: AbortSignal.timeout(seconds * 1000) });
  const tooLarge = new LoadoutError(
    "limit",
    `refused: ${shown(url)} is larger than the limit of ${inMegabytes(bytes)}`,
  );
  if (!response.ok || Number(response.headers.get("content-length")) > bytes) {
    await response.body?.cancel();
    throw response.ok ? tooLarge : new LoadoutError("unresolved", `${shown(url)} answered ${response.status}`);
  }
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > bytes) throw tooLarge;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** The body at an http or https address. The code of the error is `unresolved` if the server has none to give. */
export async function download(address: string | URL, bounds: Bounds): Promise<Buffer> {
  const url = URL.parse(String(address));
  if (!url || !/^https?:$/.test(url.protocol)) throw new LoadoutError("invalid", "this is no http or https address");
  try {
    return await read(url, bounds);
  } catch (cause) {
    if (cause instanceof LoadoutError || !(cause instanceof Error)) throw cause;
    const fault = cause.cause instanceof Error ? cause.cause.message || cause.message : cause.message;
    const reason = cause.name === "TimeoutError" ? `it took more than ${bounds.seconds} seconds` : fault;
    throw new LoadoutError("invalid", `${shown(url)} could not be read: ${reason}`, {
      hint: "Check the address and the network.",
      cause,
    });
  }
}
