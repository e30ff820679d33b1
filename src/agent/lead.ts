import { choiceIn } from "../hub/model-choice.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { LoadoutError } from "../system/errors.ts";
import type { Run } from "../system/run.ts";
import { makeAgent, windowFor } from "./agents.ts";
import { Model } from "./model.ts";
import type { AgentOptions } from "./published.ts";
import { Session } from "./session.ts";
import type { RunFolder } from "./store/run-folder.ts";
import { addTools } from "./tools/toolbox.ts";
import { type Agent, LEAD } from "./types.ts";

export function modelFor(runtime: Runtime, typed: string | undefined): string | undefined {
  return typed?.trim() || choiceIn(runtime.apis.roster().layers)?.default;
}

export const noModel = () =>
  new LoadoutError("usage", "no model is named", {
    hint: "Pass `--model PROVIDER/MODEL`, or set `model` in loadout.yaml.",
  });

/** The lead agent, with its tools and prompt. Nothing is written yet. */
export async function openLead(runtime: Runtime, options: AgentOptions, folder: RunFolder, run: Run): Promise<Agent> {
  const session = new Session(runtime, options, folder, run);
  session.follow(run);
  await addTools(session, await windowFor(session, new Model(session, options.model), run), run);
  return makeAgent(session, { name: LEAD, role: "lead", model: options.model, hooks: [session.team.leadHooks] }, run);
}
