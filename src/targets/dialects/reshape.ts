import type { Page } from "../../system/edit/frontmatter.ts";
import { LoadoutError } from "../../system/errors.ts";
import { tidy } from "../../system/text.ts";
import { defined, type Fields, isFields, nonEmpty, omit, sameValue, valueAt } from "../../system/values.ts";
import type { Dialect } from "./dialect.ts";

/** One reversible difference between a dialect and the one that it is built on. */
export interface Step {
  write(page: Page, name: string): Page;
  read(page: Page, name: string): Page;
}

/** A dialect that writes what `base` does, put through `steps` in order. A user's overrides are in the tool's own keys. */
export function reshaped(base: Dialect, steps: Step[], more?: Partial<Dialect>): Dialect {
  return {
    ...base,
    render(item, context) {
      const draft = base.render(item, context);
      const native = draft.native && steps.reduce((page, step) => step.write(page, context.name), draft.native);
      return { ...draft, native };
    },
    parse: (native, name) =>
      base.parse(
        steps.reduceRight((page, step) => step.read(page, name), native),
        name,
      ),
    ...more,
  };
}

type Change = (fields: Fields, name: string) => Fields;

export const onFields = (write: Change, read: Change): Step => ({
  write: ({ fields, body }, name) => ({ fields: defined(write(fields, name)), body }),
  read: ({ fields, body }, name) => ({ fields: defined(read(fields, name)), body }),
});

/** The tool's own key for each usual one. */
export function renaming(keys: Record<string, string>): Step {
  const rename = (table: Map<string, string>) => (fields: Fields) =>
    Object.fromEntries(Object.entries(fields).map(([key, value]) => [table.get(key) ?? key, value]));
  const pairs = Object.entries(keys);
  return onFields(rename(new Map(pairs)), rename(new Map(pairs.map(([usual, own]) => [own, usual]))));
}

/** These keys sit in a map of their own. */
export function nesting(parent: string, keys: string[], applies = (_fields: Fields) => true): Step {
  return onFields(
    (fields) => {
      if (!applies(fields)) return fields;
      const inner = defined(Object.fromEntries(keys.map((key) => [key, fields[key]])));
      const others = isFields(fields[parent]) ? fields[parent] : {};
      return { ...omit(fields, keys), [parent]: nonEmpty({ ...inner, ...others }) };
    },
    (fields) => {
      const inner = fields[parent];
      if (!isFields(inner)) return fields;
      const lifted = defined(Object.fromEntries(keys.map((key) => [key, valueAt(inner, [key])])));
      return { ...fields, ...lifted, [parent]: nonEmpty(omit(inner, keys)) };
    },
  );
}

/** Keys that the tool insists on. They say nothing while they have these values. */
export function requiring(usual: Change): Step {
  return onFields(
    (fields, name) => ({ ...fields, ...omit(usual(fields, name), Object.keys(fields)) }),
    (fields, name) => {
      const values = usual(fields, name);
      return Object.fromEntries(
        Object.entries(fields).filter(([key, value]) => !sameValue(valueAt(values, [key]), value)),
      );
    },
  );
}

/** The body is the value of a key. */
export function bodyUnder(key: string): Step {
  return {
    write: ({ fields, body }) => ({ fields: { ...fields, [key]: body }, body: "" }),
    read({ fields, body }) {
      const text = fields[key] ?? "";
      if (typeof text !== "string") throw new LoadoutError("invalid", `${key} should be text`);
      return { fields: omit(fields, [key]), body: [tidy(text), body].filter(Boolean).join("\n\n") };
    },
  };
}
