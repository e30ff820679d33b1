import type { Counter } from "../../models/counting/counter.ts";
import type { Message } from "../../models/message.ts";
import { textPart } from "../../models/wire/media.ts";
import { sum } from "../../system/values.ts";
import type { Compaction } from "../types.ts";
import { sampleOrder } from "./orders.ts";
import { costOf, MOST_MEASURED } from "./shrinker.ts";
import { leftOut } from "./truncate.ts";

/** A message, and where it stood in the request. */
export type Placed = [at: number, message: Message];

const holdsResult = ({ parts }: Message) => parts.some(({ type }) => type === "result");

/** A turn is a message with the results of its calls, and whatever stands between them. */
function turnsOf(messages: Message[]): Placed[][] {
  const turns: Placed[][] = [];
  let calling: number | undefined;
  for (const [at, message] of messages.entries()) {
    if (message.parts.some(({ type }) => type === "call")) calling = turns.length;
    if (calling === undefined || !holdsResult(message) || calling === turns.length) turns.push([[at, message]]);
    else turns[calling]!.push(...turns.splice(calling + 1).flat(), [at, message]);
  }
  return turns;
}

interface Thinning {
  counter: Counter;
  /** Tokens for the messages, without the tools. */
  budget: number;
  seed: string;
  /** Whether the message may not be left out, and whether it may not be cut. */
  isNeeded: (at: number) => boolean;
  isWhole: (at: number) => boolean;
}

/** Leaves out whole turns where cutting the large ones would not be enough. The last always stays. */
export async function thinned(
  messages: Message[],
  { counter, budget, seed, isNeeded, isWhole }: Thinning,
): Promise<{ kept: Placed[]; compaction?: Compaction }> {
  const turns = turnsOf(messages);
  const tokensOf = async (some: Message[]) => (await counter.conversation({ messages: some }, MOST_MEASURED)).tokens;
  const frame = await tokensOf([]);
  const costOfTurn = async (turn: Placed[]) => {
    const costs: number[] = [];
    for (const [at, message] of turn) {
      const size = (await tokensOf([message])) - frame;
      const canBeCut = !isWhole(at) && message.parts.every(({ type }) => type !== "media" && type !== "reasoning");
      costs.push(canBeCut ? costOf(size, budget) : size);
    }
    return sum(costs);
  };
  const chosen = new Set(turns.filter((turn) => turn === turns.at(-1) || turn.some(([at]) => isNeeded(at))));
  const others = turns.filter((turn) => !chosen.has(turn));
  const note = (count: number): Message => ({ role: "user", parts: [textPart(leftOut(count, "earlier message"))] });
  let spent = await tokensOf([note(messages.length)]);
  for (const turn of chosen) spent += await costOfTurn(turn);
  for (const at of sampleOrder(others.length, seed)) {
    if ((spent += await costOfTurn(others[at]!)) > budget) break;
    chosen.add(others[at]!);
  }
  const kept = turns.filter((turn) => chosen.has(turn)).flat();
  if (kept.length === messages.length) return { kept };
  const gap = kept.findIndex(([at], index) => at !== index);
  kept.splice(gap, 0, [gap, note(messages.length - kept.length)]);
  const [before, after] = [await tokensOf(messages), await tokensOf(kept.map(([, message]) => message))];
  return { kept, compaction: { parameter: "messages", strategy: "sample", before, after } };
}
