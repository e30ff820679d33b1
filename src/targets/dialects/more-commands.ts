import { slug } from "../../hub/items.ts";
import { summaryOf } from "../../hub/prose.ts";
import { omit } from "../../system/values.ts";
import { ARGUMENTS, commandDialect, opencode, WITH_HINT } from "./commands.ts";
import type { Dialect } from "./dialect.ts";
import { requiring, reshaped, type Step } from "./reshape.ts";
import { configWith } from "./syntax.ts";

/** The tool insists on a description, so the first line stands in for a missing one. */
const described: Step = {
  write: ({ fields, body }, name) => ({ fields: { description: summaryOf(body, name), ...fields }, body }),
  read: ({ fields, body }, name) => ({
    fields: fields.description === summaryOf(body, name) ? omit(fields, ["description"]) : fields,
    body,
  }),
};

const recipe = (template?: RegExp) =>
  reshaped(commandDialect({ syntax: configWith("yaml", "prompt"), keys: ["description"], template }), [
    described,
    requiring((_fields, name) => ({ version: "1.0.0", title: name })),
  ]);

export const MORE_COMMANDS: Record<string, () => Dialect> = {
  "cmd-bare": () => commandDialect({ keys: [] }),
  "cmd-codex": () => commandDialect({ keys: WITH_HINT, all: ARGUMENTS, countsFrom: 1 }),
  "cmd-reasonix": () => commandDialect({ keys: WITH_HINT, all: ARGUMENTS }),
  "cmd-continue": () =>
    reshaped(commandDialect({ keys: ["description"] }), [
      requiring((_fields, name) => ({ name: slug(name), invokable: true })),
    ]),
  "cmd-goose": () => ({
    ...recipe(),
    // A recipe is a template, which only one that declares parameters means to be.
    render: (item, context) => recipe(context.own.parameters ? undefined : /\{(?=[{%#])/g).render(item, context),
  }),
  "cmd-kilo": () => ({
    ...opencode,
    render: (item, context) =>
      context.name === "goal"
        ? { losses: [{ field: "name", reason: "a command of this name stops the tool loading any; not written" }] }
        : opencode.render(item, context),
  }),
};
