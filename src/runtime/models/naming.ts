import { providerNames } from "../../hub/load-providers.ts";
import { splitModel } from "../../hub/model-choice.ts";
import { findProvider, type ModelRoster, modelsOf } from "../../models/roster.ts";
import { RunError } from "../../system/run-errors.ts";
import { isSameWord } from "../../system/text.ts";

export const isAmong = (providers: string[] | undefined, model: string) =>
  providers?.some((name) => model.toLowerCase().startsWith(`${name.toLowerCase()}/`)) ?? true;

const isProvider = (roster: ModelRoster, name = "") => providerNames(roster).some((known) => isSameWord(known, name));

/** The `provider/model` names behind what a request to `api` calls its model: an alias, a full name or one of its own. */
export function modelsAt(roster: ModelRoster, api: string, typed: string, providers?: string[]): string[] {
  const { name } = findProvider(roster, api);
  const models = modelsOf(roster, typed);
  // A router's own names have a slash too.
  if (models[0] === typed && !isProvider(roster, splitModel(typed)?.provider)) return [`${name}/${typed}`];
  const allowed = models.filter((model) => isAmong(providers, model));
  if (allowed.length > 0) return allowed;
  const other = splitModel(models[0]!)!.provider;
  throw new RunError(
    "PermissionDeniedError",
    `the model ${typed} is at api/${other}, which the skill has not declared`,
    {
      hint: `Add api://${other} to its dependencies, or write ${name}/${typed} for a model of that name at ${name}.`,
    },
  );
}

/** Those that may be asked for a summary. A bare name is at the skill's provider, if it has just one. */
export function callable(roster: ModelRoster, models: string[], providers?: string[]): string[] {
  const serving = providers?.filter((name) => isProvider(roster, name)) ?? [];
  return models.flatMap((model) => {
    if (isProvider(roster, splitModel(model)?.provider)) return isAmong(providers, model) ? model : [];
    return serving.length === 1 ? `${serving[0]}/${model}` : [];
  });
}
