import type { Defined } from "../../hub/items.ts";
import { type Slot, slotId } from "../../system/edit/parts.ts";
import { attempt } from "../../system/errors.ts";
import { shellWord } from "../../system/shell-words.ts";
import { omit, sameValue } from "../../system/values.ts";
import type { Reading } from "../../targets/dialects/dialect.ts";
import { OFF_KEYS } from "../../targets/dialects/mcp.ts";
import { addressIn, type Place, placeForProject, toolsServedBy } from "../../targets/places.ts";
import { type FieldHashes, fieldHashes } from "../bases.ts";
import { compareValue } from "../plan/compare-value.ts";
import type { Finding } from "../plan/finding.ts";
import { projectsOf } from "../plan/item-layout.ts";
import { readValue, renderItem } from "../plan/render.ts";
import type { Plan } from "../plan/settle.ts";
import type { Workspace } from "../workspace.ts";
import { asDelivered } from "./delivered.ts";
import type { ServerRequest } from "./gateway.ts";

/** A server's own entry in one tool's config, whoever wrote it. */
export interface OwnEntry {
  place: Place;
  path: string;
  slot: Slot;
  tools: string[];
  reading: Reading | undefined;
}

export function ownEntriesOf(workspace: Workspace, { item, wanted }: ServerRequest): OwnEntry[] {
  const projects = projectsOf(workspace, item) ?? [];
  return workspace.places
    .filter(({ kind }) => kind === "mcp")
    .flatMap((place) => [place, ...projects.flatMap((project) => placeForProject(place, project) ?? [])])
    .flatMap((place) => {
      const tools = toolsServedBy(place).filter((id) => wanted.includes(id));
      const { path, slot } = addressIn(place, item.name);
      const value = tools.length > 0 ? attempt([], path, () => workspace.file(path).get(slot)) : undefined;
      if (value === undefined) return [];
      return { place, path, slot, tools, reading: attempt([], path, () => readValue(place, value, item.name)) };
    });
}

const CARRIED = [
  '["fields","tools","allow"]',
  '["fields","tools","deny"]',
  ...OFF_KEYS.map((key) => `["own","${key}"]`),
];

/** Whether the hub holds all that the entry says, once its filters and its off switch are carried there. */
function isInHub(workspace: Workspace, item: Defined, { place, slot, tools, reading }: OwnEntry, { claims }: Finding) {
  if (!reading) return false;
  const { value, view } = renderItem(workspace, asDelivered(workspace, item, tools), place, slot);
  const written = value === undefined ? view : readValue(place, value, item.name);
  const known = [...[view, written].map(fieldHashes), ...claims.map(({ hash }) => workspace.bases[hash] ?? {})];
  const rest = (hashes: FieldHashes) => omit(hashes, CARRIED);
  return known.some((hashes) => sameValue(rest(hashes), rest(fieldHashes(reading))));
}

/**
 * Takes a server's own entries out of the tools that now reach it through Loadout. One that Loadout never wrote goes
 * too if it says what the hub says, since a sync of it as `direct` would have owned it.
 */
export function retire(plan: Plan, request: ServerRequest, isReplacedIn: (tool: string) => boolean): void {
  const { workspace } = plan;
  const { item } = request;
  for (const entry of ownEntriesOf(workspace, request)) {
    const { path, slot, tools } = entry;
    plan.keep(workspace.ledger.at(path, slotId(slot)));
    if (!plan.includes(item.id) || !tools.every((tool) => plan.targets.active.has(tool) && isReplacedIn(tool)))
      continue;
    attempt(plan.errors, path, () => {
      const finding = compareValue(workspace, path, slot, undefined);
      const isUnedited = finding.claims.some(({ hash }) => hash === finding.actual);
      if (!isUnedited && isInHub(workspace, item, entry, finding)) finding.actual = undefined;
      if (plan.settle({ item: item.id, path, targets: tools }, [finding])) return;
      const id = shellWord(item.id);
      plan.conflicts.at(-1)!.hint =
        `\`loadout adopt ${id}\` takes it into the hub; \`loadout sync --force ${id}\` deletes it.`;
    });
  }
}
