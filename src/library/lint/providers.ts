import { apiId } from "../../hub/items.ts";
import { providerNames } from "../../hub/load-providers.ts";
import type { Hub } from "../../hub/load.ts";
import { OWN_PROVIDER, splitModel } from "../../hub/model-choice.ts";
import { didYouMean } from "../../hub/schema.ts";
import { settingsPath } from "../../hub/settings-file.ts";
import { STORE_IT, tokenFields } from "../../hub/tokens.ts";
import type { Workspace } from "../../sync/workspace.ts";
import { modelsNamedIn } from "../providers/named.ts";
import type { Finding } from "./finding.ts";
import { hubLines } from "./lines.ts";
import { ROTATE } from "./text.ts";

export function checkProviders(workspace: Workspace, isAsked: (id: string) => boolean): Finding[] {
  const linesIn = hubLines(workspace);
  return [...workspace.hub.api.providers.values()].flatMap(({ name, file: path, connection }) => {
    const item = apiId(name);
    return (isAsked(item) ? tokenFields(connection) : []).map((field): Finding => {
      const message = `${item} has a literal secret token in ${field}`;
      const line = linesIn(path)([name, ...field.split(".")]);
      return { severity: "error", rule: "secret", item, path, line, message, hint: `${STORE_IT} ${ROTATE}` };
    });
  });
}

/** A model has to be an alias, or a known provider's. */
export function modelFault(typed: string, hubs: Hub[]): { message: string; hint: string } | undefined {
  const providers = hubs.flatMap(({ api }) => providerNames(api));
  const words = [OWN_PROVIDER, ...hubs.flatMap(({ settings }) => [...settings.aliases.keys()])];
  const provider = splitModel(typed)?.provider;
  const wanted = (provider || typed).toLowerCase();
  if ((provider ? providers : words).some((name) => name.toLowerCase() === wanted)) return undefined;
  const [message, hint] = provider
    ? [`there is no provider named "${provider}"`, didYouMean(provider, providers, "`loadout provider add` adds one.")]
    : [`"${typed}" names no provider, and is no alias`, didYouMean(typed, words, "Write PROVIDER/MODEL.")];
  return { message, hint };
}

export function checkModels(workspace: Workspace, hubs: Hub[]): Finding[] {
  const path = settingsPath(workspace.site);
  const linesIn = hubLines(workspace);
  return modelsNamedIn(workspace.hub.settings).flatMap(({ typed, at }): Finding | [] => {
    const fault = modelFault(typed, hubs);
    return fault ? { severity: "error", rule: "unknown-model", path, line: linesIn(path)(at), ...fault } : [];
  });
}
