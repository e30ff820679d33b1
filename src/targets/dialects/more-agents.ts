import { slug } from "../../hub/items.ts";
import { omit } from "../../system/values.ts";
import { geminiAccess } from "./access.ts";
import { agentDialect } from "./agents.ts";
import type { Dialect } from "./dialect.ts";
import { kiroAccess, rooAccess, unknownAccess } from "./more-access.ts";
import { bodyUnder, onFields, renaming, requiring, reshaped } from "./reshape.ts";
import { configWith } from "./syntax.ts";

const plain = agentDialect({ access: unknownAccess });

/** For a tool that has no place for fields which most insist on. */
function without(...keys: string[]): Dialect {
  return {
    ...plain,
    render(item, context) {
      const { native, losses } = plain.render(item, context);
      const missed = keys.filter((key) => item.fields[key] !== undefined && item.fields[key] !== context.name);
      losses.push(...missed.map((field) => ({ field, reason: "the tool has no such setting" })));
      const unwanted = keys.filter((key) => !(key in context.own));
      return { native: native && { ...native, fields: omit(native.fields, unwanted) }, losses };
    },
  };
}

/** Older modes say what they are for in `whenToUse` alone. */
const describedByUse = onFields(
  (mode) => mode,
  (mode) => ({ ...mode, description: mode.description ?? mode.whenToUse }),
);

/** An entry of a config file rather than a file. */
const ENTRY = { syntax: undefined, keyFor: slug };

export const MORE_AGENTS: Record<string, () => Dialect> = {
  "agent-md": () => plain,
  "agent-bare": () => without("name", "description"),
  "agent-tabnine": () => agentDialect({ access: geminiAccess, counterparts: { maxTurns: "max_turns" } }),
  "agent-kiro": () => agentDialect({ syntax: configWith("json", "prompt"), access: kiroAccess }),
  "agent-iflow": () =>
    reshaped(plain, [renaming({ name: "agentType", description: "whenToUse" }), bodyUnder("systemPrompt")]),
  "agent-reasonix": () => reshaped(plain, [requiring(() => ({ invocation: "manual", runAs: "subagent" }))]),
  "agent-pool": () =>
    reshaped(without("name"), [requiring(() => ({ type: "in_process" })), bodyUnder("instructions")], ENTRY),
  "agent-roo": () =>
    reshaped(
      agentDialect({ access: rooAccess }),
      [
        requiring(({ description }, name) => ({ slug: slug(name), whenToUse: description })),
        describedByUse,
        bodyUnder("roleDefinition"),
      ],
      ENTRY,
    ),
};
