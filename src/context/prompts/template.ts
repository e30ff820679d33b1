import type { Message } from "../../models/message.ts";
import type { Host } from "../../system/host.ts";
import { RunError } from "../../system/run-errors.ts";
import { type Run, warn } from "../../system/run.ts";
import type { Parameter } from "../../hub/prompts.ts";
import { didYouMean } from "../../hub/schema.ts";
import { type Fields, groupBy, valueAt } from "../../system/values.ts";
import type { Fitted, Template } from "../types.ts";
import type { Engine } from "./engine.ts";
import type { Limit, Remark } from "./jinja/job.ts";
import type { Loaded } from "./load.ts";

const PASSED: Record<Limit, string> = {
  steps: "takes more steps than a template may",
  time: "takes more time than a template may",
  memory: "needs more memory than a template may have",
  output: "writes more text than a template may",
};

/** Only what is declared reaches a template. */
export function valuesFor(prompt: string, parameters: Parameter[], given: Fields, optional: string[] = []): Fields {
  const entries = parameters.map(({ name, default: fallback }) => [name, valueAt(given, [name]) ?? fallback] as const);
  const missing = entries.flatMap(([name, value]) => (value === undefined && !optional.includes(name) ? name : []));
  const [parameter] = missing;
  if (parameter === undefined) return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  const extra = Object.keys(given).filter((key) => !parameters.some(({ name }) => name === key));
  const near = extra.find((key) => didYouMean(key, missing, "") !== "");
  const hint = near
    ? `"${near}" was given, which is not declared.`
    : "Pass a value that is not null, or declare a default.";
  const message = `prompt/${prompt} has no value for ${missing.map((name) => `"${name}"`).join(", ")}`;
  throw new RunError("MissingParameterError", message, { hint, data: { parameter, missing } });
}

/** A variable that is no parameter is a loop's or a `set`'s, and may be a part of any list or map. */
export function warnOfFigures({ measured }: Loaded, values: Fields, { compactions }: Fitted, run: Run): void {
  const hasOthers = measured.some((name) => !Object.hasOwn(values, name));
  for (const { parameter } of compactions) {
    if (measured.includes(parameter) || (hasOthers && typeof values[parameter] !== "string"))
      warn(run, `${parameter} was compacted, so a count or a total that the template makes of it is of what is left`);
  }
}

export const placed = (path: string | undefined, line: number | undefined, message: string) =>
  `${path}${line === undefined ? "" : `:${line}`}: ${message}`;

export function templateOf(engine: Engine, host: Host, loaded: Loaded, values: Fields, run: Run): Template {
  const { bundle, layers, paths, file, stated } = loaded;
  const pathOf = ({ template }: Remark) => paths[template ?? -1] ?? file;

  async function render(current: Fields): Promise<Message[]> {
    const outcome = await engine.render(host, { bundle, layers }, current, run.signal);
    if ("passed" in outcome) {
      const details = { path: paths[layers.at(-1)!.template], data: { limit: outcome.passed } };
      const hint = "Look for a loop or a repetition that runs away.";
      throw new RunError("TemplateError", `the template ${PASSED[outcome.passed]}`, { ...details, hint });
    }
    if ("fault" in outcome)
      throw new RunError("TemplateError", outcome.fault.message, {
        path: pathOf(outcome.fault),
        line: outcome.fault.line,
      });
    // What compaction has left out is no slip of the template's.
    if (Object.keys(values).every((name) => current[name] === values[name]))
      for (const remark of outcome.warnings) warn(run, placed(pathOf(remark), remark.line, remark.message));
    const texts = layers.map(({ role }, at) => ({ role, text: outcome.texts[at]! }));
    const filled = texts.filter(({ text }) => text.trim() !== "");
    return [...groupBy(filled.length > 0 ? filled : texts.slice(-1), ({ role }) => role)].map(([role, parts]) => ({
      role,
      parts: [{ type: "text", text: parts.map(({ text }) => text).join("\n\n") }],
    }));
  }

  const named = stated.parameters.flatMap(({ name, strategy }) => (strategy ? [[name, strategy] as const] : []));
  return { values, strategies: Object.fromEntries(named), render };
}
