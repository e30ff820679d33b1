import { Environment } from "minijinja-js";
import { Recent } from "../../../system/recent.ts";
import { cached, type Fields, pick, sumBy } from "../../../system/values.ts";
import { type Filter, FILTERS } from "./filters.ts";
import type { Bundle, Job, Outcome, Remark } from "./job.ts";
import { KeyOrder, plain } from "./key-order.ts";
import { METHODS, OPERATORS } from "./methods.ts";
import { str, useKeyOrder } from "./python.ts";
import { asciiName } from "./tokens.ts";

const MOST_BUNDLES = 50;
const MOST_WARNINGS = 10;

/** What the render in hand has met. */
let met: { place?: Omit<Remark, "message">; fault?: Remark; warnings: Map<string, Remark> } = { warnings: new Map() };

/** An exception that reaches MiniJinja corrupts it, so a fault is noted and the render left to run out. */
const caught =
  (name: string, filter: Filter): Filter =>
  (...given) => {
    try {
      return met.fault ? undefined : plain(filter(...given));
    } catch (error) {
      met.fault = { ...met.place, message: `${name} failed: ${(error as Error).message}` };
      return undefined;
    }
  };

/** One that `isTraced` reports each tag as it gets there, since MiniJinja tells no place inside an included template. */
function compile({ codes, names, parents }: Bundle, isTraced: boolean): Environment {
  const environment = new Environment();
  environment.enablePyCompat();
  environment.keepTrailingNewline = true;
  environment.removeGlobal("debug");
  const [numbers, replaced] = [new Map(names), new Map<unknown, number>(parents)];
  // Templates are registered as bare numbers, since MiniJinja escapes HTML by a name's ending.
  const template: Filter = (name, child) =>
    Array.isArray(name) ? name.map((one) => template(one)) : `${replaced.get(child) ?? numbers.get(str(name)) ?? "?"}`;
  for (const [name, filter] of Object.entries(FILTERS)) environment.addFilter(name, caught(name, filter));
  for (const [name, method] of Object.entries({ ...METHODS, ...OPERATORS, template }))
    environment.addFilter(`__${name}`, caught(name, method));
  environment.addGlobal("__at", (at: number, line: number) => ((met.place = { template: at, line }), ""));
  environment.addGlobal("__absent", (at: number, line: number, path: string) => {
    const message = `${path} is undefined, and prints as nothing`;
    if (met.warnings.size < MOST_WARNINGS) met.warnings.set(`${at} ${line} ${path}`, { template: at, line, message });
    return "";
  });
  for (const [at, code] of codes.entries()) {
    const marked = code.replaceAll("{#@self#}", `${at}`);
    met.place = { template: at };
    environment.addTemplate(`${at}`, isTraced ? marked.replace(/\{#@(\d+)#\}/g, `{{ __at(${at}, $1) }}`) : marked);
  }
  return environment;
}

const compiled = new Recent<string, Environment>(MOST_BUNDLES);

function reasonOf({ message }: Error): string {
  const reason = message.split("\n")[0]!.replace(/ \(in \d+:\d+\)$/, "");
  if (reason.startsWith("template not found")) return "the template that this names is not in prompts/";
  const isHidden = reason.startsWith("could not render");
  return isHidden
    ? "this cannot be evaluated: a value is undefined or of the wrong type, or it repeats without end"
    : reason;
}

function attempt(job: Job, values: Fields, isTraced: boolean): Outcome {
  met = { warnings: new Map() };
  try {
    const environment = cached(compiled, `${job.bundle.key} ${isTraced}`, () => compile(job.bundle, isTraced));
    environment.fuel = job.fuel;
    const texts = job.layers.map(({ template, needs }) => {
      const named = Object.entries(needs ? pick(values, needs) : values).map(([name, one]) => [asciiName(name), one]);
      return environment.renderTemplate(`${template}`, Object.fromEntries(named));
    });
    if (sumBy(texts, ({ length }) => length) > job.mostLetters) return { passed: "output" };
    return met.fault ? { fault: met.fault } : { texts, warnings: [...met.warnings.values()] };
  } catch (error) {
    // MiniJinja's own errors are plain. Any other is a trap: no memory is left, or no stack.
    if ((error as Error).name !== "Error") return { passed: "memory" };
    const message = reasonOf(error as Error);
    return message.includes("out of fuel") ? { passed: "steps" } : { fault: met.fault ?? { ...met.place, message } };
  }
}

export function render(job: Job): Outcome {
  const values = JSON.parse(job.values) as Fields;
  useKeyOrder(new KeyOrder(values, job.bundle.keyOrders));
  const outcome = attempt(job, values, false);
  return "fault" in outcome ? attempt(job, values, true) : outcome;
}
