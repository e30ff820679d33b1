import {
  type Activation,
  ACTIVATIONS,
  activationOf,
  matchesEverything,
  type RuleFields,
  ruleFields,
  summaryOf,
} from "../../hub/prose.ts";
import { check, flag, list, text, theirs } from "../../hub/schema.ts";
import { defined, type Fields, nonEmpty } from "../../system/values.ts";
import { type Dialect, unsupported } from "./dialect.ts";
import { cursorRule, markdown, type Syntax } from "./syntax.ts";

/** A rule's description matters only where the model decides by it, so leaving it out elsewhere loses nothing. */
export const RULE_FIELDS = ["description", "globs", "activation"];

interface RuleForm {
  syntax?: Syntax;
  activations: readonly Activation[];
  write(rule: RuleFields, activation: Activation, summary: string, name: string): Fields;
  read(header: Fields, name: string): { fields: RuleFields; own: Fields };
}

export function ruleDialect(form: RuleForm): Dialect {
  return {
    syntax: form.syntax ?? markdown,
    offers: (fields) => form.activations.includes(activationOf(fields)),
    render({ fields, body }, { name, own }) {
      const activation = activationOf(fields);
      const header = defined(form.write(fields, activation, summaryOf(body, name), name));
      if (activationOf(form.read(header, name).fields) !== activation) return { losses: [] };
      return { native: { fields: { ...header, ...own }, body }, losses: unsupported(fields, RULE_FIELDS) };
    },
    parse: ({ fields, body }, name) => ({ ...form.read(fields, name), body }),
  };
}

const pathsHeader = theirs({ description: text, paths: list });

export const paths = ruleDialect({
  activations: ["always", "globs"],
  write: ({ description, globs }) => ({ description: globs && description, paths: globs }),
  read(header) {
    const { description, paths: globs, ...own } = check(pathsHeader, header);
    return { fields: ruleFields(nonEmpty(globs) ? "globs" : "always", globs, description), own };
  },
});

export const onOneLine = (words: string) =>
  words.replace(/\s+/g, (gap) => (gap.includes("\n") ? " " : gap)) || undefined;

const cursorHeader = theirs({ description: text, globs: list, alwaysApply: flag });

export const cursor = ruleDialect({
  syntax: cursorRule,
  activations: ACTIVATIONS,
  write: ({ description, globs }, activation, summary) => ({
    // Cursor reads its header line by line, and takes any description as leave for the model to decide.
    description: activation === "manual" ? undefined : onOneLine(description ?? (activation === "auto" ? summary : "")),
    globs: globs?.join(","),
    alwaysApply: activation === "always",
  }),
  read(header) {
    const { description, globs, alwaysApply, ...own } = check(cursorHeader, header);
    const activation = alwaysApply ? "always" : nonEmpty(globs) ? "globs" : description?.trim() ? "auto" : "manual";
    return { fields: ruleFields(activation, globs, description), own };
  },
});

const copilotHeader = theirs({ description: text, applyTo: list });

export const copilot = ruleDialect({
  // Without applyTo, VS Code attaches a file only on request, while Copilot CLI always sends it.
  activations: ["always", "globs"],
  write: ({ description, globs }, activation) => ({
    description: activation === "manual" ? undefined : description,
    // `**/**` matches what `**` does, without turning a rule by path into an always-on one.
    applyTo:
      activation === "always" ? "**" : globs?.map((glob) => (matchesEverything([glob]) ? "**/**" : glob)).join(","),
  }),
  read(header) {
    const { description, applyTo, ...own } = check(copilotHeader, header);
    const unscoped = description?.trim() ? "auto" : "manual";
    const activation = !applyTo?.length ? unscoped : matchesEverything(applyTo) ? "always" : "globs";
    return { fields: ruleFields(activation, applyTo, description), own };
  },
});
