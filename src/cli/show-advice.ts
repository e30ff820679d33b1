import { compatible } from "../cost/advice/choose.ts";
import { savingsOf } from "../cost/advice/savings.ts";
import type { Advice, Saving } from "../cost/advice/types.ts";
import type { TargetBill } from "../cost/bill/types.ts";
import { doubtInWords } from "../cost/json.ts";
import { shellWord } from "../system/shell-words.ts";
import { toolName } from "../targets/catalogue.ts";
import { count } from "./figures.ts";
import { nameSome } from "./show-problems.ts";
import { oneLine, type Terminal } from "./terminal.ts";

const MOST_NAMES = 6;

/** Such as "saves 3,100 tokens in OpenCode, 40 in Codex". */
function savingInWords(saves: Saving[], where?: string): string {
  const listed = (verb: string, some: Saving[]) =>
    some.map(({ target, tokens }, at) => {
      const amount = count(Math.abs(tokens));
      return `${at === 0 ? `${verb} ${amount} tokens` : amount} in ${toolName(target)}`;
    });
  const gains = listed(
    "saves",
    saves.filter(({ tokens }) => tokens > 0),
  );
  const costs = listed(
    "adds",
    saves.filter(({ tokens }) => tokens < 0),
  );
  const words = [gains, costs].map((list) => list.join(", ")).filter(Boolean);
  return (where ? `${where}, ` : "") + (words.join("; ") || "saves no tokens");
}

function pieceLines(terminal: Terminal, advice: Advice, isBrief: boolean): string[] {
  const { bold, dim, green, yellow } = terminal.color;
  const { id, group, subjects, summary, reason, caution, saves, where, tools, insteadOf, byHand } = advice;
  const names = tools ?? (group ? subjects.map((subject) => subject.id) : []);
  const mark = advice.isRecommended ? green(" recommended") : byHand ? yellow(" by hand") : "";
  const details = [
    savingInWords(saves, where),
    dim(terminal.text(reason)),
    ...doubtInWords(advice).map((words) => yellow(words)),
    ...(names.length > 0 && !isBrief ? [dim(nameSome(terminal, names, MOST_NAMES))] : []),
    ...(byHand ? [terminal.text(byHand)] : caution && !isBrief ? [dim(caution)] : []),
  ];
  return [
    `  ${insteadOf ? "or: " : ""}${bold(oneLine(summary))}  ${dim(`[${oneLine(shellWord(id))}]`)}${mark}`,
    ...details.map((line) => `      ${line}`),
  ];
}

export const adviceLines = (terminal: Terminal, advice: Advice[], most: number, isBrief = false) =>
  terminal.some(advice, most, (piece) => pieceLines(terminal, piece, isBrief));

/** One bill for all of them, since their savings do not simply add up. */
const togetherInWords = (bills: TargetBill[], advice: Advice[]) =>
  savingInWords(
    savingsOf(
      bills,
      advice.flatMap(({ changes }) => changes),
    ).sort((a, b) => b.tokens - a.tokens),
  );

const MOST_AFTER_BILL = 8;

/** What `cost` says after the bill. */
export function adviceAfterBill(terminal: Terminal, bills: TargetBill[], advice: Advice[]): string[] {
  if (advice.length === 0) return [];
  const recommended = compatible(advice.filter(({ isRecommended }) => isRecommended));
  return [
    "",
    `${terminal.color.bold("Advice")}  ${terminal.color.dim("savings are on every request")}`,
    ...adviceLines(terminal, advice, MOST_AFTER_BILL, true),
    ...(recommended.length > 0
      ? [`\`loadout optimize --yes\` applies what is recommended, which ${togetherInWords(bills, recommended)}.`]
      : []),
    ...(advice.some(({ byHand, isRecommended }) => !byHand && !isRecommended)
      ? ["`loadout optimize` lets you choose, and `loadout optimize ID` applies one piece."]
      : []),
  ];
}
