import { type Exposure, GATEWAY, matchesStars } from "../../hub/exposure.ts";
import { CALL_TOOL, gatewayName, gatewayPrefix } from "../../hub/gateway-names.ts";
import { namesIn } from "../../hub/hooks.ts";
import { unique } from "../../system/values.ts";
import { toolPattern } from "../../targets/guards/checks.ts";
import { claudePrefix, RULE_KEEPERS, type RuleKeeper } from "../../targets/guards/own-rules.ts";

export type Naming = Pick<RuleKeeper, "prefix" | "shell">;
/** The hub's vocabulary. */
export const HUB_NAMING: Naming = RULE_KEEPERS["claude-code"]!;

/** What is left of a pattern with stars for the rest of a name that starts with `prefix`. */
export function remainders(pattern: string, prefix: string): string[] {
  const star = pattern.indexOf("*");
  if (star < 0 || star >= prefix.length)
    return pattern.startsWith(prefix) && pattern !== prefix ? [pattern.slice(prefix.length)] : [];
  if (!prefix.startsWith(pattern.slice(0, star))) return [];
  const stars = pattern.replace(/\*+/g, "*");
  const past = (at: number) => (stars[at] === "*" ? [at, at + 1] : [at]);
  let places = [0];
  for (const char of prefix.split("")) {
    places = unique(places.flatMap(past).flatMap((at) => (stars[at] === "*" ? at : stars[at] === char ? at + 1 : [])));
  }
  const rests = places.map((at) => stars.slice(at)).filter(Boolean);
  return rests.filter((rest) => !rests.some((other) => other !== rest && matchesStars(other, rest)));
}

/** The tools of one server that a name in the hub's vocabulary stands for. */
export function toolsNamedBy(name: string, server: string): string[] {
  if (!name.includes("*") && !name.includes(server) && /^[\w-]+$/.test(server)) return [];
  const pattern = toolPattern({ text: name, tool: name });
  return unique(unique([`mcp__${server}__`, claudePrefix(server)]).flatMap((prefix) => remainders(pattern, prefix)));
}

/** What a client calls when the model uses a server's tool. `tool` may have stars. */
export function visibleName({ prefix, shell }: Naming, how: Exposure, server: string, tool: string): string {
  if (how === "skill") return shell;
  if (how === "direct") return prefix(server) + tool;
  if (how === "search") return prefix(GATEWAY) + CALL_TOOL;
  return prefix(GATEWAY) + (tool.includes("*") ? gatewayPrefix(server) + tool : gatewayName(server, tool));
}

/** The names that the gateway gives to what `name` stands for, except those that it covers already. */
export function gatewayNames(name: string, servers: string[]): string[] {
  if (!name.startsWith("mcp__") && !name.includes("*")) return [];
  return servers
    .flatMap((server) => toolsNamedBy(name, server).map((tool) => visibleName(HUB_NAMING, "gateway", server, tool)))
    .filter((renamed) => !matchesStars(name, renamed));
}

export function hookMatches(matcher: string, name: string): boolean {
  try {
    return ["", "*"].includes(matcher) || (namesIn(matcher)?.includes(name) ?? RegExp(matcher).test(name));
  } catch {
    return false;
  }
}

/** Some of a server's tools that a matcher is for. A regular expression is tried on the known ones, and on its own words. */
export function toolsMatchedBy(matcher: string, prefix: string, known: string[] = []): string[] {
  const listed = namesIn(matcher);
  if (listed) return listed.flatMap((name) => (name.startsWith(prefix) ? name.slice(prefix.length) : []));
  // Another server's prefix is no tool's name, though a matcher without anchors would find itself in one.
  const words = (matcher.replaceAll(prefix, " ").match(/[A-Za-z0-9][\w-]*/g) ?? [])
    .filter((word) => !word.startsWith("mcp_"))
    .flatMap((word) => word.split("__").filter(Boolean));
  const isForMcp = /mcp_|__/.test(matcher) || matcher.includes(prefix);
  const guesses = isForMcp ? words.flatMap((word) => [word, `${word}x`, `x_${word}`]) : [];
  const found = ["any_tool", ...known, ...guesses].filter((tool) => hookMatches(matcher, prefix + tool));
  return found.length === 0 && matcher.includes(prefix) ? ["*"] : found;
}

/** A matcher that also matches the names that the gateway gives to the tools that it was for. */
export function matcherThrough(matcher: string, servers: string[]): string {
  const listed = namesIn(matcher);
  const concerned = servers.filter((server) =>
    toolsMatchedBy(matcher, claudePrefix(server)).some(
      (tool) => !hookMatches(matcher, visibleName(HUB_NAMING, "gateway", server, tool)),
    ),
  );
  if (concerned.length === 0) return matcher;
  if (listed) {
    const exact = listed.filter((name) => /^mcp__.+__./.test(name));
    return unique([...listed, ...exact.flatMap((name) => gatewayNames(name, concerned))]).join("|");
  }
  const renamed = concerned.reduce(
    (text, server) => text.replaceAll(claudePrefix(server), () => `mcp__${gatewayPrefix(server)}`),
    matcher,
  );
  return `${matcher}|${renamed.replaceAll("mcp__", claudePrefix(GATEWAY))}`;
}
