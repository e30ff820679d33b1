import { exposureOf, usesGateway } from "../../hub/exposure.ts";
import type { Item } from "../../hub/items.ts";
import type { Hub } from "../../hub/load.ts";
import { connectionOf } from "../../hub/servers.ts";
import { deniedBy } from "../../mcp/roster.ts";
import { attempt } from "../../system/errors.ts";
import { append, cached, unique } from "../../system/values.ts";
import { namesIn } from "../../targets/dialects/access.ts";
import { OFF_KEYS } from "../../targets/dialects/mcp.ts";
import { needsLoadout } from "../launcher.ts";
import type { Layout, Request } from "../plan/layout.ts";
import type { Plan } from "../plan/settle.ts";
import { exposureNow, isWholeServer, useListing } from "./delivered.ts";
import { guardedSkills, noteFoundSkills } from "./found-skills.ts";
import { layOutGateway, type ServerRequest, withheldVariables } from "./gateway.ts";
import { FINDER_ID, GATEWAY_ID, isGeneratedId } from "./generated.ts";
import { type Decided, decideExposures } from "./holds.ts";
import { listingFor } from "./listing.ts";
import { retire } from "./retire.ts";
import { servedSkills } from "./served-skills.ts";
import { SkillMaker } from "./skills.ts";
import { dropSnapshots } from "./snapshot.ts";
import { guardsAround } from "./surroundings.ts";

const NO_MCP = "the tool takes no MCP servers here, so it can only run `loadout skill call`";

/** An item that reaches its tools by way of another copy: the gateway's entry, or a generated skill. */
interface StoodIn extends Request {
  by: string;
  off?: string[];
}

/** The share of one hub's plan for whatever is not `expose: direct`. */
export class Exposing {
  /** What is laid out as usual, generated skills included. */
  readonly requests: Request[];
  readonly #plan: Plan;
  readonly #userHub: Hub | undefined;
  readonly #maker: SkillMaker;
  readonly #stoodIn: StoodIn[] = [];
  /** The servers that Loadout served until now, and that this run hands to the tools. */
  readonly #handedBack: Item[] = [];
  #hasBrokenSkill = false;

  constructor(plan: Plan, requests: Request[], userHub: Hub | undefined) {
    const { hub } = plan.workspace;
    const isFound = ({ item }: Request) => item.kind === "skill" && exposureOf(hub, item) === "search";
    const servers = requests.filter((request): request is ServerRequest => request.item.kind === "mcp");
    this.#plan = plan;
    this.#userHub = userHub;
    this.#maker = new SkillMaker(plan);
    this.requests = requests.filter((request) => request.item.kind !== "mcp" && !isFound(request));
    for (const server of decideExposures(plan, servers)) this.#addServer(server);
    this.#addSkills(requests.filter(isFound));
    dropSnapshots(plan, this.#listForSubagents());
  }

  get hasSkills(): boolean {
    return this.#stoodIn.some(({ by }) => by !== GATEWAY_ID);
  }

  #keep(...ids: string[]): void {
    for (const id of ids) this.#plan.keep(this.#plan.workspace.ledger.byItem.get(id) ?? []);
  }

  #addServer({ item, wanted, how, was = "direct", off }: Decided): void {
    const plan = this.#plan;
    const { catalogue, site } = plan.workspace;
    if (how === undefined) return this.#keep(item.id, GATEWAY_ID);
    if (how === "direct" && was !== how) this.#handedBack.push(item);
    if (how === "direct") return void this.requests.push({ item, wanted });
    if (usesGateway(how)) return void this.#stoodIn.push({ item, wanted, off, by: GATEWAY_ID });

    const placesOf = (tool: string) => catalogue.byId(tool)[site.scope];
    const lacking = wanted.filter((tool) => placesOf(tool).mcp && !placesOf(tool).skill && !placesOf(tool).rule);
    const request = { item, wanted: wanted.filter((tool) => !lacking.includes(tool)) };
    const denies = guardsAround(plan.workspace, false)[0]!.permissions?.deny ?? [];
    const skill = attempt(plan.errors, item.file, () => this.#maker.forServer(request, deniedBy(denies, item.name)));
    if (!skill) return this.#keep(item.id);
    this.requests.push(skill, ...(lacking.length > 0 ? [{ item, wanted: lacking }] : []));
    this.#stoodIn.push({ ...request, off, by: item.id });
    const reason = "the tool takes no skills, so it gets the server directly";
    append(
      plan.losses,
      lacking.map((target) => ({ item: item.id, target, field: "expose", reason })),
    );
  }

  #addSkills(skills: Request[]): void {
    if (skills.length === 0) return;
    const namesake = this.#plan.workspace.hub.items.get(FINDER_ID);
    if (namesake) {
      const message = `${FINDER_ID} has the name of the skill that Loadout writes for \`expose: search\`, so those skills stay listed`;
      this.#plan.errors.push({ path: namesake.file, message, hint: "Rename it." });
      return append(this.requests, skills);
    }
    const guarded = guardedSkills(this.#plan, skills);
    const found = skills.filter(({ item }) => !guarded.has(item));
    append(
      this.requests,
      skills.filter(({ item }) => guarded.has(item)),
    );
    if (found.length === 0) return;
    const finder = this.#maker.finder(found);
    noteFoundSkills(this.#plan, found, finder.wanted, this.requests);
    this.requests.push(finder);
    append(
      this.#stoodIn,
      found.map((skill) => ({ ...skill, by: FINDER_ID })),
    );
  }

  /** Returns the servers behind the gateway that some subagent is given whole. */
  #listForSubagents(): string[] {
    const plan = this.#plan;
    const named = this.requests.flatMap(({ item }) => (item.kind === "agent" && namesIn(item.fields.tools)) || []);
    return this.#stoodIn.flatMap(({ item }) => {
      if (item.kind !== "mcp" || exposureNow(plan.workspace, item) !== "gateway") return [];
      if (!named.some((name) => isWholeServer(name, item.name))) return [];
      const list = () => listingFor(plan, item, "a subagent that is given the whole server may get none of them");
      useListing(plan.workspace, item.name, attempt(plan.errors, item.file, list));
      return item.id;
    });
  }

  layOutGateway(): Layout {
    const plan = this.#plan;
    const { hub, site } = plan.workspace;
    const servers = (this.#stoodIn.filter(({ by }) => by === GATEWAY_ID) as ServerRequest[]).map((server) => ({
      ...server,
      connections: [connectionOf(server.item.fields)],
    }));
    const { served, hasBroken } = servedSkills(plan.workspace, plan.targets.all);
    this.#hasBrokenSkill = hasBroken;
    for (const { item, wanted } of served) plan.servedSkills.set(item.id, wanted);
    if (site.root && servers.length === 0 && served[0] && plan.includes(GATEWAY_ID))
      plan.warnings.push(needsLoadout(served[0].item, "serve"));
    const layout = layOutGateway(plan, hub.items.has(GATEWAY_ID) ? [] : [...servers, ...served]);
    for (const loss of layout.losses.filter(({ item, field }) => field === "mcp" && plan.servedSkills.has(item)))
      Object.assign(loss, { field: "serve", reason: NO_MCP });
    if (this.#userHub) append(layout.losses, withheldVariables(hub, this.#userHub, layout.placements));
    return layout;
  }

  #noteServer({ item, wanted, by }: ServerRequest & StoodIn): void {
    const { losses, warnings, workspace } = this.#plan;
    const reason = "Loadout starts the server, so the tool's own keys for it have no effect";
    for (const target of wanted) {
      const keys = Object.keys(item.overrides[target] ?? {}).filter((key) => !OFF_KEYS.includes(key));
      append(
        losses,
        keys.map((key) => ({ item: item.id, target, field: `overrides.${key}`, reason })),
      );
    }
    if (workspace.site.root && this.#plan.includes(item.id))
      warnings.push(needsLoadout(item, by === GATEWAY_ID ? "serve" : "call"));
  }

  /** A list of losses may be cut short, and this must not be missed. */
  #noteLostFilters({ id, file }: Item): void {
    const lost = this.#plan.losses.filter(({ item, field }) => item === id && field.startsWith("tools."));
    if (lost.length === 0) return;
    const tools = unique(lost.map(({ target }) => target)).join(", ");
    const message = `${id} is direct again, so Loadout no longer enforces its \`tools\`, which ${tools} cannot say`;
    const hint = "Deny those tools in permissions.yaml, or use `expose: gateway`.";
    this.#plan.warnings.push({ path: file, message, hint });
  }

  /** Once the stand-ins are planned: an item's own copies go only from the tools that have its stand-in. */
  finish(layouts: Layout[]): void {
    const plan = this.#plan;
    const { hub } = plan.workspace;
    const has = (tool: string, id: string) => plan.delivered.get(tool)?.has(id) ?? false;
    const placements = this.#stoodIn.length > 0 ? layouts.flatMap((layout) => layout.placements) : [];
    const missing = placements.flatMap(({ item, targets }) =>
      targets.some((tool) => plan.targets.active.has(tool) && !has(tool, item.id)) ? item.id : [],
    );
    for (const request of this.#stoodIn) {
      const { item, wanted, by, off = [] } = request;
      if (missing.includes(by)) this.#keep(item.id);
      if (item.kind === "mcp") {
        retire(plan, { item, wanted: [...wanted, ...off] }, (tool) => off.includes(tool) || has(tool, by));
        this.#noteServer({ item, wanted, by });
      }
      for (const tool of wanted.filter((id) => has(id, by))) cached(plan.delivered, tool, () => new Set()).add(item.id);
    }
    for (const [id, wanted] of plan.servedSkills)
      for (const tool of wanted.filter((one) => has(one, GATEWAY_ID))) plan.delivered.get(tool)!.add(id);
    for (const item of this.#handedBack) this.#noteLostFilters(item);
    for (const id of [GATEWAY_ID, FINDER_ID].filter((one) => isGeneratedId(hub, one))) {
      // What cannot be read may still need it.
      if (id === GATEWAY_ID && this.#hasBrokenSkill) this.#keep(id);
      if ([...hub.broken].some((broken) => broken.split("/")[0] === id.split("/")[0])) this.#keep(id);
      for (const ids of plan.delivered.values()) ids.delete(id);
    }
    for (const conflict of plan.conflicts) {
      const isMade = isGeneratedId(hub, conflict.item) || this.#stoodIn.some(({ by }) => by === conflict.item);
      if (isMade && conflict.hint.includes("` keeps it;"))
        conflict.hint = `Loadout makes this from the hub. Move yours to another name; ${conflict.hint.split("; ").at(-1)}`;
    }
  }
}
