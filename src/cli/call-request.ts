import { reach } from "../server/client.ts";
import type { Caller } from "../server/wire.ts";
import { LoadoutError } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import type { Fields } from "../system/values.ts";
import { jsonArgument } from "./json-argument.ts";
import { serverName } from "./server-name.ts";

const PAIR = /^([^\s={["'@]+)=(.*)$/s;

/** Has the daemon make the call that the words after `mcp call` ask for, and gives the tool's result. */
export async function requestCall(host: Host, args: string[], flags: Caller & { timeout?: number }): Promise<Fields> {
  const [server = "", tool = "", ...words] = args;
  const pairs = words.flatMap((word): [string, string][] => {
    const [, key, value = ""] = PAIR.exec(word) ?? [];
    return key === undefined ? [] : [[key, value]];
  });
  const [json, extra] = words.filter((word) => !PAIR.test(word));
  if (extra !== undefined) {
    const hint = "Put JSON in single quotes, or write KEY=VALUE for each argument.";
    throw new LoadoutError("usage", "the arguments are more than one word, and not all are KEY=VALUE", { hint });
  }
  const input = json === undefined ? undefined : jsonArgument(host, json);
  const call = { server: serverName(server), tool, input, pairs, timeout: flags.timeout };
  // The daemon closes the connection.
  const { result } = await reach(host, { ask: "call", ...call }, flags);
  return (await result) as Fields;
}
