import { onStage } from "./stage.mjs";

/** Linear work grows 10 times and quadratic work 100 times. The rest is room for noise and for the collector. */
export const MOST_GROWTH = { cpu: 15, peak: 20 };
/** A smaller cost is within the noise, and counts as this much. */
const LEAST = { cpu: 0.05, peak: 10 };
const TRIES = 3;

/** A job's `prepare(stage, size)` gives the work that is measured. Each size has a home and a daemon of its own. */
const costAt = ({ prepare }, size) => onStage([], async (stage) => stage.costOf(await prepare(stage, size), true));

export async function growthOf(job) {
  const best = [1, job.usual, 10 * job.usual].map((size) => ({ size, cpu: Infinity, peak: Infinity }));
  const above = (figure) => best.slice(1).map((cost) => Math.max(0, cost[figure] - best[0][figure]));
  const growth = (figure) => above(figure)[1] / Math.max(above(figure)[0], LEAST[figure]);
  const steep = () => ["cpu", "peak"].find((figure) => !(growth(figure) <= MOST_GROWTH[figure]));
  try {
    for (let tries = 0; tries < TRIES && steep(); tries++) {
      for (const least of best) {
        const { cpu, peak } = await costAt(job, least.size);
        Object.assign(least, { cpu: Math.min(least.cpu, cpu), peak: Math.min(least.peak, peak) });
      }
    }
  } catch (error) {
    return { cells: Array(6).fill(""), fault: error.message };
  }
  const cells = (figure, unit) => [...above(figure).map((cost) => Math.round(cost * unit)), growth(figure).toFixed(1)];
  return {
    cells: [...cells("cpu", 1000), ...cells("peak", 1)],
    fault: steep() && `its ${steep() === "cpu" ? "time" : "memory"} grows too fast`,
  };
}
