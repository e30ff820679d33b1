import { createContext, Script } from "node:vm";
import type { Job, Outcome } from "./job.ts";
import { render } from "./render.ts";

// The engine's process. It ends when its parent does, since only their channel keeps it running.

const call = new Script("work()");
const context = createContext({});

/** The deadline is kept here, so that it holds even if the parent was killed. `vm` is used for its timer alone. */
function inTime(job: Job): Outcome {
  try {
    return call.runInContext(Object.assign(context, { work: () => render(job) }), {
      timeout: job.deadlineMs,
    }) as Outcome;
  } catch (error) {
    if ((error as { code?: string }).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return { passed: "time" };
    throw error;
  }
}

process.on("message", (job: Job) => process.send!(inTime(job)));
