import { askDaemon } from "../../server/client.ts";
import { LoadoutError } from "../../system/errors.ts";
import type { Fields } from "../../system/values.ts";
import { jsonArgument } from "../json-argument.ts";
import { showResult } from "../show-result.ts";
import type { Context } from "./context.ts";

const PAIR = /^([^\s={["'@]+)=(.*)$/s;

export async function callCommand({
  host,
  terminal,
  flags,
  args,
}: Context<{ timeout?: number; targets?: string[] }>): Promise<number> {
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
  const call = { server: server.replace(/^mcp\//, ""), tool, input, pairs, timeout: flags.timeout };
  const result = await askDaemon<Fields>(host, { ask: "call", ...call }, flags);
  showResult(terminal, result);
  return result.isError === true ? 1 : 0;
}
