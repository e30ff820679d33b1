import { inspect, isDeepStrictEqual } from "node:util";
import { LoadoutError } from "../../../src/system/errors.ts";
import { tookTooLong, withinPatience } from "../../../src/system/patience.ts";
import { numbersFrom } from "../chance.mjs";
import { mutated, noisyPicker, stretched } from "./inputs.mjs";

const MOST_FINDINGS = 5;
const PATIENCE_MS = 30_000;
const TOO_SLOW = `an input takes over ${PATIENCE_MS} ms`;
const SHORT = 16_000;
/** Four times the length takes four times as long if the work is linear, and sixteen if it is quadratic. */
const MOST_GROWTH = 9;
const LEAST_MS = { toLookAt: 3, toBeSure: 2000 };

const shown = (value) => inspect(value, { depth: 8, breakLength: Infinity, maxStringLength: 700 }).slice(0, 900);

class Finding extends Error {}

export function holds(condition, rule, ...evidence) {
  if (!condition) throw new Finding(rule, { cause: evidence });
}

export const same = (found, wanted, rule, ...evidence) =>
  holds(isDeepStrictEqual(found, wanted), rule, { found, wanted }, ...evidence);

/** For a step that may not refuse, such as reading what has just been written. */
export function surely(rule, step, ...evidence) {
  try {
    return step();
  } catch (error) {
    throw new Finding(rule, { cause: [error.message, ...evidence] });
  }
}

/** Text that the code above a parser would not have handed to it. */
export const refuse = () => {
  throw new LoadoutError("invalid", "not for this target");
};

function describe(error) {
  if (error instanceof Finding) return { kind: error.message, detail: shown(error.cause) };
  if (tookTooLong(error)) return { kind: TOO_SLOW, detail: "" };
  const where = /^ +at (?:async )?(\S+)/m.exec(error.stack)?.[1];
  return { kind: `${error.name} in ${where}`, detail: shown(error.stack.slice(0, 500)) };
}

async function cpuMs({ read }, text) {
  const before = process.cpuUsage();
  try {
    await withinPatience(PATIENCE_MS, () => read(text));
  } catch (error) {
    if (!(error instanceof LoadoutError)) throw error;
  }
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

async function checkGrowth(target, { ofLength }) {
  const times = [await cpuMs(target, ofLength(SHORT))];
  if (times[0] < LEAST_MS.toLookAt) return;
  // A collection or a compile can make one step look steep, and hardly two in a row that are each tried twice.
  while (times.length < 3 && times.at(-1) < LEAST_MS.toBeSure) {
    const [text, most] = [ofLength(SHORT * 4 ** times.length), MOST_GROWTH * times.at(-1)];
    const ms = await cpuMs(target, text);
    if (ms < most || (await cpuMs(target, text)) < most) return;
    times.push(ms);
  }
  holds(false, "time grows faster than the input", { ms: times.map(Math.round) });
}

/** Cuts ever smaller pieces out of the text, for as long as it fails in the same way. */
async function shrunk(text, stillFails) {
  for (let size = text.length >> 1; size > 0; size >>= 1) {
    for (let at = 0; at < text.length;) {
      const shorter = text.slice(0, at) + text.slice(at + size);
      if (shorter.isWellFormed() && (await stillFails(shorter))) text = shorter;
      else at += size;
    }
  }
  return text;
}

/**
 * A target has `make(pick)`, which gives a valid text; `read(text)`, the product alone, which is also timed on long
 * inputs; and perhaps `check(text, pick, result)`, with its oracles. Either may refuse with a `LoadoutError`.
 */
export async function fuzz(target, { scale, seed }) {
  const tally = { cases: 0, accepted: 0, long: 0, findings: [] };
  const next = numbersFrom(seed);
  const pick = noisyPicker(next);
  const goesOn = () => tally.findings.length < MOST_FINDINGS && tally.findings.at(-1)?.kind !== TOO_SLOW;

  /** Notes the oracles' choices in `drawn`, so that a shorter text is tried with the same ones. */
  async function outcomeOf(text, drawn) {
    let at = 0;
    try {
      const result = await withinPatience(PATIENCE_MS, () => target.read(text));
      await target.check?.(
        text,
        noisyPicker(() => (drawn[at++] ??= next())),
        result,
      );
      return { isAccepted: true };
    } catch (error) {
      return error instanceof LoadoutError ? {} : describe(error);
    }
  }

  for (; tally.cases < target.cases * scale && goesOn(); tally.cases++) {
    const [text, drawn] = [mutated(target.make(pick), pick, target.encoding), []];
    const { isAccepted, kind } = await outcomeOf(text, drawn);
    if (isAccepted) tally.accepted++;
    if (!kind || tally.findings.some((known) => known.kind === kind)) continue;
    const failsAlike = async (shorter) => (await outcomeOf(shorter, drawn)).kind === kind;
    const input = kind === TOO_SLOW ? text : await shrunk(text, failsAlike);
    tally.findings.push({ kind, ...(await outcomeOf(input, drawn)), input: shown(input) });
  }
  for (; tally.long < (target.longCases ?? 150) * scale && goesOn(); tally.long++) {
    const long = stretched(target.make(pick), pick);
    await checkGrowth(target, long).catch((error) => tally.findings.push({ ...describe(error), input: long.shown }));
  }
  return tally;
}
