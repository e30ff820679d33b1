// Texts that never repeat, so that no cache of words or lines can make a large one cheap.

const SYLLABLES = "ka ri to men sal vor un ex the ing ter pro al com de stra li é ño qu".split(" ");

/** Park and Miller's generator. */
function drawsOf(seed) {
  let state = 1 + seed * 7919;
  return (below) => (state = (state * 48271) % 2147483647) % below;
}

const several = (count, make) => Array.from({ length: count }, make);
const han = (draw) => String.fromCharCode(0x4e00 + draw(3000));
const word = (draw) =>
  (draw(30) === 0 ? several(2, () => han(draw)) : several(1 + draw(4), () => SYLLABLES[draw(20)])).join("");
const words = (draw, most) => several(3 + draw(most), () => word(draw)).join(" ");

/** A line of the kind of text that each strategy is chosen for. */
export const LINES = {
  truncate: (draw, at) => `${new Date(at * 1337).toISOString()} ${draw(200) ? "INFO" : "ERROR"} ${words(draw, 8)}`,
  summarize: (draw) => several(2 + draw(5), () => `${words(draw, 15)}.`).join(" "),
  extract: (draw, at) => `${at},${word(draw)},${draw(1e6) / 100},${words(draw, 4)}`,
  sample: (draw, at) => `${at % 2 ? "Assistant" : "User"}: ${words(draw, 25)}.`,
};

export function textFor(strategy, bytes, seed) {
  const [draw, lines] = [drawsOf(seed), []];
  for (let size = 0; size < bytes; size += Buffer.byteLength(lines.at(-1)) + 1)
    lines.push(LINES[strategy](draw, lines.length));
  return lines.join("\n");
}
