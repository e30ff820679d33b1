import { loadProviders, type Provider, providerNames } from "../hub/load-providers.ts";
import { loadSettings } from "../hub/load-settings.ts";
import { locateHubs, type Narrowing, type Site } from "../hub/locate.ts";
import { type Choices, splitModel } from "../hub/model-choice.ts";
import { didYouMean } from "../hub/schema.ts";
import { modelLayers } from "../hub/settings.ts";
import { teamFaults } from "../hub/team/layers.ts";
import { ANY_TOOL, type ToolNames, withAnyOther } from "../hub/tool-rows.ts";
import { isApproved, providerApproval } from "../hub/trust.ts";
import { Disk } from "../system/disk.ts";
import { attempt, LoadoutError, type Problem } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import { isSameWord } from "../system/text.ts";
import { append } from "../system/values.ts";

export interface Listed extends Provider {
  /** False for a project's provider until `loadout trust`. Nothing is read or sent for it until then. */
  isTrusted: boolean;
}

/** The providers and models that a caller in the working folder has. A project's win over the user's. */
export interface ModelRoster {
  sites: Site[];
  providers: Map<string, Listed>;
  broken: Map<string, Problem>;
  aliases: Map<string, string[]>;
  /** For `choiceIn`. */
  layers: Choices[];
  errors: Problem[];
  warnings: Problem[];
}

/** One model at one provider. */
export interface Target {
  provider: Listed;
  model: string;
}

export interface RosterOptions extends Narrowing {
  /** The catalogue, without which a tool's alias in a hub is not understood. */
  names?: ToolNames;
}

/** Reads no secret, and starts nothing. */
export function modelRoster(host: Host, options: RosterOptions): ModelRoster {
  const { names: known = ANY_TOOL } = options;
  const names = withAnyOther(known);
  const sites = locateHubs(host, options);
  const roster: ModelRoster = {
    sites,
    providers: new Map(),
    broken: new Map(),
    aliases: new Map(),
    layers: [],
    errors: [],
    warnings: [],
  };
  for (const site of sites) {
    const disk = new Disk(site.root);
    const settings = attempt(roster.errors, site.dir, () => loadSettings(site, { disk }, names));
    if (settings) append(roster.layers, modelLayers(settings));
    for (const [alias, models] of settings?.aliases ?? []) roster.aliases.set(alias, models);
    const { providers, broken, errors, warnings } = loadProviders(site, disk);
    append(roster.errors, errors, teamFaults(site, disk));
    append(roster.warnings, warnings);
    for (const [name, problem] of broken) {
      roster.providers.delete(name);
      roster.broken.set(name, problem);
    }
    for (const [name, provider] of providers) {
      const { root } = site;
      const isTrusted =
        root === undefined ||
        options.config !== undefined ||
        attempt(roster.errors, provider.file, () =>
          isApproved(host, providerApproval(root, name, provider.connection)),
        );
      roster.broken.delete(name);
      roster.providers.set(name, { ...provider, isTrusted: isTrusted === true });
    }
  }
  return roster;
}

/** A provider's name in any letter case. */
export function findProvider({ providers, broken, errors }: ModelRoster, typed: string): Listed {
  const names = providerNames({ providers, broken });
  const name = names.includes(typed) ? typed : names.find((one) => isSameWord(one, typed));
  const found = providers.get(name ?? "");
  if (found) return found;
  // It may stand in a file that cannot be read.
  const fault = broken.get(name ?? "") ?? errors[0];
  if (fault) throw new LoadoutError("invalid", `api/${typed} cannot be used: ${fault.message}`, fault);
  const hint = didYouMean(typed, names, `\`loadout provider add ${typed}\` adds it.`);
  throw new LoadoutError("not-found", `there is no provider named "${typed}"`, { hint });
}

export function targetOf(roster: ModelRoster, typed: string): Target {
  const named = splitModel(typed);
  if (!named) {
    const hint = didYouMean(typed, [...roster.aliases.keys()], "Write PROVIDER/MODEL, or an alias from loadout.yaml.");
    throw new LoadoutError("not-found", `"${typed}" names no provider, and is no alias`, { hint });
  }
  const provider = findProvider(roster, named.provider);
  if (provider.connection.type === "http")
    throw new LoadoutError("invalid", `api/${provider.name} is a plain HTTP API, and serves no model`, {
      path: provider.file,
    });
  return { provider, model: named.model };
}

/** The `provider/model` names that a name stands for, in the order in which they are tried. */
export function modelsOf({ aliases }: ModelRoster, typed: string): string[] {
  return aliases.get(typed) ?? [...aliases].find(([alias]) => isSameWord(alias, typed))?.[1] ?? [typed];
}

export const targetsOf = (roster: ModelRoster, typed: string): Target[] =>
  modelsOf(roster, typed).map((name) => targetOf(roster, name));
