import { modelFor, noModel } from "../agent/lead.ts";
import { checkedOptions, checkPrompt, requireTask } from "../agent/options.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { Injection } from "../system/injection.ts";
import type { Wish } from "./types.ts";

function checkCall(runtime: Runtime, skill: string, input: unknown): void {
  // Which version answers is decided when it runs.
  const faults = runtime.skills.trusted(skill).editions.map((edition) => {
    try {
      return void edition.checkInput(input);
    } catch (error) {
      return error;
    }
  });
  if (faults.every(Boolean)) throw faults[0];
}

/** Throws for a run that could only fail, as far as that shows without starting anything. */
export function vet(runtime: Runtime, { work }: Wish, runsHere: boolean): void {
  void new Injection(work.options.inject);
  if (work.skill === undefined) {
    const { model, resume } = checkedOptions(work.options);
    requireTask(work.task, work.options);
    checkPrompt(work.task);
    if (runsHere && resume === undefined && modelFor(runtime, model) === undefined) throw noModel();
    return;
  }
  try {
    checkCall(runtime, work.skill, work.input);
  } catch (error) {
    // A daemon that only feeds workers needs no hub of its own.
    if (runsHere || runtime.skills.list().skills.length > 0) throw error;
  }
}
