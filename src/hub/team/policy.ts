import * as v from "valibot";
import { lineOfKey } from "../../system/edit/config.ts";
import { LoadoutError } from "../../system/errors.ts";
import type { Defined } from "../items.ts";
import { list, ours, text, tokenCount } from "../schema.ts";
import { describeServer } from "../servers.ts";
import { maskPlainTokens } from "../tokens.ts";
import { isNamedIn, isServerAllowed, steeringKey } from "./server-patterns.ts";

/** Unlike `list`, this splits only a single line, and only at a comma before a space: an argument may hold one. */
const patterns = v.pipe(
  v.union([v.array(text), v.string()], "a list of text; put an entry that starts with * in quotes"),
  v.transform((value) => (typeof value === "string" ? value.split(/,\s/) : value).map((pattern) => pattern.trim())),
);

export const policyKeys = ours({ sources: list, servers: patterns, budget: tokenCount });

/** `policy` in one loadout.yaml. A key that is left out allows everything, and an empty list nothing. */
export interface Policy extends v.InferOutput<typeof policyKeys> {
  path: string;
  /** The text of that file. */
  source: string;
}

export const placeOfRule = ({ path, source }: Policy, rule: "sources" | "servers" | "budget") => ({
  path,
  line: lineOfKey("yaml", source, ["policy", rule]),
});

export function refusalBy(policy: Policy, rule: "sources" | "servers", what: string, advice: string): LoadoutError {
  const allowed = policy[rule]?.join(", ") || "none";
  const forms = rule === "servers" ? " (each a server's name, whole command line or address)" : "";
  const hint = `It allows${forms}: ${allowed}. ${advice}`;
  return new LoadoutError("denied", `policy.${rule} does not allow ${what}`, { ...placeOfRule(policy, rule), hint });
}

/** Every policy has to allow a server, so a hub can add to the rules below it, and never loosen them. */
export function serverRefusal(
  policies: Policy[],
  { id, fields, overrides }: Pick<Defined, "id" | "fields" | "overrides">,
  advice = "Ask whoever keeps that file to add it.",
): LoadoutError | undefined {
  for (const policy of policies) {
    if (!policy.servers || isNamedIn(policy.servers, id)) continue;
    const steering = steeringKey(fields, overrides);
    if (!steering && isServerAllowed(policy.servers, fields)) continue;
    const runs = describeServer(maskPlainTokens(fields));
    return refusalBy(policy, "servers", `${id} (${runs}${steering ? `, with ${steering}` : ""})`, advice);
  }
  return undefined;
}

/** The policy with the lowest budget. */
export const strictestBudget = (policies: Policy[]) =>
  policies.filter(({ budget }) => budget !== undefined).sort((a, b) => a.budget! - b.budget!)[0];
