import { join } from "node:path";
import { proxied } from "../../cost/spend/proxied.ts";
import { loadSettings } from "../../hub/load-settings.ts";
import { choiceIn, namesIn, OWN_PROVIDER, splitModel } from "../../hub/model-choice.ts";
import { ANY_TOOL, withAnyOther } from "../../hub/tool-rows.ts";
import { type ModelRoster, modelRoster, targetsOf } from "../../models/roster.ts";
import { Disk } from "../../system/disk.ts";
import { attempt, type Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { readStored, writePrivate } from "../../system/stored.ts";
import { DAY_MS } from "../../system/units.ts";
import { sameValue, unique } from "../../system/values.ts";
import { desktopFolder } from "../places.ts";

/** What there is to switch between. It takes no network call, and no item is read. */
export interface TrayChoices {
  /** The aliases, then each PROVIDER/MODEL that the hub names or that was lately in use. */
  models: string[];
  /** `off` if every tool has its own provider; none if only some have. */
  model?: string;
  /** Providers of which no model is known. */
  withoutModel: string[];
  profiles: string[];
  profilesInUse: string[];
  errors: Problem[];
}

const RECENT_VERSION = 1;
const LATELY_MS = 7 * DAY_MS;
const MOST_RECENT = 8;
const MOST_MODELS = 30;

/** Notes the model in use, so that it stays on offer after a switch. A file that cannot be read is left alone. */
function recentModels(host: Host, inUse: string[]): string[] {
  const path = join(desktopFolder(host), "recent-models.json");
  const isWhole = ({ models }: { models?: unknown }) =>
    Array.isArray(models) && models.every((model) => typeof model === "string");
  const noted = attempt([], path, () => {
    const before = readStored<{ models: string[] }>(path, RECENT_VERSION, isWhole)?.models ?? [];
    const models = unique([...inUse, ...before]).slice(0, MOST_RECENT);
    if (!sameValue(models, before)) writePrivate(path, JSON.stringify({ version: RECENT_VERSION, models }), false);
    return models;
  });
  return noted ?? [];
}

function answeredLately(host: Host): Set<string> {
  const names = new Set<string>();
  for (const { provider, model, error } of proxied(host, Date.now() - LATELY_MS, Date.now(), []))
    if (provider && model && !error) names.add(`${provider}/${model}`);
  return names;
}

export function trayChoices(host: Host, all: ModelRoster): TrayChoices {
  const settings = all.sites.flatMap(
    (site) =>
      attempt([], site.dir, () => loadSettings(site, { disk: new Disk(site.root) }, withAnyOther(ANY_TOOL))) ?? [],
  );
  // A switch goes to the first hub, and the user's cannot name a project's provider.
  const [first] = all.sites;
  const roster = first?.scope === "user" ? modelRoster(host, { config: first.dir }) : all;
  const { layers, aliases, providers } = roster;

  const tools = unique(layers.flatMap((layer) => Object.keys(layer.for)));
  const chosen = [undefined, ...tools].flatMap((tool) => choiceIn(layers, tool) ?? []);
  const model = choiceIn(layers)?.default ?? (chosen.length === 0 ? OWN_PROVIDER : undefined);
  const named = [
    ...chosen.flatMap(namesIn),
    ...recentModels(host, unique(chosen.map((choice) => choice.default))),
    ...[...aliases.values()].flat(),
    ...answeredLately(host),
  ];
  const usable = unique(named).filter((name) => splitModel(name) && attempt([], "", () => targetsOf(roster, name)));
  const hasModel = (name: string) => usable.some((one) => one.toLowerCase().startsWith(`${name.toLowerCase()}/`));
  return {
    models: [...aliases.keys(), ...usable.slice(0, MOST_MODELS).toSorted()],
    model,
    withoutModel: [...providers.values()].flatMap(({ name, connection }) =>
      connection.type === "http" || hasModel(name) ? [] : name,
    ),
    profiles: unique(settings.flatMap(({ profiles }) => [...profiles.keys()])),
    profilesInUse: settings.flatMap(({ profilesInUse }) => profilesInUse),
    errors: all.errors,
  };
}
