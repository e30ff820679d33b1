import type { Compaction } from "../context/types.ts";
import { coerce } from "../mcp/gateway/coerce.ts";
import type { Message } from "../models/message.ts";
import { plainMessage } from "../models/wire/media.ts";
import { type Fields, valueAt } from "../system/values.ts";
import { traced } from "./outcome.ts";
import type { RunOptions, Runtime } from "./runtime.ts";
import { healthReport } from "./services/health-report.ts";

export interface SkillRequest extends RunOptions {
  name: string;
  input?: Fields;
  /** Typed as text, and put over `input` in the types that the schema wants. */
  pairs?: [key: string, text: string][];
  /** Flags that Loadout has taken for its own. A skill with a field of such a name, which is not given otherwise, gets it too. */
  ownFlags?: [key: string, text: string][];
}

export interface PromptRequest extends RunOptions {
  name: string;
  data?: Fields;
  model?: string;
  window?: number;
}

export interface RenderedPrompt {
  messages: { role: Message["role"]; content: string }[];
  tokens: number;
  estimated: boolean;
  compactions: Compaction[];
  /** Null where none is known. */
  window: number | null;
  model?: string;
  version?: string;
}

/** A flag is written with hyphens, where Python's names have underscores. */
function inputOf(pairs: [key: string, text: string][], schema: Fields): Fields {
  const fieldOf = (key: string) =>
    [key, key.replaceAll("-", "_")].find((one) => valueAt(schema, ["properties", one])) ?? key;
  return coerce(
    pairs.map(([key, text]) => [fieldOf(key), text]),
    schema,
  );
}

/** What the CLI, the daemon's routes, the MCP tools and the library can ask of a runtime. Each gives plain JSON. */
export const OPERATIONS = {
  callSkill: (runtime: Runtime, { name, input = {}, pairs = [], ownFlags = [], ...options }: SkillRequest) =>
    traced(runtime, `skill call ${name}`, options, (run) => {
      if (pairs.length + ownFlags.length === 0) return runtime.skills.call(name, input, run);
      const schema = runtime.skills.find(name).input;
      const given = { ...input, ...inputOf(pairs, schema) };
      const shared = ownFlags.filter(([key]) => valueAt(schema, ["properties", key]) && !Object.hasOwn(given, key));
      return runtime.skills.call(name, { ...given, ...inputOf(shared, schema) }, run);
    }),

  renderPrompt: (runtime: Runtime, { name, data = {}, model, window, ...options }: PromptRequest) =>
    traced(runtime, `prompt render ${name}`, options, async (run): Promise<RenderedPrompt> => {
      const rendered = await runtime.prompts.render(name, data, run, { over: { model, window } });
      const { tokens, estimated, compactions, version } = rendered;
      return {
        messages: rendered.messages.map(plainMessage),
        tokens,
        estimated,
        compactions,
        window: Number.isFinite(rendered.window) ? rendered.window : null,
        model: rendered.model,
        version,
      };
    }),

  health: (runtime: Runtime, options: RunOptions) =>
    traced(runtime, "health", options, (run) => healthReport(runtime, run)),
};

export type Operation = keyof typeof OPERATIONS;
export type RequestOf<O extends Operation> = Parameters<(typeof OPERATIONS)[O]>[1];
export type OutcomeOf<O extends Operation> = Awaited<ReturnType<(typeof OPERATIONS)[O]>>;

export function operate<O extends Operation>(runtime: Runtime, operation: O, request: RequestOf<O>) {
  const run = OPERATIONS[operation] as (runtime: Runtime, request: RequestOf<O>) => Promise<OutcomeOf<O>>;
  return run(runtime, request);
}
