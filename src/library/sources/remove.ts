import { join } from "node:path";
import { apiId, apiNameIn } from "../../hub/items.ts";
import { providerNames } from "../../hub/load-providers.ts";
import { overrideHint } from "../../sync/team-items.ts";
import { entryAt } from "../../system/disk.ts";
import { LoadoutError } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { shellWord } from "../../system/shell-words.ts";
import { namesProvider } from "../providers/named.ts";
import { changeOf } from "./arrival.ts";
import { carryOut } from "./commit.ts";
import { asideFile } from "./keepsakes.ts";
import { isAsPinned } from "./lock.ts";
import {
  emptyReport,
  openSessions,
  refuseTeamItem,
  resolveId,
  type Session,
  type SourceOptions,
  type SourceReport,
} from "./session.ts";

const MARKETPLACE = "marketplace/";

export interface RemoveOptions extends SourceOptions {
  items: string[];
  all?: boolean;
}

export interface RemoveReport extends SourceReport {
  /** With `all`: the items that stay because no source gave them. */
  unmanaged: string[];
  marketplaces: string[];
}

function removeItem(session: Session, id: string): void {
  const { holdings, lock, workspace } = session;
  const [seen, entry] = [holdings.read(id), lock.items.get(id)];
  if (seen && entry && !isAsPinned(seen, entry.hash))
    session.note(id, "had local edits", "`loadout undo` brings them back.");
  const provider = apiNameIn(id);
  if (provider !== undefined && namesProvider(workspace.hub.settings, provider))
    session.note(
      id,
      "is still named in loadout.yaml",
      "Choose another with `loadout provider use`, or run `loadout provider reset`.",
    );
  const path = holdings.pathOf(id);
  if (workspace.disk.has(join(path, ".git")) && !entryAt(path)?.isSymbolicLink())
    session.note(
      id,
      "is a git repository, and its .git folder stays",
      "Delete the folder if you no longer need its history.",
    );
  const aside = new Map(lock.alternatives.get(id)?.map((other) => [asideFile(workspace, id, other), undefined]));
  const change = changeOf(session, id, "delete", entry);
  session.steps.set(id, { id, seen, content: undefined, entry: undefined, alternatives: [], aside, change });
}

/** A plugin's files go with the last hook or server that runs them. */
async function removeUnusedPlugins(session: Session): Promise<void> {
  const { lock, steps } = session;
  const staying = [...lock.items].flatMap(([id, entry]) =>
    steps.has(id) ? [] : [entry, ...(lock.alternatives.get(id) ?? [])],
  );
  const used = new Set(staying.map(({ plugin }) => plugin));
  const unused = [...lock.items.keys()].filter((id) => id.startsWith("plugin/") && !used.has(id) && !steps.has(id));
  for (const id of unused) await session.about(id, () => removeItem(session, id));
}

const namesIn = ({ ids, lock, workspace: { hub } }: Session) => [
  ...ids,
  ...providerNames(hub.api).flatMap((name) => (hub.api.providers.get(name)?.team ? [] : apiId(name))),
  ...[...lock.marketplaces.keys()].map((name) => MARKETPLACE + name),
];

export async function remove(host: Host, options: RemoveOptions): Promise<RemoveReport> {
  const { items, all = false } = options;
  if (all === items.length > 0)
    throw new LoadoutError("usage", "name the items to remove, or say --all", {
      hint: "--all removes whatever was added from a source.",
    });
  const report = emptyReport();
  const sessions = openSessions(host, options, report);
  // With one hub unreadable, a name could be taken to mean the other hub's item.
  if (report.errors.length > 0) return { ...report, unmanaged: [], marketplaces: [] };
  for (const word of items)
    refuseTeamItem(sessions, word, (id) =>
      apiNameIn(id) ? "A provider of your own with that name takes its place." : overrideHint(id),
    );
  const target = sessions.at(-1)!;
  const names = sessions.map(namesIn);
  const isOfItem = (word: string) => (id: string) => word.includes("/") || !/^(?:plugin|marketplace)\//.test(id);
  const ids = all
    ? namesIn(target).filter((id) => target.lock.items.has(id) || id.startsWith(MARKETPLACE))
    : items.map((word) => resolveId(word, names.flat().filter(isOfItem(word)), "the hub has no item"));
  for (const id of ids) {
    const [session, other] = sessions.filter((_, index) => names[index]!.includes(id)).reverse() as [Session, Session?];
    if (id.startsWith(MARKETPLACE)) session.marketplaces.set(id.slice(MARKETPLACE.length), undefined);
    else await session.about(id, () => removeItem(session, id));
    if (other && !id.startsWith(MARKETPLACE))
      other.note(
        id,
        "is in the user hub too, and stays there",
        `\`loadout remove --global ${shellWord(id)}\` removes it.`,
      );
  }
  for (const session of sessions) if (session.steps.size > 0) await removeUnusedPlugins(session);
  return {
    ...(await carryOut(host, "remove", sessions, report, options)),
    unmanaged: all ? target.ids.filter((id) => !target.lock.items.has(id)) : [],
    marketplaces: sessions.flatMap(({ marketplaces }) => [...marketplaces.keys()]),
  };
}
