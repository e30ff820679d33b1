import { textOf } from "../models/wire/media.ts";
import { RunError } from "../system/run-errors.ts";
import type { Run } from "../system/run.ts";
import { runCalls } from "./calls.ts";
import { addPrompt, tell } from "./compaction/room.ts";
import { begunIn, GO_ON, MOST_CONTINUATIONS } from "./cut-off.ts";
import { atLimit, type Ending, reasonFor, Stop } from "./ending.ts";
import { fire } from "./hooks/hooks.ts";
import { nextReply } from "./reply.ts";
import type { Agent } from "./types.ts";

const blocked = (why: string) => new Stop("blocked", new RunError("PermissionDeniedError", why));

/** For a teammate, whose turns add up and whose tasks follow each other. */
interface Stint {
  turnsBefore?: number;
  isPassing?: boolean;
}

/**
 * The loop: asks the model and runs its calls, until a reply has none. Without a prompt it goes on from the history.
 * Whatever else the harness does is a tool or a hook. It never throws.
 */
export async function work(
  agent: Agent,
  prompt: string | undefined,
  run: Run,
  { turnsBefore = 0, isPassing }: Stint = {},
): Promise<Ending> {
  const { history, maxTurns } = agent;
  let [turns, cutsInARow, text, begun] = [0, 0, "", prompt === undefined ? begunIn(history.steps) : ""];
  try {
    if (prompt !== undefined) {
      const { block, context } = await fire("promptSubmit", { agent, run, prompt });
      if (block) throw blocked(`a hook refused the prompt: ${block}`);
      await addPrompt(agent, { kind: "prompt", text: prompt, isPassing });
      await tell(agent, context);
    }
    for (;;) {
      if (turnsBefore + turns >= maxTurns)
        throw atLimit("max_turns", `${agent.name} has had its ${maxTurns} turns`, "`--max-turns` sets that.");
      const news = await fire("beforeTurn", { agent, run });
      await tell(agent, news.context);
      if (news.block) throw blocked(news.block);

      const reply = await nextReply(agent, run);
      const calls = history.addReply(reply.parts);
      const isCut = reply.reason === "length";
      turns += 1;
      cutsInARow = isCut ? cutsInARow + 1 : 0;
      text = begun + textOf(reply.parts) || (calls.length > 0 ? text : "");
      begun = isCut && calls.length === 0 ? text : "";
      if (reply.reason === "refused") throw new Stop("refused", new RunError("APIError", "the model refused"));

      if (calls.length > 0) await runCalls(agent, calls, isCut, run);
      else if (isCut) await tell(agent, GO_ON);
      else {
        const { block } = await fire("stop", { agent, run, result: text });
        if (!block) return { reason: "done", text, turns };
        await tell(agent, block);
      }
      if (cutsInARow > MOST_CONTINUATIONS)
        throw atLimit("output_limit", `${cutsInARow} replies in a row were cut off`, "Ask for less at a time.");
    }
  } catch (error) {
    return { ...reasonFor(error, run), text, turns };
  } finally {
    history.closeCalls();
  }
}
