import { sitesAround } from "../../hub/locate.ts";
import { PERMISSIONS } from "../../hub/permissions.ts";
import { settingsPath } from "../../hub/settings-file.ts";
import { type AdoptOptions, type AdoptReport, runAdoption } from "../../sync/adopt/adopt.ts";
import { type KeyKeeper, keyKeeper, takeProviders } from "../../sync/adopt/providers/take.ts";
import { Stash } from "../../sync/adopt/stash.ts";
import { attributesTask, settingsTask } from "../../sync/hub-files.ts";
import { distinctProblems } from "../../sync/report.ts";
import type { Progress } from "../../sync/run/execute.ts";
import { secretsTask } from "../../sync/stores.ts";
import { defaultTargets, openHubs, unknownItem } from "../../sync/sync.ts";
import type { Workspace } from "../../sync/workspace.ts";
import { attempt, LoadoutError, type Problem } from "../../system/errors.ts";
import { type Host, shortenHome } from "../../system/host.ts";
import { append, nonEmpty, unique, uniqueBy } from "../../system/values.ts";
import { isGoodFor, placesOf, toolsInProject } from "../../targets/places.ts";
import { type Lock, lockTask, readLock } from "../sources/lock.ts";
import { ccSwitch } from "./cc-switch.ts";
import { claimGuards } from "./guard-outputs.ts";
import { Haul, idOf, type Peer } from "./haul.ts";
import { reportLeftovers } from "./leftovers.ts";
import { Move } from "./move.ts";
import type { PeerName } from "./names.ts";
import { claimOutputs } from "./outputs.ts";
import { takePermissions } from "./permissions.ts";
import { ruler } from "./ruler.ts";
import { rulesync } from "./rulesync.ts";
import { skillsCli } from "./skills-cli.ts";
import { takeOffers } from "./take.ts";

const PEERS: Record<PeerName, Peer> = { rulesync, ruler, skills: skillsCli, "cc-switch": ccSwitch };

/** The tools that the hub will be synced to, and whether that list is to be written down. */
function targetsFor({ workspace, targets, besides, warnings, peer }: Haul, user: Workspace | undefined) {
  const { hub, site, places, disk } = workspace;
  const usual = [...defaultTargets(workspace, user), ...(site.root ? toolsInProject(places, disk) : [])];
  const wanted = nonEmpty(targets) ?? unique([...usual, ...besides.on]).filter((tool) => !besides.off.includes(tool));
  // A list would take away the tools that a user hub with items has been reaching without one.
  const isStated = nonEmpty(targets) ?? nonEmpty([...besides.on, ...besides.off]);
  const isWritten =
    !hub.settings.targets && (site.root !== undefined || (isStated !== undefined && hub.items.size === 0));
  const tools = isWritten ? wanted : (hub.settings.targets ?? usual);
  const missing = (targets ?? besides.on).filter((tool) => !tools.includes(tool));
  if (missing.length > 0) {
    const message = `${peer.name} also writes for ${missing.join(", ")}, which this hub does not`;
    warnings.push({ path: settingsPath(site), message, hint: "List them under targets." });
  }
  return { tools: workspace.catalogue.inOrder(tools), isWritten };
}

type MoveOptions = AdoptOptions & { keepKey: KeyKeeper };

function planMove(haul: Haul, { items, keepKey }: MoveOptions, stash: Stash, user: Workspace | undefined): Move {
  const { workspace } = haul;
  const { host, site, disk, catalogue, hub } = workspace;
  const move = new Move(haul, stash);
  append(haul.errors, hub.errors);
  let lock: Lock | undefined;
  const offers = [...haul.offers.values()].filter((offer) => items?.includes(idOf(offer)) ?? true);
  takeOffers(move, offers, () => (lock ??= readLock(workspace)));
  if (items?.includes(PERMISSIONS) ?? true) takePermissions(move);
  if (haul.providers.length > 0) move.providerIds = takeProviders(move, haul, haul.providers, { items, keepKey });

  const { tools, isWritten } = targetsFor(haul, user);
  const known = catalogue.inOrder([...workspace.tools.map(({ id }) => id), ...tools]).map((id) => catalogue.byId(id));
  const places = placesOf(host, site, disk, known).filter(({ readers }) =>
    readers.some((by) => isGoodFor(by) && tools.includes(by.tool.id)),
  );
  claimOutputs(move, places);
  claimGuards(move, tools);
  if (move.adopted.size > 0) {
    reportLeftovers(haul, places);
    const settings = settingsTask(workspace, isWritten ? tools : undefined, move.switches);
    move.tasks.unshift(...secretsTask(workspace, move.secrets), ...settings, ...attributesTask(workspace));
  }
  if (lock) move.tasks.push(...lockTask(workspace, lock));
  return move;
}

function noStore(host: Host, peer: Peer, looked: string[]): LoadoutError {
  const where = looked.map((path) => shortenHome(host, path)).join(", ");
  return looked.length > 0
    ? new LoadoutError("invalid", `found no store of ${peer.name}; looked for ${where}`, {
        path: looked.at(-1),
        hint: "For a project's store, run the command in that project.",
      })
    : new LoadoutError("invalid", `${peer.name} keeps no store in a project`, { hint: "Leave out --project." });
}

function planMoves(host: Host, peer: Peer, options: MoveOptions): { hubs: Move[]; errors: Problem[] } {
  const errors: Problem[] = [];
  // Unlike a plain adopt, this starts a project's hub unasked: the store shows that the project wants one.
  const { workspaces, user } = openHubs(host, sitesAround(host, options), options, errors);
  const stash = new Stash(host);
  const looked: string[] = [];
  const hubs = workspaces.flatMap((workspace) => {
    const stores = peer.stores(workspace, Boolean(options.global));
    append(looked, stores);
    const store = stores.find((path) => workspace.disk.has(path));
    if (store === undefined) return [];
    const haul = new Haul(workspace, peer, store);
    return attempt(errors, store, () => (peer.read(haul), planMove(haul, options, stash, user))) ?? [];
  });
  if (errors.length > 0 || hubs.some(({ haul }) => haul.errors.length > 0)) return { hubs, errors };
  if (hubs.length === 0) throw noStore(host, peer, looked);
  const known = hubs.flatMap(({ haul: { offers, skipped, guards }, providerIds }) => [
    ...providerIds,
    ...offers.keys(),
    ...skipped.map(({ item }) => item),
    ...(guards.length > 0 ? [PERMISSIONS] : []),
  ]);
  const missing = options.items?.find((id) => !known.includes(id));
  if (missing) throw unknownItem(`${peer.name} holds no ${missing}`, missing, known);
  return { hubs, errors };
}

/** Takes what another manager's store holds into the hubs. The store is only read. */
export async function moveIn(
  host: Host,
  name: PeerName,
  options: AdoptOptions,
  progress?: Progress,
): Promise<AdoptReport> {
  const keepKey = keyKeeper(host, options.dryRun);
  const { plan, adopted, errors } = await runAdoption(
    host,
    () => planMoves(host, PEERS[name], { ...options, keepKey }),
    options,
    progress,
  );
  const hauls = plan.hubs.map(({ haul }) => haul);
  const skipped = hauls.flatMap((haul) => haul.skipped).filter(({ item }) => options.items?.includes(item) ?? true);
  return {
    adopted,
    conflicts: plan.hubs.flatMap(({ conflicts }) => conflicts),
    errors: distinctProblems([...plan.errors, ...hauls.flatMap((haul) => haul.errors), ...errors]),
    skipped: uniqueBy(skipped, ({ item, reason }) => `${item}\0${reason}`),
    warnings: distinctProblems(hauls.flatMap(({ warnings }) => warnings)),
  };
}
