import { readFileSync } from "node:fs";
import { LoadoutError } from "../system/errors.ts";
import { type Host, typedPath } from "../system/host.ts";
import { decode, splitBom } from "../system/text.ts";
import { type Fields, isFields } from "../system/values.ts";

/** An object, given as JSON, as `@FILE`, or as `-` for stdin. */
export function jsonArgument(host: Host, typed: string, prepare = (text: string) => text): Fields {
  const path = typed.startsWith("@") ? typedPath(host, typed.slice(1)) : undefined;
  const text = path !== undefined || typed === "-" ? splitBom(decode(readFileSync(path ?? 0)))[1] : typed;
  let value: unknown;
  try {
    value = JSON.parse(prepare(text));
  } catch (error) {
    // The rest of the parser's message quotes the text, which may hold a secret.
    const place = /at position \d+/.exec(String(error))?.[0];
    const hint = `Write an object in single quotes, as in '{"path": "a.txt"}', or KEY=VALUE.`;
    throw new LoadoutError("usage", `the arguments are not valid JSON${place ? `, ${place}` : ""}`, { path, hint });
  }
  if (isFields(value)) return value;
  throw new LoadoutError("usage", "the arguments should be a JSON object", { path });
}
