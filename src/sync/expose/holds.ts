import { EXPOSED_VERSION, type Exposed, exposedFile, readExposed } from "../../hub/exposed.ts";
import { type Exposure, exposureOf, GATEWAY, usesGateway } from "../../hub/exposure.ts";
import { isBroken } from "../../hub/load.ts";
import { attempt } from "../../system/errors.ts";
import { append, defined, nonEmpty, sameValue } from "../../system/values.ts";
import { copiesOf } from "../plan/copies.ts";
import type { Plan } from "../plan/settle.ts";
import { storeTask } from "../stores.ts";
import { hold } from "./delivered.ts";
import type { ServerRequest } from "./gateway.ts";
import { GATEWAY_ID } from "./generated.ts";
import { closedGateways, widerAllows } from "./joining.ts";
import { carryOver, conflictsOf, review } from "./review.ts";

/** A server as this run delivers it. Without `how`, nothing of it is written or removed. */
export interface Decided extends ServerRequest {
  how: Exposure | undefined;
  was?: Exposure;
  /** The tools that have it switched off, and lose it by this run. */
  off?: string[];
}

/** How the tools have the server now, as far as the ledger and this machine know. */
function formerExposure(
  { workspace }: Plan,
  { item }: ServerRequest,
  noted: Exposed | undefined,
): Exposure | undefined {
  const { copies } = copiesOf(workspace, item.id, workspace.ledger.byItem.get(item.id) ?? []);
  if (copies.some(({ place }) => place.kind !== "mcp")) return "skill";
  if (noted && usesGateway(noted.as)) return noted.as;
  return copies.length > 0 ? "direct" : undefined;
}

function decide(plan: Plan, request: ServerRequest, noted: Exposed | undefined): Decided {
  const { workspace } = plan;
  const { hub, site, ledger } = workspace;
  const { item } = request;
  const how = exposureOf(hub, item);
  const was = formerExposure(plan, request, noted);
  const isCloned = site.root !== undefined && was === undefined && usesGateway(how) && ledger.byItem.has(GATEWAY_ID);
  if (!plan.includes(item.id)) return { ...request, how: isCloned && !noted?.held ? how : was };
  const namesake = usesGateway(how) && hub.items.get(GATEWAY_ID);
  if (namesake) {
    const message = `a server is named ${GATEWAY}, as the gateway's entry has to be, so ${item.id} stays as it was`;
    plan.errors.push({ path: namesake.file, message, hint: `Rename ${GATEWAY_ID}.` });
    return { ...request, how: was };
  }
  const change = review(workspace, request, { how, was, isNew: was !== how && !isCloned }, plan.options);
  append(plan.conflicts, conflictsOf(change));
  if (change.blockers.length > 0 && was !== how) return { ...request, how: was };
  if (was && was !== how) append(plan.warnings, [...widerAllows(change), ...closedGateways(change)]);
  return { ...carryOver(plan, change), how, was, off: request.wanted.filter((tool) => !change.tools.includes(tool)) };
}

/** Whether a guard would be lost if the gateway served it in its other way, with no sync in between. */
function isGuarded({ workspace }: Plan, request: ServerRequest, was: Exposure): boolean {
  const how = was === "gateway" ? "search" : "gateway";
  const change = attempt([], request.item.file, () => review(workspace, request, { how, was, isNew: false }));
  return !change || change.blockers.length + change.carried.length > 0;
}

/** Decides how each server is delivered, and notes that for the gateway and the next run. */
export function decideExposures(plan: Plan, requests: ServerRequest[]): Decided[] {
  const { workspace } = plan;
  const { host, site, hub } = workspace;
  const before = attempt(plan.errors, exposedFile(host), () => readExposed(host, site));
  const decided = requests.map((request): Decided => {
    const noted = before?.get(request.item.name);
    if ((noted?.as ?? "direct") === "direct" && exposureOf(hub, request.item) === "direct")
      return { ...request, how: "direct" };
    const decision = before && attempt(plan.errors, request.item.file, () => decide(plan, request, noted));
    return decision ?? { ...request, how: undefined };
  });
  const isUntouched = (name: string) => isBroken(hub, `mcp/${name}`) || !plan.includes(`mcp/${name}`);
  const after = new Map([...(before ?? [])].filter(([name]) => isUntouched(name)));
  const held = new Map<string, Exposure>();
  // A project's `expose` can change by a pull, together with its files.
  const hasGateway = site.scope === "user" && decided.some(({ how }) => how && usesGateway(how));
  for (const { item, how = "direct" } of decided) if (how !== exposureOf(hub, item)) held.set(item.name, how);
  hold(workspace, held);
  for (const request of decided) {
    const { item, how = "direct" } = request;
    const isHeld = held.has(item.name);
    const guarded = (hasGateway && !isHeld && usesGateway(how) && isGuarded(plan, request, how)) || undefined;
    if (isHeld || how !== "direct" || hasGateway)
      after.set(item.name, defined({ as: how, held: isHeld || undefined, guarded }));
  }
  const value = nonEmpty(Object.fromEntries(after));
  if (before && !sameValue(value, nonEmpty(Object.fromEntries(before))))
    plan.tasks.push(
      ...storeTask(workspace, exposedFile(host), EXPOSED_VERSION, [[[site.dir], value]]).map((task) => ({
        ...task,
        isNote: true,
      })),
    );
  return decided;
}
