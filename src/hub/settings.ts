import * as v from "valibot";
import { lineOfKey } from "../system/edit/config.ts";
import { readYaml } from "../system/edit/yaml.ts";
import type { Problem } from "../system/errors.ts";
import { refuseNewer } from "../system/stored.ts";
import { isSameWord } from "../system/text.ts";
import { defined, type Fields, isFields, omit } from "../system/values.ts";
import { type Exposure, exposure, type ToolFilters, toolFilters } from "./exposure.ts";
import { itemId, KINDS, splitId } from "./items.ts";
import { aliases, type Choices, choices, readAliases, readChoices } from "./model-choice.ts";
import {
  check,
  didYouMean,
  FieldError,
  flag,
  type KeyPath,
  list,
  mapOf,
  number,
  ours,
  versionIn,
  withLine,
  oneOf,
} from "./schema.ts";
import { CC_SWITCH_SECTIONS, isCcSwitchFile, withoutForeignKeys } from "./settings-file.ts";
import { readPrices, type StatedPrice, statedPrices } from "./stated-prices.ts";
import { type Policy, policyKeys } from "./team/policy.ts";
import { rowsById, type ToolNames, type ToolRow, toolRows, withRows } from "./tool-rows.ts";

export const SETTINGS_VERSION = 1;

const MODES = ["copy", "link"] as const;
/** How a skill gets into a tool's folder. */
export type Mode = (typeof MODES)[number];

export interface Switches {
  enabled?: boolean;
  targets?: string[];
  /** Tools that do not get it. In the switches in effect, `targets` leaves them out. */
  except?: string[];
  /** User hub only: the item appears in these projects and nowhere else. */
  projects?: string[];
  mode?: Mode;
  expose?: Exposure;
  /** Narrows a server's tools where Loadout serves them. A project's hub may narrow a server of the user's too. */
  tools?: ToolFilters;
}

export interface Settings {
  targets?: string[];
  mode: Mode;
  /** The switches in effect. In a loaded hub they follow from profiles and from what skills need, too. */
  items: Map<string, Switches>;
  /** The switches as the file has them. */
  stated: ReadonlyMap<string, Switches>;
  /** A team hub's switches. They hold for its items, wherever `stated` does not say otherwise. */
  inherited: ReadonlyMap<string, Switches>;
  /** Those of the team hubs, and then this hub's own. */
  policies: Policy[];
  /** For each profile, its item ids and `tag:NAME` entries. */
  profiles: Map<string, string[]>;
  profilesInUse: string[];
  tools: Map<string, ToolRow>;
  /** For each alias, its models in the order in which they are tried. */
  aliases: Map<string, string[]>;
  /** `model` as the file has it. */
  model?: Choices;
  /** The same, for each profile that names a model. */
  profileModels: Map<string, Choices>;
  /** It wins over those of the profiles in use. */
  modelOverride?: Choices;
  prices: Map<string, StatedPrice>;
  /** Keys of a cc-switch.yaml that are not ours. */
  ignored: Problem[];
}

export function checkTool(name: string, tools: ToolNames, at: KeyPath): string {
  const id = tools.resolve(name);
  if (id === undefined) throw new FieldError(at, `unknown tool "${name}"`, didYouMean(name, tools.ids));
  return id;
}

export const MODEL_MEMBER = /^model:\s*(.+)/i;

/** A list of members is short for `{ items }`. */
const profile = v.pipe(
  v.unknown(),
  v.transform((value): unknown => (isFields(value) ? value : { items: value })),
  ours({ items: list, model: choices }),
);

/** Other tools' `extends` takes a list, so a list of one is taken too. */
export const teamSource = v.pipe(
  v.unknown(),
  v.transform((value): unknown => (Array.isArray(value) && value.length < 2 ? (value[0] ?? "") : value)),
  v.string("one source, such as owner/repo@REF or a folder; for several, let one team hub extend the next"),
  v.trim(),
);

const KEYS = {
  extends: teamSource,
  policy: policyKeys,
  targets: list,
  mode: oneOf(MODES),
  items: mapOf(
    ours({
      enabled: flag,
      targets: list,
      except: list,
      projects: list,
      mode: oneOf(MODES),
      expose: exposure,
      tools: toolFilters,
    }),
  ),
  profiles: mapOf(profile),
  use: list,
  tools: toolRows,
  // runtime-policy.ts and retention.ts check these.
  runtime: v.unknown(),
  retention: v.unknown(),
  models: aliases,
  model: choices,
  model_override: choices,
  prices: statedPrices,
};
const schema = ours({ version: number("a number"), ...KEYS });

function checkItem(typed: string, at: KeyPath, form = "KIND/NAME"): string {
  const item = splitId(typed);
  if (!item) throw new FieldError(at, `"${typed}" is not an item`, `Write ${form}. The kinds are ${KINDS.join(", ")}.`);
  return itemId(item.kind, item.name);
}

function checkMember(typed: string, at: KeyPath): string {
  const tag = /^tag:\s*(.+)/i.exec(typed)?.[1];
  return tag === undefined ? checkItem(typed, at, "KIND/NAME, tag:NAME or model:NAME") : `tag:${tag.toLowerCase()}`;
}

function checkServing(key: string, { expose, tools }: Switches, names: ToolNames): Switches {
  const kind = splitId(key)?.kind;
  const at = ["items", key];
  if (expose && kind !== "mcp" && (kind !== "skill" || expose === "gateway" || expose === "skill"))
    throw new FieldError(
      [...at, "expose"],
      `${key} cannot be exposed as ${expose}`,
      "A skill can be direct or search, and a server gateway or skill too.",
    );
  if (tools && kind !== "mcp") throw new FieldError([...at, "tools"], "only a server has tools to filter");
  if (!tools?.for) return {};
  const byId = Object.entries(tools.for).map(
    ([name, filter]) => [checkTool(name, names, [...at, "tools", "for", name]), filter] as const,
  );
  return { tools: { ...tools, for: Object.fromEntries(byId) } };
}

/** A profile's name in any letter case. */
export const findProfile = ({ profiles }: Pick<Settings, "profiles">, typed: string) =>
  profiles.has(typed) ? typed : [...profiles.keys()].find((name) => isSameWord(name, typed));

/** The settings of the team hub below, which are unknown while it is missing. */
type Below = Settings | "unknown" | undefined;

function settingsFrom(raw: Fields, known: ToolNames, file: Pick<Policy, "path" | "source">, below: Below): Settings {
  const team = below === "unknown" ? undefined : below;
  const { targets, mode = "copy", items = {}, use = [], models = {}, model, ...rest } = check(schema, raw);
  const tools = rowsById(rest.tools ?? {}, known);
  const names = withRows(known, tools);
  const toolIds = (typed: string[] | undefined, at: KeyPath) =>
    typed?.map((name, index) => checkTool(name, names, [...at, index]));
  const stated = new Map(
    Object.entries(items).map(([key, value]): [string, Switches] => [
      checkItem(key, ["items", key]),
      {
        ...value,
        ...checkServing(key, value, names),
        targets: toolIds(value.targets, ["items", key, "targets"]),
        except: toolIds(value.except, ["items", key, "except"]),
      },
    ]),
  );
  const checkChoices = (stated: NonNullable<typeof model>, at: KeyPath) =>
    readChoices(stated, at, (tool, where) => checkTool(tool, names, where));
  const profiles = new Map(team?.profiles);
  const profileModels = new Map(team?.profileModels);
  for (const [name, { items: members = [], model: own }] of Object.entries(rest.profiles ?? {})) {
    const at = ["profiles", name];
    const named = members.flatMap((member) => MODEL_MEMBER.exec(member)?.[1] ?? []);
    if (named.length > (own ? 0 : 1)) throw new FieldError(at, `the profile ${name} names more than one model`);
    const chosen = own ?? (named[0] === undefined ? undefined : check(choices, named[0], at));
    if (chosen) profileModels.set(name, checkChoices(chosen, [...at, "model"]));
    else profileModels.delete(name);
    profiles.set(
      name,
      members.flatMap((member, index) => (MODEL_MEMBER.test(member) ? [] : checkMember(member, [...at, index]))),
    );
  }
  const profilesInUse = use.flatMap((typed) => {
    const name = findProfile({ profiles }, typed);
    if (name !== undefined || below === "unknown") return name ?? [];
    const hint = profiles.size > 0 ? didYouMean(typed, [...profiles.keys()]) : "Define it under profiles.";
    throw new FieldError(["use"], `unknown profile "${typed}"`, hint);
  });
  const inEffect = new Map(stated);
  for (const [id, own] of stated) {
    if (own.except)
      inEffect.set(id, { ...own, targets: (own.targets ?? names.ids).filter((tool) => !own.except!.includes(tool)) });
  }
  const inherited = new Map(team?.inherited);
  for (const [id, own] of team?.stated ?? []) inherited.set(id, { ...inherited.get(id), ...defined(own) });
  const policies = [...(team?.policies ?? []), ...(rest.policy ? [{ ...rest.policy, ...file }] : [])];
  const switches = { items: inEffect, stated, inherited, policies, profiles, profilesInUse };
  const prices = new Map([...(team?.prices ?? []), ...readPrices(rest.prices)]);
  const ofModels = {
    aliases: new Map([...(team?.aliases ?? []), ...readAliases(models)]),
    model: model && checkChoices(model, ["model"]),
    profileModels,
    modelOverride: rest.model_override && checkChoices(rest.model_override, ["model_override"]),
  };
  return { targets: toolIds(targets, ["targets"]), mode, ...switches, ...ofModels, prices, tools, ignored: [] };
}

export const modelsOfProfiles = ({ profilesInUse, profileModels }: Settings): Choices[] =>
  profilesInUse.flatMap((name) => profileModels.get(name) ?? []);

/** The hub's own `model`, those of the profiles in use, and what overrides these. The later wins. */
export function modelLayers(settings: Settings): Choices[] {
  const ofProfiles = modelsOfProfiles(settings);
  const override = ofProfiles.length > 0 ? settings.modelOverride : undefined;
  return [settings.model, ...ofProfiles, override].filter((layer) => layer !== undefined);
}

export function readSettings(path: string, source: string, tools: ToolNames, below?: Below): Settings {
  const file = { path, source };
  const raw = readYaml(source).value;
  const lineOf = (keyPath: KeyPath) => lineOfKey("yaml", source, keyPath);
  if (isCcSwitchFile(path)) {
    // Its `version` does not number our format.
    const passedOver = [...CC_SWITCH_SECTIONS, "version"];
    const { own, ignored } = withoutForeignKeys(raw, [...Object.keys(KEYS), ...passedOver], path, lineOf);
    const sections = Object.keys(own).filter((key) => passedOver.includes(key.toLowerCase()));
    return { ...withLine(lineOf, () => settingsFrom(omit(own, sections), tools, file, below)), ignored };
  }
  // Before the other keys, which a newer format may have changed.
  refuseNewer(versionIn(raw), SETTINGS_VERSION, path);
  return withLine(lineOf, () => settingsFrom(raw, tools, file, below));
}
