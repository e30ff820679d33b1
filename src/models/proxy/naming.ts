import { type Choice, namesIn, splitModel, TIERS } from "../../hub/model-choice.ts";
import { SETTINGS_FILES } from "../../hub/settings-file.ts";
import { LoadoutError } from "../../system/errors.ts";
import { isSameWord } from "../../system/text.ts";
import { unique } from "../../system/values.ts";
import { type ModelRoster, modelsOf, type Target, targetOf } from "../roster.ts";

const hasName = (names: Map<string, unknown>, name = "") =>
  names.has(name) || [...names.keys()].some((one) => isSameWord(one, name));

function isOurs({ providers, broken, aliases }: ModelRoster, asked: string): boolean {
  const provider = splitModel(asked)?.provider;
  return provider === undefined ? hasName(aliases, asked) : hasName(providers, provider) || hasName(broken, provider);
}

function chosenFor(roster: ModelRoster, choice: Choice, asked: string): string {
  if (modelsOf(roster, choice.default)[0]!.split("/").at(-1) === asked) return choice.default;
  const tier = TIERS.find((name) => asked.toLowerCase().includes(name));
  return (tier && choice[tier]) ?? choice.default;
}

function atSoleProvider({ providers, broken, errors }: ModelRoster, asked: string): string {
  // The choice, or another provider, may stand in the file that cannot be read.
  const fault = errors.find(({ path }) => SETTINGS_FILES.some((name) => path.endsWith(name))) ?? errors[0];
  if (fault) throw new LoadoutError("invalid", `${fault.path}: ${fault.message}`, fault);
  const serving = [...providers.values()].filter(({ connection }) => connection.type !== "http");
  if (serving.length === 1 && broken.size === 0 && asked !== "") return `${serving[0]!.name}/${asked}`;
  const hint =
    serving.length === 0
      ? "Add a provider with `loadout provider add`."
      : `Run \`loadout provider use PROVIDER/MODEL\`, or ask for PROVIDER/MODEL. The providers are: ${serving.map(({ name }) => name).join(", ")}.`;
  throw new LoadoutError("not-found", `Loadout does not know which provider should serve "${asked}"`, { hint });
}

/** The targets for the model that a request names. One bad name in an alias does not stop the others. */
export function targetsFor(
  roster: ModelRoster,
  choice: Choice | undefined,
  asked: string,
  onSkipped: (name: string, error: LoadoutError) => void,
): Target[] {
  let name = asked;
  if (!isOurs(roster, asked)) name = choice ? chosenFor(roster, choice, asked) : atSoleProvider(roster, asked);
  const skipped = new Map<string, LoadoutError>();
  const targets = modelsOf(roster, name).flatMap((model) => {
    try {
      return targetOf(roster, model);
    } catch (error) {
      if (!(error instanceof LoadoutError)) throw error;
      skipped.set(model, error);
      return [];
    }
  });
  if (targets.length === 0) throw [...skipped.values()][0]!;
  for (const [model, error] of skipped) onSkipped(model, error);
  return targets;
}

/** The chosen models, the aliases, and the models behind them. */
export function offeredModels(roster: ModelRoster, choice: Choice | undefined): string[] {
  const chosen = choice ? namesIn(choice) : [];
  return unique([...chosen, ...roster.aliases.keys(), ...[...roster.aliases.values()].flat()]);
}
