import type { Version } from "../../hub/callables/types.ts";
import { attempt } from "../../system/errors.ts";
import { type InjectedKind, Injection } from "../../system/injection.ts";
import { asFields, requiredOf } from "../../system/json-schema/keywords.ts";
import { type ErrorJson, errorJson, RunError } from "../../system/run-errors.ts";
import { type Fields, unique, valueAt } from "../../system/values.ts";
import type { Runtime } from "../runtime.ts";
import { MemoryCache } from "./cache.ts";

export type Fault = "MCPError" | "APIError" | "TokenLimitExceededError";

export interface TestCase {
  version: string;
  /** Counted from 1. */
  example: number;
  /** None for the plain run. */
  fault?: Fault;
  /** `unreached`: the example never made the call that would fail. `inapplicable`: the skill cannot meet the fault. */
  outcome: "passed" | "failed" | "unreached" | "inapplicable";
  /** The outcome in words, such as "has no fallback for MCPError". */
  detail: string;
  error?: ErrorJson;
  /** None for a case that was not run. */
  trace_id?: string;
}

export interface TestReport {
  skill: string;
  passed: boolean;
  cases: TestCase[];
  warnings: string[];
}

const FAULTS: { fault: Fault; kind: InjectedKind; through: string; lacking: string }[] = [
  { fault: "MCPError", kind: "mcp", through: "mcp", lacking: "uses no MCP server" },
  { fault: "APIError", kind: "api", through: "api", lacking: "uses no API" },
  { fault: "TokenLimitExceededError", kind: "token_limit", through: "api", lacking: "uses no model and no prompt" },
];

/** Each place at which to start failing costs a real run, so a long run is tried at this many, and at its last. */
const MOST_PLACES = 10;

/** The calls of one kind fail, once so many have been spared. */
interface Breakdown {
  kind: InjectedKind;
  spared: number;
}

/** Counts the calls of a run that could be made to fail. */
class Watched extends Injection {
  readonly reached = new Map<InjectedKind, number>();
  readonly #breakdown: Breakdown | undefined;

  constructor(breakdown?: Breakdown) {
    super();
    this.#breakdown = breakdown;
  }

  /** The plain run too is a test, and says nothing of a version's error rate. */
  override get isActive(): boolean {
    return true;
  }

  override strikes(kind: InjectedKind): boolean {
    const before = this.reached.get(kind) ?? 0;
    this.reached.set(kind, before + 1);
    return kind === this.#breakdown?.kind && before >= this.#breakdown.spared;
  }
}

/** Failing its own, one that is made of each field's first example or default, if its fields are known. */
function examplesOf({ examples, input }: Version): Fields[] {
  const fields = Object.entries(asFields(input.properties));
  const firsts = fields.flatMap(([name, field]) => {
    const own = valueAt(field, ["examples"]);
    return Array.isArray(own) && own.length > 0 ? [[name, own[0] as unknown] as const] : [];
  });
  const made = Object.fromEntries(firsts);
  const isGiven = (name: string) =>
    Object.hasOwn(made, name) || valueAt(input, ["properties", name, "default"]) !== undefined;
  return examples.length === 0 && input.properties !== undefined && requiredOf(input).every(isGiven)
    ? [made]
    : examples;
}

/** The kinds of all that it depends on, also through other skills. */
function kindsBelow({ skills }: Runtime, { dependencies }: Version): Set<string> {
  const all = new Map(dependencies.map(({ kind, name }) => [`${kind}/${name}`, { kind, name }]));
  for (const { kind, name } of all.values()) {
    const below = kind === "skill" ? attempt([], name, () => skills.find(name).dependencies) : [];
    for (const one of below ?? []) all.set(`${one.kind}/${one.name}`, one);
  }
  return new Set([...all.values()].map(({ kind }) => kind));
}

async function rehearse(
  runtime: Runtime,
  name: string,
  version: string,
  input: Fields,

  breakdown?: Breakdown,
) {
  const injection = new Watched(breakdown);
  const run = { ...runtime.begin("skill test"), injection };
  const outcome = { reached: injection.reached, trace_id: run.span.traceId, warnings: run.warnings };
  try {
    await runtime.skills.call(name, input, run, { version, rehearsal: { cache: new MemoryCache() } });
    run.span.end();
    return { ...outcome, error: undefined };
  } catch (error) {
    run.span.end(error);
    return { ...outcome, error: errorJson(error) };
  }
}

type Rehearsal = Omit<Awaited<ReturnType<typeof rehearse>>, "warnings">;

/** A fallback for the first call hides the later ones, so each gets its turn. Gives the first run that fails, or else the first. */
async function breakDown(kind: InjectedKind, calls: number, run: (breakdown: Breakdown) => Promise<Rehearsal>) {
  const first = { ...(await run({ kind, spared: 0 })), spared: 0 };
  if (first.error) return first;
  for (let spared = 1; spared < calls; spared++) {
    if (spared >= MOST_PLACES && spared < calls - 1) continue;
    const later = await run({ kind, spared });
    if (later.error) return { ...later, spared };
  }
  return first;
}

function verdict(
  fault: Fault,
  kind: InjectedKind,
  { reached, spared, error }: Rehearsal & { spared: number },
): Pick<TestCase, "outcome" | "detail"> {
  const isReached = (reached.get(kind) ?? 0) > spared;
  const place = spared > 0 ? ` in its call ${spared + 1}` : "";
  if (isReached && error) return { outcome: "failed", detail: `has no fallback for ${fault}${place}` };
  if (isReached) return { outcome: "passed", detail: `has a fallback for ${fault}` };
  if (error) return { outcome: "failed", detail: `failed before it could meet ${fault}` };
  return { outcome: "unreached", detail: `this example makes no call that could raise ${fault}` };
}

/**
 * Each case is a trace of its own. It throws for a skill that is unknown, broken or untrusted, or has no examples.
 * `input` stands in for those.
 */
export async function testSkill(runtime: Runtime, name: string, input?: Fields): Promise<TestReport> {
  const { skill, problem } = runtime.skills.trusted(name);
  if (problem) throw new RunError("ConfigError", `${skill.id} cannot be tested: ${problem.message}`, problem);
  const plans = skill.versions.map((one) => ({ one, examples: input ? [input] : examplesOf(one) }));
  if (plans.some(({ examples }) => examples.length === 0))
    throw new RunError("ConfigError", `${skill.id} has no example input to be tested with`, {
      path: skill.file,
      hint: "List some under `examples`, such as [{ query: hello }], or give one with --input.",
    });
  const [cases, warnings]: [TestCase[], string[]] = [[], []];
  for (const { one, examples } of plans) {
    const kinds = kindsBelow(runtime, one);
    for (const [at, example] of examples.entries()) {
      const of = { version: one.version, example: at + 1 };
      const run = async (breakdown?: Breakdown) => {
        const { warnings: own, ...outcome } = await rehearse(runtime, name, one.version, example, breakdown);
        warnings.push(...own);
        return outcome;
      };
      const { reached, ...plain } = await run();
      const detail = plain.error ? "fails with no fault injected" : "runs";
      cases.push({ ...of, outcome: plain.error ? "failed" : "passed", detail, ...plain });
      for (const { fault, kind, through, lacking } of FAULTS) {
        const calls = plain.error ? 0 : (reached.get(kind) ?? 0);
        const met = kinds.has(through) || reached.has(kind) ? await breakDown(kind, calls, run) : undefined;
        const { error, trace_id } = met ?? {};
        const inapplicable = { outcome: "inapplicable", detail: `cannot meet ${fault}, since it ${lacking}` } as const;
        cases.push({
          ...of,
          fault,
          ...(met ? verdict(fault, kind, met) : inapplicable),
          error,
          trace_id,
        });
      }
    }
  }
  return {
    skill: skill.name,
    passed: cases.every(({ outcome }) => outcome !== "failed"),
    cases,
    warnings: unique(warnings),
  };
}
