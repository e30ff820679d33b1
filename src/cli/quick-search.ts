import { parseArgs } from "node:util";
import { type Found, search } from "../library/search/search.ts";
import { realHost, tolerateClosedPipe } from "./process.ts";
import { defaultLimit, showFound } from "./show-found.ts";
import { Terminal } from "./terminal.ts";

// Loading the whole program takes longer than a search, so the usual one is answered by a small bundle of its own.

const OPTIONS = {
  json: { type: "boolean" },
  verbose: { type: "boolean", short: "v" },
  tag: { type: "string" },
} as const;

/** Returns whether it answered. Other flags, an index that is out of date and every fault are left to the program. */
export function quickSearch(script: string): boolean {
  const host = realHost(script);
  let found: Found | undefined;
  let terminal: Terminal;
  try {
    const { values, positionals } = parseArgs({
      args: process.argv.slice(3),
      options: OPTIONS,
      allowPositionals: true,
    });
    const text = positionals.join(" ").trim();
    if (!host || text === "") return false;
    terminal = new Terminal(host, values);
    found = search(host, { text, tag: values.tag, limit: defaultLimit(values) }, () => undefined);
  } catch {
    return false;
  }
  if (!found || found.errors.length > 0) return false;
  tolerateClosedPipe(process.stdout);
  showFound(terminal, found);
  return true;
}
