import { breathe } from "../../system/breathe.ts";
import { LoadoutError } from "../../system/errors.ts";
import { speakerOf } from "./classify.ts";
import { extractOrder, sampleOrder, withGaps } from "./orders.ts";
import { type Cutter, ELLIPSIS, leftOut, truncate } from "./truncate.ts";

const OUTLINE =
  /^\s*(?:(?:export|default|pub|public|private|protected|static|async|abstract) )*(?:def|class|function|fn|func|interface|struct|enum|trait|impl|type|package|module) \S|^(?:export|#{1,6}) /;
const TROUBLE = /\b(?:error|fail(?:ed|ure)?|fatal|exception|panic)\b|错误|失败/i;
const READ_OF_A_LINE = 400;
/** So that they cannot crowd out the rest, where they are no rarity. */
const MOST_TROUBLED = 20;
/** No line or turn takes more than this part of the room. */
const LARGEST_SHARE = 1 / 4;
const LEAST_CAP = 120;

/** The lines that open a unit, by where they start. A long text is never split into all its lines. */
async function startsOf(text: string, opens: (line: string, index: number) => boolean): Promise<number[]> {
  const starts: number[] = [];
  for (let at = 0, lines = 1; at < text.length; lines++) {
    const end = text.indexOf("\n", at) + 1 || text.length;
    const line = text.slice(at, Math.min(end, at + READ_OF_A_LINE));
    if (opens(line, starts.length) || at === 0) starts.push(at);
    at = end;
    if (lines % 1024 === 0) await breathe();
  }
  return starts;
}

function excerpt(text: string, starts: number[], order: () => Iterable<number>, noun: string): Cutter {
  if (starts.length < 3) throw new LoadoutError("invalid", `it has no ${noun}s to choose from`);
  return (length) => {
    const kept = new Map<number, string>();
    const cap = Math.max(Math.min(LEAST_CAP, length / 2), length * LARGEST_SHARE);
    let left = length;
    for (const at of order()) {
      const unit = truncate(text.slice(starts[at], starts[at + 1]).replace(/\r?\n$/, ""), Math.floor(cap));
      if ((left -= unit.length + 1) < 0) break;
      kept.set(at, unit);
    }
    if (kept.size === 0) return ELLIPSIS;
    return withGaps(starts.length, kept, (missing) => [leftOut(missing, noun)]).join("\n");
  };
}

/** Whole lines: a table's header and rows, the outline of code, and those that tell of trouble. */
export async function extractLines(text: string): Promise<Cutter> {
  const [outline, troubled]: [number[], number[]] = [[], []];
  const starts = await startsOf(text, (line, index) => {
    if (line.trim() === "") return false;
    if (OUTLINE.test(line)) outline.push(index);
    else if (troubled.length < MOST_TROUBLED && TROUBLE.test(line)) troubled.push(index);
    return true;
  });
  const notable = outline.concat(troubled);
  return excerpt(text, starts, () => extractOrder(starts.length, notable), "line");
}

/** Whole turns or, where nobody is named as speaking, lines. */
export async function sampleTurns(text: string, seed: string): Promise<Cutter> {
  const turns = await startsOf(text, (line) => speakerOf(line.trimEnd()) !== undefined);
  const starts = turns.length >= 3 ? turns : await startsOf(text, (line) => line.trim() !== "");
  return excerpt(text, starts, () => sampleOrder(starts.length, seed), starts === turns ? "turn" : "line");
}
