import type { Run } from "../../system/run.ts";
import type { HookVerdict } from "../published.ts";
import type { Agent, Output, Use } from "../types.ts";

interface Events {
  /** A block refuses the prompt. */
  promptSubmit: { prompt: string };
  /** Before each request. A block ends the loop. */
  beforeTurn: object;
  /** A block is the call's result. */
  beforeTool: { use: Use };
  /** A block is added to the result. */
  afterTool: { use: Use; output: Output };
  beforeSummary: object;
  /** After messages have been left out. */
  afterCompaction: object;
  /** A block goes to the model, which has to go on. */
  stop: { result: string };
}

export type HookEvent<Name extends keyof Events> = Events[Name] & { agent: Agent; run: Run };

export type Hooks = {
  [Name in keyof Events]?: (event: HookEvent<Name>) => Promise<HookVerdict | void> | HookVerdict | void;
};

/** Calls the agent's hooks in their order. The first block ends the chain. */
export async function fire<Name extends keyof Events>(name: Name, event: HookEvent<Name>): Promise<HookVerdict> {
  const all: HookVerdict = {};
  for (const hooks of event.agent.hooks) {
    const { block, ask, context } = (await hooks[name]?.(event)) ?? {};
    if (context) all.context = all.context ? `${all.context}\n${context}` : context;
    all.ask ??= ask;
    if (block) return { ...all, block };
  }
  return all;
}
