import fc from "fast-check";

const lines = (count: number, line: (at: number) => string) =>
  Array.from({ length: count }, (_, at) => line(at)).join("\n");

/** A text of so many lines, of each kind that the classifier tells apart. */
export const TEXTS = {
  log: (count: number) => lines(count, (at) => `2026-03-01T10:00:00Z INFO step ${at} done in ${at * 7} ms`),
  prose: (count: number) =>
    lines(count, (at) => `On day ${at} the ferns grew, as they do when it rains. Nobody saw it, but it was so.`),
  chinese: (count: number) => lines(count, (at) => `第${at}天，蕨类植物在雨中生长。没有人看见，但事实如此。`),
  table: (count: number) => `id,name,price\n${lines(count, (at) => `${at},fern ${at},${at * 3}.50`)}`,
  list: (count: number) => lines(count, (at) => `- buy ${at} ferns`),
  code: (count: number) =>
    lines(count, (at) => (at % 20 === 0 ? `def step_${at}(x):` : `    x = grow(x, ${at}) + water(${at})`)),
  chat: (count: number) => lines(count, (at) => `${at % 2 ? "Assistant" : "User"}: this is turn ${at} of our talk.`),
};

/** Characters of several code points: a family, a flag, a skin tone, accents, Hangul jamo, Devanagari and CRLF. */
export const CLUSTERS = ["👨‍👩‍👧‍👦", "🇳🇴", "👍🏽", "e\u0301\u0323", "\u1100\u1161\u11a8", "कि", "\r\n", "𠮷"];

const WORDS = [
  "fern",
  " the",
  " Fern's",
  " 12345",
  "。",
  "蕨类",
  "カタカナ",
  ". ",
  "\n",
  "\n\n",
  "  ",
  "\t",
  "{}",
  "_",
];

export const anyText = (maxLength: number) =>
  fc.string({
    unit: fc.oneof(fc.constantFrom(...WORDS, ...CLUSTERS), fc.string({ unit: "grapheme", maxLength: 3 })),
    maxLength,
    size: "max",
  });
