import { createToken, listTokens, revokeToken } from "../../server/tokens/manage.ts";
import type { TokenScope } from "../../system/grant.ts";
import { sum } from "../../system/values.ts";
import { count } from "../figures.ts";
import { exitCodeOf, problemsJson, showProblems } from "../show-problems.ts";
import { priceOf } from "../show-spending.ts";
import { oneLine, table } from "../terminal.ts";
import type { Context } from "./context.ts";

const HEADINGS = ["NAME", "SCOPES", "STATUS", "LAST USED", "REQUESTS", "MODEL TOKENS", "PRICE"];

const minuteOf = (time: string) => new Date(time).toLocaleString("sv").slice(0, 16);

export async function createTokenCommand(context: Context<{ scope?: TokenScope[]; expires?: Date }>): Promise<number> {
  const { host, terminal, flags, args } = context;
  const made = await createToken(host, args[0]!, flags.scope ?? ["proxy", "mcp"], flags.expires);
  terminal.json(made);
  // Alone on stdout, so that a script can take it.
  terminal.print([made.token]);
  const until = made.expires ? `, until ${minuteOf(made.expires)}` : "";
  if (!flags.json)
    terminal.message([
      `That is the token ${made.name}, for ${made.scopes.join(", ")}${until}.`,
      `Copy it now: ${terminal.path(made.path)} holds only its hash.`,
    ]);
  return 0;
}

export async function listTokensCommand({ host, terminal, flags }: Context): Promise<number> {
  const listed = await listTokens(host, flags);
  terminal.json({ ...listed, ...problemsJson(listed) });
  const rows = listed.tokens.map(({ name, scopes, status, expires, last_used, requests, models }) => [
    name,
    oneLine(scopes.join(",")),
    status === "live" && expires ? `until ${minuteOf(expires)}` : status,
    last_used ? minuteOf(last_used) : "never",
    Object.entries(requests)
      .map(([scope, made]) => `${count(made)} ${scope}`)
      .join(", ") || "0",
    count(sum(Object.values(models.tokens))),
    priceOf(models),
  ]);
  const [head, ...lines] = table([HEADINGS, ...rows]);
  const { dim } = terminal.color;
  terminal.print(
    rows.length === 0
      ? ["There are no tokens. `loadout token create NAME --scope proxy,mcp` makes one."]
      : [dim(head), ...lines, "", dim(`The figures are of the last ${listed.days} days.`)],
  );
  showProblems(terminal, listed);
  return exitCodeOf(listed);
}

export async function revokeTokenCommand({ host, terminal, args }: Context): Promise<number> {
  const revoked = await revokeToken(host, args[0]!);
  terminal.json(revoked);
  terminal.print([`Revoked the token ${revoked.name}.`]);
  return 0;
}
