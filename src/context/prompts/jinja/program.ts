import { tookTooLong, withinPatience } from "../../../system/patience.ts";
import type { Job, Outcome } from "./job.ts";
import { render } from "./render.ts";

// The engine's process. It ends when its parent does, since only their channel keeps it running.

/** The deadline is kept here, so that it holds even if the parent was killed.  */
function inTime(job: Job): Outcome {
  try {
    return withinPatience(job.deadlineMs, () => render(job));
  } catch (error) {
    if (tookTooLong(error)) return { passed: "time" };
    throw error;
  }
}

process.on("message", (job: Job) => process.send!(inTime(job)));
