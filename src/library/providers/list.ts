import type { Scope } from "../../hub/items.ts";
import type { Narrowing } from "../../hub/locate.ts";
import { choiceIn, namesIn } from "../../hub/model-choice.ts";
import { type Connection, shownConnection } from "../../hub/providers.ts";
import { modelRoster, type ModelRoster, modelsOf } from "../../models/roster.ts";
import { catalogueHere } from "../../sync/hub-catalogue.ts";
import type { Host } from "../../system/host.ts";
import { unique } from "../../system/values.ts";

export interface ListedProvider extends Pick<Connection, "type" | "base_url" | "api_key"> {
  name: string;
  scope: Scope;
  description: string;
  trusted: boolean;
  /** Its models that the tools are set to use. */
  in_use: string[];
  path: string;
}

export const providerRoster = (host: Host, options: Narrowing) =>
  modelRoster(host, { ...options, names: catalogueHere(host, options) });

/** Reads no secret. A key that was typed into the hub is masked. */
export function listProviders(roster: ModelRoster) {
  const tools = unique(roster.layers.flatMap((layer) => Object.keys(layer.for)));
  const choices = [undefined, ...tools].map((tool) => ({ tool, choice: choiceIn(roster.layers, tool) }));
  const chosen = unique(
    choices.flatMap(({ choice }) => (choice ? namesIn(choice) : [])).flatMap((one) => modelsOf(roster, one)),
  );
  const providers = [...roster.providers.values()].map((provider): ListedProvider => {
    const { name, site, description, isTrusted: trusted, file: path } = provider;
    const { type, base_url, api_key } = shownConnection(provider.connection);
    const prefix = `${name.toLowerCase()}/`;
    const in_use = chosen.flatMap((model) =>
      model.toLowerCase().startsWith(prefix) ? model.slice(prefix.length) : [],
    );
    return { name, scope: site.scope, type, base_url, api_key, description, trusted, in_use, path };
  });
  const { aliases, errors, warnings } = roster;
  return { providers: providers.sort((a, b) => (a.name < b.name ? -1 : 1)), choices, aliases, errors, warnings };
}
