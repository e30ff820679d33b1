import { dirname } from "node:path";
import { proseItem } from "../../hub/defined.ts";
import type { Defined } from "../../hub/items.ts";
import { mapStrings, parseReferences, stringAt, type StringPath, writeReferences } from "../../hub/references.ts";
import type { Server } from "../../hub/servers.ts";
import { literalTokens, MASK, maskData, tokenFields } from "../../hub/tokens.ts";
import { ANY_TOOL } from "../../hub/tool-rows.ts";
import type { Page } from "../../system/edit/frontmatter.ts";
import { asStored } from "../../system/edit/markdown.ts";
import type { Slot } from "../../system/edit/parts.ts";
import { attempt, LoadoutError } from "../../system/errors.ts";
import { under } from "../../system/paths.ts";
import { type Fields, isFields, omit, sameValue, unique } from "../../system/values.ts";
import { type Draft, type Reading, unsupported } from "../../targets/dialects/dialect.ts";
import { RULE_FIELDS } from "../../targets/dialects/rules.ts";
import { ownersOf, type Place, speakerOf } from "../../targets/places.ts";
import { isBatchFile, needsCmd, platformAt, unwrapCmd, wrapInCmd } from "../../targets/windows.ts";
import type { GatewayItem } from "../expose/gateway.ts";
import { launcherFor } from "../launcher.ts";
import type { Store } from "../workspace.ts";

/** An item as one place should hold it. */
export interface Rendering extends Draft {
  /** The file's text, the block's body or the entry's data. Undefined when the place cannot hold the item. */
  value: unknown;
  /** The hub's own fields, as a faithful copy in this place would read. */
  view: Reading;
}

/** What a file's text, a block's body or an entry's data means. */
export function readValue({ dialect, kind }: Place, value: unknown, name: string): Reading {
  if (!dialect) return { fields: {}, own: {}, body: String(value) };
  if (dialect.syntax) return dialect.parse(dialect.syntax.read(String(value)), name);
  if (!isFields(value)) throw new LoadoutError("invalid", `the entry for ${name} is not a map of keys`);
  const reading = dialect.parse({ fields: value, body: "" }, name);
  return kind === "mcp" ? { ...reading, fields: unwrapCmd(reading.fields) } : reading;
}

/** What the copy at an address means. */
export const readAt = (store: Store, { place, path, slot }: { place: Place; path: string; slot: Slot }, name: string) =>
  readValue(place, store.file(path).get(slot), name);

/** Whether a file is the item as the hub itself words it, which is how people copy one from tool to tool. */
export function isUntranslated(item: Defined, place: Place, value: unknown): boolean {
  const { kind, name, file } = item;
  if ((kind !== "agent" && kind !== "command") || place.shape !== "files") return false;
  const asHubs = attempt([], file, () => proseItem(kind, name, file, String(value), ANY_TOOL));
  const saidBy = (one: Defined) => [one.fields, one.body, overridesFor(one, place)];
  return asHubs !== undefined && sameValue(saidBy(asHubs), saidBy(item));
}

const overriders = (place: Place) => unique([speakerOf(place), ...ownersOf(place)]);

const overridesFor = ({ overrides }: Defined, place: Place): Fields =>
  Object.assign({}, ...overriders(place).map((tool) => overrides[tool]));

/** A string with each stored secret or literal token in it blanked out. */
const skeleton = (text: string) =>
  writeReferences(
    parseReferences(text).map((piece) => (piece.kind === "secret" ? { kind: "text", text: MASK } : piece)),
  );

/** A literal token stays where it was found: where the hub refers to a secret and the entry has a token, it keeps that. */
function keepLiterals(wanted: Pick<Reading, "fields" | "own">, found: Reading): typeof wanted {
  const onDisk = { fields: found.fields, own: found.own };
  const masked = maskData(onDisk);
  return mapStrings(wanted, (text, path) => {
    const shape = skeleton(text);
    if (shape === text) return text;
    // An argument may have moved along its list.
    const places: StringPath[] =
      typeof path.at(-1) === "number" ? Array.from({ length: 200 }, (_, at) => [...path.slice(0, -1), at]) : [];
    const matches = places.filter((candidate) => stringAt(masked, candidate) === shape);
    const match = stringAt(masked, path) === shape ? path : matches.length === 1 ? matches[0] : undefined;
    return (match && stringAt(onDisk, match)) ?? text;
  });
}

function renderServer(
  { host, site }: Store,
  item: Defined,
  place: Place,
  overrides: Fields,
  found?: Reading,
): Rendering {
  const stated = { fields: unwrapCmd(item.fields), own: overrides };
  const { fields, own } = found ? keepLiterals(stated, found) : stated;
  const present = literalTokens([found?.fields, found?.own]);
  const misplaced = (data: Fields) => tokenFields(data, present);
  const withheld = Object.keys(own).filter(
    (key) => JSON.stringify(own[key])?.includes("${secret:") || misplaced({ [key]: own[key] }).length > 0,
  );
  // A project's files are shared between systems, so they get nothing of this one's.
  const platform = site.scope === "user" ? platformAt(host, place.path) : undefined;
  const isAcrossWsl = platform !== undefined && platform !== host.platform;
  const wantsCmd = (platform ?? host.platform) === "win32" && overriders(place).some(needsCmd);
  const wrapped = platform && wantsCmd ? wrapInCmd(fields) : fields;
  const { launcher = launcherFor(host, site, item.name), serves } = item as Partial<GatewayItem>;
  const draft: Draft = wrapped
    ? place.dialect!.render(
        { fields: wrapped, body: "" },
        {
          name: item.name,
          own: omit(own, withheld),
          launcher: isAcrossWsl ? undefined : launcher,
          serves,
          home: platform && !isAcrossWsl ? host.home : undefined,
          tokens: misplaced(fields),
        },
      )
    : {
        losses: [
          { field: "args", reason: "it has to start through `cmd`, which would change an argument; not written" },
        ],
      };
  if (!platform && wantsCmd && isBatchFile(draft.launched ? "loadout" : (fields as Server).command)) {
    draft.losses.push({
      field: "command",
      reason: "on Windows the tool needs `cmd /c` before this command, which a shared file cannot have",
    });
  }
  for (const field of withheld) draft.losses.push({ field, reason: "a secret cannot go into the tool's config" });
  return { ...draft, value: draft.native?.fields, view: { fields, own, body: "" } };
}

/** `found` is what the place holds now, given only where its literal tokens may stay. */
export function renderItem(store: Store, item: Defined, place: Place, slot: Slot, found?: Reading): Rendering {
  const { dialect } = place;
  if (!dialect) {
    const body = asStored(slot.block ?? "", item.body);
    return {
      value: body,
      view: { fields: {}, own: {}, body: body ?? "" },
      losses: unsupported(item.fields, RULE_FIELDS),
    };
  }
  const own = overridesFor(item, place);
  if (item.kind === "mcp") return renderServer(store, item, place, own, found);
  const page: Page = { fields: item.fields, body: item.body };
  const draft = dialect.render(page, { name: item.name, own });
  return {
    ...draft,
    value: draft.native && (dialect.syntax ? dialect.syntax.write(draft.native) : draft.native.fields),
    view: { ...page, own },
  };
}

export function companionsOf(path: string, { companions = {} }: Draft): [path: string, text: string][] {
  return Object.entries(companions).map(([name, text]) => [under(dirname(path), name), text]);
}
