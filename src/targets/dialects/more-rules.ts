import { slug } from "../../hub/items.ts";
import { type Activation, ACTIVATIONS, ruleFields } from "../../hub/prose.ts";
import { check, flag, list, text, theirs } from "../../hub/schema.ts";
import { nonEmpty, omit } from "../../system/values.ts";
import type { Dialect } from "./dialect.ts";
import { cursor, onOneLine, ruleDialect } from "./rules.ts";
import { lineByLine, looseRule, type Syntax } from "./syntax.ts";

/** A header in which one key says when the rule loads. */
interface ModeForm {
  syntax?: Syntax;
  key: string;
  modes: Partial<Record<Activation, string>>;
  globsKey?: string;
  /** How several globs are written. By default they are joined by commas. */
  spell?(globs: string[]): unknown;
  descriptionKey?: string;
  /** A rule that the model picks needs a name too. */
  isNamed?: true;
  /** The header is seen in people's files but not documented. So it is read and kept, while new rules get none. */
  isUnconfirmed?: true;
}

function byMode({ key, modes, globsKey = "globs", descriptionKey = "description", ...form }: ModeForm): Dialect {
  const activations = ACTIVATIONS.filter((activation) => modes[activation]);
  return ruleDialect({
    syntax: form.syntax ?? looseRule,
    activations: form.isUnconfirmed ? ["always"] : activations,
    write: ({ description, globs }, activation, summary, name) => ({
      [key]: form.isUnconfirmed && activation === "always" ? undefined : modes[activation],
      name: form.isNamed && activation === "auto" ? slug(name) : undefined,
      [descriptionKey]: onOneLine(description ?? (activation === "auto" ? summary : "")),
      [globsKey]: globs && modes.globs && (form.spell?.(globs) ?? globs.join(",")),
    }),
    read(header, name) {
      const mode = check(text, header[key] ?? "", [key]).trim();
      const globs = nonEmpty(check(list, header[globsKey] ?? [], [globsKey]));
      const description = check(text, header[descriptionKey] ?? "", [descriptionKey]);
      const stated = activations.find((activation) => modes[activation]?.toLowerCase() === mode.toLowerCase());
      // A mode that the hub lacks, such as "off", must not make a rule always-on elsewhere.
      const implied = mode ? "manual" : globs && modes.globs ? "globs" : "always";
      const activation = stated === "globs" && !globs ? "manual" : (stated ?? implied);
      const usual = [
        globsKey,
        descriptionKey,
        ...(stated ? [key] : []),
        ...(header.name === slug(name) ? ["name"] : []),
      ];
      return { fields: ruleFields(activation, globs, description), own: omit(header, usual) };
    },
  });
}

/** A header in which globs scope a rule, while `alwaysApply` overrules them. */
function byFlag(globsKey: string, isAlwaysByDefault: boolean): Dialect {
  const header = theirs({ description: text, alwaysApply: flag });
  return ruleDialect({
    syntax: looseRule,
    activations: ["always", "globs"],
    write: ({ description, globs }, activation) => ({
      description: globs && description,
      [globsKey]: globs,
      alwaysApply: activation === "always",
    }),
    read(fields) {
      const { description, alwaysApply, ...own } = check(header, omit(fields, [globsKey]));
      const globs = nonEmpty(check(list, fields[globsKey] ?? [], [globsKey]));
      const isAlways = alwaysApply ?? (isAlwaysByDefault || (!globs && !("regex" in own)));
      return { fields: ruleFields(isAlways ? "always" : globs ? "globs" : "manual", globs, description), own };
    },
  });
}

const plain = ruleDialect({
  activations: ["always"],
  write: () => ({}),
  read: (header) => ({ fields: {}, own: header }),
});

const TRIGGER = {
  key: "trigger",
  modes: { always: "always_on", globs: "glob", auto: "model_decision", manual: "manual" },
};

export const MORE_RULES: Record<string, () => Dialect> = {
  "rule-plain": () => plain,
  "rule-aider": () => plain,
  "rule-trae": () => cursor,
  "rule-continue": () => byFlag("globs", false),
  "rule-codebuddy": () => byFlag("paths", true),
  "rule-trigger": () => byMode(TRIGGER),
  "rule-qoder": () => byMode({ ...TRIGGER, globsKey: "glob", isUnconfirmed: true }),
  "rule-kiro": () =>
    byMode({
      key: "inclusion",
      modes: { always: "always", globs: "fileMatch", auto: "auto", manual: "manual" },
      globsKey: "fileMatchPattern",
      spell: (globs) => (globs.length === 1 ? globs[0] : globs),
      isNamed: true,
    }),
  "rule-augment": () =>
    byMode({ key: "type", modes: { always: "always_apply", auto: "agent_requested", manual: "manual" } }),
  "rule-jetbrains": () =>
    byMode({
      syntax: lineByLine,
      key: "apply",
      modes: { always: "always", globs: "by file patterns", auto: "by model decision", manual: "manually" },
      globsKey: "patterns",
      descriptionKey: "instructions",
    }),
};
