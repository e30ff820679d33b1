const CLOCKS = { wall: "wall", cpu: "CPU" };

export const verdict = (isMet) => (isMet ? "met" : "MISSED");

function speedUp(title, phase, target, own, peers) {
  return Object.entries(CLOCKS).map(([clock, label]) => {
    const [name, fastest] =
      Object.entries(peers).toSorted(([, a], [, b]) => a[phase][clock] - b[phase][clock])[0] ?? [];
    const row = [`${title}, ${label}`, `at least ${target} x as fast`];
    if (!fastest) return [...row, "no peer ran", "not measured"];
    const ratio = fastest[phase][clock] / own[phase][clock];
    return [...row, `${ratio.toFixed(2)} x ${name}`, verdict(ratio >= target)];
  });
}

export function slowDown(title, target, times, base) {
  return Object.entries(CLOCKS).map(([clock, label]) => {
    const ratio = times[clock] / base[clock];
    return [`${title}, ${label}`, `at most ${target} x`, `${ratio.toFixed(2)} x`, verdict(ratio <= target)];
  });
}

/** Rows of figure, target, measurement and verdict. `own` and `large` are Loadout with 500 and 5,000 skills. */
export function targetRows({ own, large, peers, version, emptyNode }) {
  const written = [...own.written, ...large.written];
  const writes = written.length === 0 ? "none" : written.slice(0, 3).join(", ");
  return [
    ...speedUp("First sync", "first", 4, own, peers),
    ...speedUp("No-change sync", "again", 15, own, peers),
    ["No-change sync, writes", "none", writes, verdict(written.length === 0)],
    ...slowDown("--version against node -e 0", 1.5, version, emptyNode),
    ["Peak memory, 500 skills", "under 100 MB", `${own.memory.toFixed(1)} MB`, verdict(own.memory < 100)],
    ...slowDown("5,000 against 500, first sync", 12, large.first, own.first),
    ...slowDown("5,000 against 500, no change", 12, large.again, own.again),
  ];
}

export const searchRows = (queries, emptyNode) =>
  Object.entries(queries).flatMap(([query, times]) =>
    slowDown(`Search for ${query} against node -e 0`, 3, times, emptyNode),
  );
