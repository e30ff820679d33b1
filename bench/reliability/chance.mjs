import fc from "fast-check";

/** Seeded whole numbers, without end. */
export function numbersFrom(seed) {
  const [numbers] = fc.sample(fc.infiniteStream(fc.noBias(fc.nat(999_999)), { noHistory: true }), { seed, numRuns: 1 });
  return () => numbers.next().value;
}

/** `pick(a, b)` gives one of its arguments. */
export function picker(next) {
  const below = (count) => next() % count;
  const pick = (...options) => options[below(options.length)];
  const some = (most, make) => Array.from({ length: below(most + 1) }, (_, index) => make(index));
  return Object.assign(pick, { below, some });
}
