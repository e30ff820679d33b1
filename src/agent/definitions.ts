import type { Defined } from "../hub/items.ts";
import { choiceIn, splitModel, type Tier, TIERS } from "../hub/model-choice.ts";
import { type Effect, parseRule } from "../hub/permissions.ts";
import type { AgentFields } from "../hub/prose.ts";
import { didYouMean, splitList } from "../hub/schema.ts";
import { modelsOf } from "../models/roster.ts";
import { attempt } from "../system/errors.ts";
import { RunError } from "../system/run-errors.ts";
import { type Run, warn } from "../system/run.ts";
import { facetsOf } from "./gates/facets.ts";
import { Matcher } from "./gates/rules.ts";
import type { Subject } from "./gates/subject.ts";
import type { Model } from "./model.ts";
import type { Session } from "./session.ts";
import type { Agent, Tool } from "./types.ts";

// What a subagent's definition in the hub means here. It is written in Claude Code's vocabulary.

/** Names for a subagent with no definition, unless the hub has one of that name. */
const GENERAL = ["", "general", "general-purpose"];

/** Tools that earlier versions of Claude Code had. */
const SAME_AS = new Map([
  ["MultiEdit", "Edit"],
  ["LS", "Glob"],
]);

export const nameOf = ({ name, fields }: Defined) => (fields as AgentFields).name ?? name;

export function definitionOf({ outfit: { subagents } }: Session, typed = ""): Defined | undefined {
  const wanted = typed
    .trim()
    .toLowerCase()
    .replace(/^agent\//, "");
  const found = subagents.findLast((one) => [nameOf(one), one.name].some((name) => name.toLowerCase() === wanted));
  if (found || GENERAL.includes(wanted)) return found;
  throw new RunError("NotFoundError", `there is no subagent named ${typed}`, {
    hint: didYouMean(typed, [...subagents.map(nameOf), "general"]),
  });
}

/** What a rule such as `subagent(NAME)` is matched against: its file's name, and the one in it. */
export const subjectOf = (definition: Defined | undefined): Subject => ({
  kind: "name",
  text: definition ? nameOf(definition) : "general",
  aliases: definition ? [definition.name] : GENERAL.slice(1),
});

/** An alias, `provider/model`, one of the hub's tiers, or another model at the parent's provider. */
export function modelIn(definition: Defined | undefined, { runtime }: Session, parent: Model, run: Run): string {
  const typed = (definition?.fields as AgentFields | undefined)?.model?.trim();
  if (!typed || typed.toLowerCase() === "inherit") return parent.name;
  const roster = runtime.apis.roster();
  if (splitModel(modelsOf(roster, typed)[0]!)) return typed;
  const tier = typed.toLowerCase() as Tier;
  if (!TIERS.includes(tier)) return `${parent.provider}/${typed}`;
  const chosen = choiceIn(roster.layers)?.[tier];
  if (!chosen)
    warn(
      run,
      `${definition!.id} asks for ${typed}, which is no alias and no tier in loadout.yaml, so it gets ${parent.name}`,
    );
  return chosen ?? parent.name;
}

export function skillsIn({ fields: { skills } }: Defined): string[] {
  return typeof skills === "string" ? splitList(skills) : Array.isArray(skills) ? skills.map(String) : [];
}

/** Which tools its `tools` and `disallowedTools` leave it, and which of their calls. They grant nothing. */
export function limitsIn(definition: Defined | undefined, session: Session) {
  const { tools, disallowedTools = [] } = (definition?.fields ?? {}) as AgentFields;
  const matchers = (entries: string[], effect: Effect) =>
    entries
      .flatMap((entry) => entry.match(/[^\s(]+(?:\s*\(.*?\)(?=\s|$))?/gs) ?? [])
      .map((entry) => {
        // A name that is no rule may be that of a program's own tool.
        const rule = attempt([], "", () => parseRule(SAME_AS.get(entry) ?? entry)) ?? { text: entry, tool: entry };
        return new Matcher(rule, effect, "project", session.places);
      });
  const [allowed, refused] = [tools && matchers(tools, "allow"), matchers(disallowedTools, "deny")];
  const isWhole = ({ rule }: Matcher) => rule.pattern === undefined;
  const lists = (tool: Tool) => (matcher: Matcher) => matcher.names([tool.name, ...(tool.aliases ?? [])]);
  const isNeeded = ({ name }: Tool) =>
    name === "job"
      ? allowed?.some(({ rule }) => rule.tool === "Bash")
      : (name === "search_tools" || name === "call_tool") && allowed?.some(({ rule }) => rule.tool.startsWith("mcp__"));
  const offers = (tool: Tool) =>
    (!allowed || allowed.some(lists(tool)) || isNeeded(tool) === true) && !refused.filter(isWhole).some(lists(tool));
  const all = [...session.tools.values()];
  const lacking = (allowed ?? []).filter(
    (one) => !one.rule.tool.startsWith("mcp__") && !all.some((tool) => lists(tool)(one)),
  );

  const forbids: Agent["forbids"] = (use) => {
    const facets = facetsOf(session.runtime.host, session.places, use);
    const own = allowed?.filter(lists(use.tool)) ?? [];
    const fits = () =>
      facets.every(
        (facet) =>
          facet.certainty === "guessed" ||
          (facet.isFree === true && use.tool.name === "bash") ||
          allowed!.some((one) => one.covers(facet)),
      );
    const isAllowed = offers(use.tool) && (own.length === 0 || own.some(isWhole) || fits());
    const isRefused = refused.some((one) => !isWhole(one) && facets.some((facet) => one.covers(facet)));
    return isAllowed && !isRefused
      ? undefined
      : `Denied: the definition of ${definition!.id} does not allow this call.`;
  };
  return { offers, refused, lacking: lacking.map(({ rule }) => rule.tool), forbids: definition && forbids };
}
