import { join } from "node:path";
import { FailedRun, inSandbox, measure } from "./measure.mjs";
import { writeFiles } from "./skills.mjs";
import { interleave } from "./trials.mjs";

export const EMPTY_NODE = "node -e 0";
const WORDS = 20_000;
const HAN = { first: 0x4e00, count: 2500 };

/** Seeded, so that every run searches the same text. */
function randomFrom(seed) {
  let state = seed;
  return () => (state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32;
}

/** Skills of about 4 KB. As in real prose, a few words are everywhere and most are rare. One in ten is in Chinese. */
function makeLibrary(count) {
  const random = randomFrom(1);
  const rankUpTo = (size) => Math.floor(size ** random()) - 1;
  const letter = () => String.fromCharCode(97 + Math.floor(random() * 26));
  const words = Array.from({ length: WORDS }, () => Array.from({ length: 7 }, letter).join(""));
  const english = (length) => Array.from({ length }, () => words[rankUpTo(WORDS)]).join(" ");
  const chinese = (length) =>
    Array.from({ length: length * 2 }, () => String.fromCharCode(HAN.first + rankUpTo(HAN.count))).join("");
  const files = Array.from({ length: count }, (_, index) => {
    const prose = index % 10 === 0 ? chinese : english;
    const planted = index === count / 2 ? " release notes 更新日志" : "";
    const head = `---\nname: skill-${index}\ndescription: ${prose(30)}\n---\n`;
    return { path: `skill-${index}/SKILL.md`, head, body: `${prose(500)}${planted}\n` };
  });
  return { files, commonest: words[0], planted: `skill/skill-${count / 2}` };
}

/** Builds the index once, then times searches in turn with empty starts of Node. Every answer is checked. */
export function searchTrials({ script }, count, rounds) {
  const { files, commonest, planted } = makeLibrary(count);
  return inSandbox((sandbox) => {
    writeFiles(join(sandbox.home, ".loadout", "skills"), files);
    const trial = (words, expected) => () => {
      const sample = measure(sandbox, [script, "search", ...words]);
      if (!sample.stdout.includes(expected)) throw new FailedRun(`search ${words.join(" ")} did not find ${expected}`);
      return sample;
    };
    const rare = trial(["release", "notes"], planted);
    const trials = {
      [EMPTY_NODE]: () => measure(sandbox, ["-e", "0"]),
      "two rare words": rare,
      Chinese: trial(["更新日志"], planted),
      "a word in most skills": trial([commonest], "and more"),
    };
    // A file written within the last few milliseconds keeps an index from being stored.
    measure(sandbox, ["-e", "setTimeout(() => {}, 100)"]);
    return { indexing: interleave({ "first, which indexes": rare }, 1), indexed: interleave(trials, rounds) };
  });
}
