import { Recent } from "../system/recent.ts";
import { cached } from "../system/values.ts";

const windows = new Recent<string, number>(1000);

/** The smallest window among the models that the bundled data knows, or else Infinity. */
export async function knownWindow(models: string[]): Promise<number> {
  if (models.length === 0) return Infinity;
  const { modelFacts } = await import("./prices.ts");
  return Math.min(...models.map((model) => cached(windows, model, () => modelFacts(model).window ?? Infinity)));
}
