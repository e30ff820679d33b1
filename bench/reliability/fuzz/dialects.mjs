import { LoadoutError } from "../../../src/system/errors.ts";
import { canonical, isFields, jsonIn } from "../../../src/system/values.ts";
import { DIALECTS } from "../../../src/targets/dialects/index.ts";
import { onOneLine } from "../../../src/targets/dialects/rules.ts";
import { parse, render } from "../../../test/dialects/helpers.ts";
import { NATIVE } from "../../../test/dialects/natives.ts";
import { damaged } from "./inputs.mjs";
import { refuse, same, surely } from "./run.mjs";

/** The first line names the dialect, and the rest is its file, or its entry as JSON. */
function nativeOf(id, pick) {
  const [{ syntax }, [native]] = [DIALECTS[id], NATIVE[id]];
  if (!syntax) return `${id}\n${JSON.stringify(damaged(native, pick), null, 1)}`;
  const { fields, body } = syntax.read(native);
  try {
    return `${id}\n${pick(native, syntax.write({ fields: damaged(fields, pick), body: body + pick.noise() }))}`;
  } catch (error) {
    if (error instanceof LoadoutError) return `${id}\n${native}`;
    throw error;
  }
}

function read(text) {
  const [id] = text.split("\n", 1);
  if (!Object.hasOwn(NATIVE, id)) refuse();
  const rest = text.slice(id.length + 1);
  const native = DIALECTS[id].syntax ? rest : jsonIn(rest);
  if (native !== rest && !isFields(native)) refuse();
  return { id, ...parse(id, native) };
}

function check(_, __, { id, fields, body, own }) {
  const { value, lost } = render(id, fields, body, { own });
  if (value === undefined || lost.length > 0) return;
  const again = surely("what is rendered can be parsed", () => parse(id, value), value);
  // A tool may need a field that is then made up, such as a description.
  const kept = Object.fromEntries(Object.keys(fields).map((key) => [key, again.fields[key]]));
  // Many tools read a rule's header line by line, so its description may be folded onto one.
  if (id.startsWith("rule-") && fields.description && kept.description === onOneLine(fields.description))
    kept.description = fields.description;
  same(canonical(kept), canonical(fields), "fields come back unless a loss is reported", value);
}

export const DIALECT_TARGETS = Object.entries({
  mcp: "servers",
  rule: "rules",
  agent: "subagents",
  cmd: "commands",
}).map(([prefix, kind]) => {
  const ids = Object.keys(DIALECTS).filter((id) => id.startsWith(`${prefix}-`));
  return {
    name: `dialects of ${kind}`,
    cases: 4000,
    make: (pick) => nativeOf(pick(...ids), pick),
    read,
    check,
  };
});
