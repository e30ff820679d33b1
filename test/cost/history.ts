import { lutimesSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Files, Machine } from "../support/machine.ts";

const SERVE = fileURLToPath(new URL("../../scripts/sample/servers/serve.mjs", import.meta.url));

/** `browser` and `tracker` cost over 2,000 tokens where they are sent whole, and `handbook` has two tools. */
export const server = (name: "browser" | "tracker" | "handbook") => ({ command: "node", args: [SERVE, name] });

export const daysAgo = (days: number) => new Date(Date.now() - days * 24 * 60 * 60 * 1000);

export const lines = (...rows: unknown[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

export type Call = [name: string, args?: object];

export interface Sessions {
  count?: number;
  /** How many days ago the latest was. */
  latest?: number;
  folder?: string;
  /** The subagent that makes the calls. */
  by?: string;
  calls?: (session: number) => Call[];
}

let made = 0;

/** One session a day. */
function sessions(
  { count = 12, latest = 1, calls = () => [] }: Sessions,
  write: (id: string, timestamp: string, calls: Call[]) => Files,
) {
  const all = Array.from({ length: count }, (_, at) =>
    write(`s${(made += 1)}`, daysAgo(at + latest).toISOString(), calls(at)),
  );
  return Object.assign({}, ...all) as Files;
}

export const geminiSessions = (m: Machine, options: Sessions = {}): Files => {
  const project = `~/.gemini/tmp/${(options.folder ?? "app").replace(/\W/g, "")}`;
  const files = sessions(options, (id, timestamp, calls) => {
    const toolCalls = calls.map(([name, args = {}], at) => ({ id: `call${at}`, name, args }));
    const row = { id, timestamp, type: "gemini", tokens: { input: 50_000 }, toolCalls };
    return { [`${project}/chats/session-${id}.jsonl`]: lines({ sessionId: id }, row) };
  });
  return { ...files, [`${project}/.project_root`]: m.path(options.folder ?? ".") };
};

export const claudeSessions = (m: Machine, options: Sessions = {}): Files =>
  sessions(options, (id, timestamp, calls) => {
    const content = calls.map(([name, input = {}], at) => ({ type: "tool_use", id: `call${at}`, name, input }));
    const message = { id, content, usage: { input_tokens: 50_000 } };
    const place = { sessionId: id, cwd: m.path(options.folder ?? "."), attributionAgent: options.by };
    return { [`~/.claude/projects/app/${id}.jsonl`]: lines({ type: "assistant", timestamp, ...place, message }) };
  });

/** Makes all that is in the home folder so far two months old. */
export function age(m: Machine): void {
  // A link may lead to the checkout, and a recursive `readdirSync` would follow it.
  for (const name of Object.keys(m.snapshot("~"))) lutimesSync(join(m.home, name), daysAgo(60), daysAgo(60));
}

/** The rows of one target's bill, by item. */
export function rowsOf(bill: any, target: string): Record<string, any> {
  const { items } = bill.targets.find(({ id }: any) => id === target);
  return Object.fromEntries(items.map((row: any) => [row.item, row]));
}
