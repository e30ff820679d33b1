import { LoadoutError } from "../../system/errors.ts";
import type { Done, Job } from "../hub-workers.ts";
import type { HubRoute } from "./route.ts";
import { ROUTES } from "./routes.ts";
import { onlyDescribed } from "./schema.ts";
import { expectedFailure, hubFailure } from "./statuses.ts";

/** For a download or a server that is still awaited when the daemon has gone. */
const GRACE_MS = 5000;

async function answer({ route: id, asked }: Job): Promise<Done> {
  const route = ROUTES.find((one) => one.id === id) as HubRoute;
  try {
    return { status: 200, body: onlyDescribed(await route.handle(asked), route.reply) as object };
  } catch (error) {
    const expected = expectedFailure(error);
    return expected ? hubFailure(expected) : { crash: (error as Error).stack ?? String(error) };
  }
}

/** The other side of `HubWorkers`. It resolves when the daemon has let go of this process. */
export function workForDaemon(): Promise<void> {
  if (!process.send) throw new LoadoutError("usage", "only the daemon runs this");
  process.on("message", ({ id, job }: { id: number; job: Job }) => {
    void answer(job).then((done) => process.connected && process.send!({ id, done }, () => {}));
  });
  process.send({ isReady: true });
  return new Promise((left) =>
    process.once("disconnect", () => {
      setTimeout(() => process.exit(), GRACE_MS).unref();
      left();
    }),
  );
}
