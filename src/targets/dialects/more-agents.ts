import { slug } from "../../hub/items.ts";
import { omit } from "../../system/values.ts";
import { geminiAccess } from "./access.ts";
import { agentDialect } from "./agents.ts";
import type { Dialect } from "./dialect.ts";
import { kiroAccess, rooAccess, unknownAccess } from "./more-access.ts";
import { bodyUnder, onFields, renaming, requiring, reshaped } from "./reshape.ts";
import { configWith } from "./syntax.ts";

const plain = agentDialect({ access: unknownAccess });

const without = (...keys: string[]) =>
  onFields(
    (fields) => omit(fields, keys),
    (fields) => fields,
  );

const promptOnly = reshaped(plain, [without("name", "description")]);

const bare: Dialect = {
  ...promptOnly,
  render(item, context) {
    const draft = promptOnly.render(item, context);
    if (item.fields.description) draft.losses.push({ field: "description", reason: "the tool has no such setting" });
    return draft;
  },
};

/** An entry of a config file rather than a file. */
const ENTRY = { syntax: undefined, keyFor: slug };

export const MORE_AGENTS: Record<string, Dialect> = {
  "agent-md": plain,
  "agent-bare": bare,
  "agent-tabnine": agentDialect({ access: geminiAccess, counterparts: { maxTurns: "max_turns" } }),
  "agent-kiro": agentDialect({ syntax: configWith("json", "prompt"), access: kiroAccess }),
  "agent-iflow": reshaped(plain, [
    renaming({ name: "agentType", description: "whenToUse" }),
    bodyUnder("systemPrompt"),
  ]),
  "agent-reasonix": reshaped(plain, [requiring(() => ({ invocation: "manual", runAs: "subagent" }))]),
  "agent-pool": reshaped(
    plain,
    [without("name"), requiring(() => ({ type: "in_process" })), bodyUnder("instructions")],
    ENTRY,
  ),
  "agent-roo": reshaped(
    agentDialect({ access: rooAccess }),
    [requiring(({ description }, name) => ({ slug: slug(name), whenToUse: description })), bodyUnder("roleDefinition")],
    ENTRY,
  ),
};
