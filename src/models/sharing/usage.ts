import { randomBytes } from "node:crypto";
import { LoadoutError, type Problem, toProblem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import type { RedisLink } from "../../system/redis/link.ts";
import { type UsageLog, usageLog } from "../usage-log.ts";
import { mirror, MIRRORED_DAYS, mirroredFiles } from "./usage-mirror.ts";

const BATCH_MS = 250;
/** For what other processes wrote while they could not send it, and for a server that was emptied. */
const CATCH_UP_MS = 30_000;
/** What is left after this long at the end waits for the next process. */
const FLUSH_MS = 1000;

/** The usage log, whose files are also copied to Redis. */
export function sharedUsage(link: RedisLink, host: Host, onProblem: (problem: Problem) => void) {
  const local = usageLog(host, onProblem);
  let sending = Promise.resolve();
  let timer: NodeJS.Timeout | undefined;
  let deadline = Infinity;
  /** The era of the server that has got all days. */
  let filled: string | undefined;
  const goesOn = () => link.isUp && performance.now() < deadline;

  async function send(): Promise<void> {
    await local.flush();
    await link.start();
    if (!goesOn()) return;
    const { era } = link;
    for (const file of mirroredFiles(host, era === filled ? 1 : MIRRORED_DAYS)) {
      if (!goesOn()) return;
      await mirror(link, file, goesOn).catch((error: unknown) => {
        if (!(error instanceof LoadoutError)) onProblem(toProblem(error, file.path));
      });
    }
    if (goesOn()) filled = era;
  }

  function sendNow(): void {
    clearTimeout(timer);
    timer = undefined;
    sending = sending.then(send);
  }

  const sendSoon = () => (timer ??= setTimeout(sendNow, BATCH_MS).unref());
  const catchUp = setInterval(() => link.isUp && sendSoon(), CATCH_UP_MS).unref();
  link.watch((fault) => {
    // Even a server that kept its data may have lost its last writes.
    if (fault) filled = undefined;
    else sendSoon();
  });

  const log: UsageLog = {
    add(record) {
      // It tells two requests apart that are alike in all else, from one that was copied with its state folder.
      const marked = { ...record, nonce: randomBytes(6).toString("base64url") };
      local.add(marked);
      sendSoon();
    },
    async flush() {
      deadline = performance.now() + FLUSH_MS;
      if (timer) sendNow();
      await sending;
      deadline = Infinity;
    },
  };
  return { ...log, stop: () => clearInterval(catchUp) };
}
