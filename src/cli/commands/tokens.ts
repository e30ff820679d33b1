import { createReadStream, statSync } from "node:fs";
import { resolve } from "node:path";
import { runtimePolicy } from "../../hub/runtime-policy.ts";
import { type Countable, countTokens } from "../../models/counting/given.ts";
import { knownWindow } from "../../models/known-window.ts";
import { modelRoster, modelsOf } from "../../models/roster.ts";
import { attempt, blaming, LoadoutError } from "../../system/errors.ts";
import { type Host, typedPath } from "../../system/host.ts";
import { inMegabytes, LIMITS } from "../../system/limits.ts";
import { decode, plural, splitBom } from "../../system/text.ts";
import { isFields, jsonIn } from "../../system/values.ts";
import { showProblems } from "../show-problems.ts";
import { oneLine } from "../terminal.ts";
import type { Context } from "./context.ts";

interface Flags {
  model?: string;
  messages?: string;
  tools?: string;
}

const OPENS_MESSAGES = /^\s*(?:\[\s*\{\s*["']role["']|\{\s*["'](?:messages|model)["'])/;

async function textOf(host: Host, typed: string): Promise<string> {
  const path = typed.startsWith("@") ? typedPath(host, typed.slice(1)) : undefined;
  if (path === undefined && typed !== "-") return typed;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of path === undefined ? process.stdin : createReadStream(path)) {
    chunks.push(chunk as Buffer);
    if ((size += (chunk as Buffer).length) > LIMITS.modelMessageBytes)
      throw new LoadoutError("limit", `the input is over ${inMegabytes(LIMITS.modelMessageBytes)}`, { path });
  }
  return blaming(path ?? "", () => splitBom(decode(Buffer.concat(chunks)))[1]);
}

/** Other JSON, such as a table, is text like any other. */
function countableIn(text: string): Countable {
  const value = jsonIn(text);
  if (Array.isArray(value) && value.some((item) => isFields(item) && "role" in item)) return { messages: value };
  const isRequest =
    isFields(value) && ([value.messages, value.contents].some(Array.isArray) || ("input" in value && "model" in value));
  return isRequest ? value : { text };
}

async function listIn(host: Host, key: "messages" | "tools", typed: string | undefined) {
  if (typed === undefined) return {};
  const value = jsonIn(await textOf(host, typed));
  const list = isFields(value) ? value[key] : value;
  if (!Array.isArray(list)) throw new LoadoutError("usage", `--${key} should be a JSON list`);
  return { [key]: list };
}

export async function tokensCommand({ host, terminal, flags, args }: Context<Flags>): Promise<number> {
  const hasLists = flags.messages !== undefined || flags.tools !== undefined;
  const typed = args[0] ?? (hasLists || process.stdin.isTTY ? undefined : "-");
  if (typed === undefined && !hasLists)
    throw new LoadoutError("usage", "there is nothing to count", { hint: "Give text, @FILE, or - for stdin." });
  const given: Countable = {
    ...(typed !== undefined && countableIn(await textOf(host, typed))),
    ...(await listIn(host, "messages", flags.messages)),
    ...(await listIn(host, "tools", flags.tools)),
  };
  const roster = modelRoster(host, flags);
  const named = flags.model ?? (typeof given.model === "string" ? given.model : undefined);
  const models = named ? modelsOf(roster, named) : [];
  const count = await countTokens({ ...given, model: models[0] });
  const warnings = [...roster.errors];
  const limit = attempt(warnings, "", () => runtimePolicy(roster.sites))?.context_window_limit ?? Infinity;
  const window = Math.min(limit, await knownWindow(models));
  if (OPENS_MESSAGES.test(given.text ?? "") && jsonIn(given.text!) === undefined)
    warnings.push({ path: "", message: "this looks like messages but is not valid JSON, so it is counted as text" });
  if (typed && typed === given.text && attempt([], "", () => statSync(resolve(host.cwd, typed)).isFile()))
    warnings.push({ path: "", message: "this counts the file's name", hint: `@${typed} counts the file.` });

  terminal.json({ ...count, model: models[0] ?? null, window: Number.isFinite(window) ? window : null });
  const basis = count.estimated ? `estimated with ${count.tokenizer}` : count.tokenizer;
  const share = Number.isFinite(window) ? `, ${Math.round((100 * count.tokens) / window)}% of ${window}` : "";
  const subject = models[0] ? ` for ${oneLine(models[0])}` : "";
  terminal.print([`${count.estimated ? "about " : ""}${plural(count.tokens, "token")}${subject} (${basis})${share}`]);
  showProblems(terminal, { warnings });
  return 0;
}
