import { InvalidArgumentError } from "commander";
import { TOKEN_SCOPES, type TokenScope } from "../../system/grant.ts";
import type { Definition } from "./definition.ts";

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

function scopesArgument(text: string, earlier: TokenScope[] = []): TokenScope[] {
  const named = text.split(",").map((word) => word.trim().toLowerCase());
  if (!named.every((word) => TOKEN_SCOPES.some((scope) => scope === word)))
    throw new InvalidArgumentError(`Use any of: ${TOKEN_SCOPES.join(", ")}.`);
  return TOKEN_SCOPES.filter((scope) => named.includes(scope) || earlier.includes(scope));
}

function expiryArgument(typed: string): Date {
  const text = typed.trim().toLowerCase();
  const [, count, unit = ""] = /^(\d{1,5})([smhd])$/.exec(text) ?? [];
  const time = new Date(count ? Date.now() + Number(count) * UNIT_MS[unit]! : `${text}T00:00Z`);
  if (!(time.getTime() > Date.now()) || (!count && time.toISOString().slice(0, 10) !== text))
    throw new InvalidArgumentError("Give a time such as 90d or 12h, or a day to come as YYYY-MM-DD.");
  return time;
}

export const access: Definition = {
  define(program, runs) {
    const token = program
      .command("token")
      .description("make, list and revoke the tokens with which others use the daemon");
    token
      .command("create <name>")
      .description("make a token, and show it once")
      .option(
        "--scope <scopes>",
        `what it opens: any of ${TOKEN_SCOPES.join(", ")}, with commas (default: proxy,mcp)`,
        scopesArgument,
      )
      .option(
        "--expires <when>",
        "after a time such as 90d or 12h, or when a UTC day begins, as YYYY-MM-DD",
        expiryArgument,
      )
      .action(runs(async () => (await import("../commands/access.ts")).createTokenCommand));
    token
      .command("list")
      .description("show the tokens, with their requests, model tokens and prices")
      .action(runs(async () => (await import("../commands/access.ts")).listTokensCommand));
    token
      .command("revoke <name>")
      .description("end a token, with its open sessions and streams")
      .action(runs(async () => (await import("../commands/access.ts")).revokeTokenCommand));
  },
  emptyJson: { "token list": { tokens: [] } },
};
