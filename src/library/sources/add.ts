import { isSafeName, slug } from "../../hub/items.ts";
import { existingProject, locateHubs, userSite } from "../../hub/locate.ts";
import { Workspace } from "../../sync/workspace.ts";
import { attempt, LoadoutError } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { shellWord } from "../../system/shell-words.ts";
import { freeName, plural } from "../../system/text.ts";
import { append, defined } from "../../system/values.ts";
import { describeSource, parseAddress, withoutCredentials } from "./address.ts";
import { carryOut } from "./commit.ts";
import type { Fetched } from "./fetch/fetcher.ts";
import type { Troubles } from "./find/offer.ts";
import { pluginsOf } from "./find/plugins.ts";
import { idOf, type Listed, offersElsewhere, offersIn, pluginsElsewhere, withDistinctNames } from "./find/survey.ts";
import { Intake, type IntakeOptions, type Settle } from "./intake.ts";
import type { Part } from "./lock.ts";
import { matching, namesPlugin, select } from "./select.ts";
import { type Accept, emptyReport, Session, type SourceOptions, type SourceReport } from "./session.ts";

export interface AddOptions extends SourceOptions, IntakeOptions {
  items: string[];
  all?: boolean;
  list?: boolean;
}

/** An item that a source offers. */
export interface Available {
  item: string;
  kind: Part;
  name: string;
  description: string;
  version?: string;
  /** In the source. */
  path: string;
  plugins: string[];
}

export interface AddReport extends SourceReport {
  /** With `list`, or when the user has yet to choose. */
  available?: Available[];
  /** Those that the hub already has just as the source does. */
  unchanged: string[];
}

/** The questions that need a terminal. Without an answer, each is left to a flag. */
export interface Dialogue {
  pick?(available: Available[]): Promise<string[]>;
  settle?: Settle;
  accept: Accept;
}

function availableOf(listed: Listed): Available {
  const { kind, description, version, path, plugins } = listed.offer;
  return { item: idOf(listed), kind, name: listed.name, description, version, path, plugins };
}

/** A marketplace's plugins in other repositories are fetched only if they may be wanted. */
async function survey(session: Session, fetched: Fetched, words: string[], troubles: Troubles): Promise<Listed[]> {
  const { catalogue } = session.workspace;
  const own = offersIn(fetched, catalogue, troubles);
  const elsewhere = pluginsElsewhere(fetched);
  const named = elsewhere.filter(({ name }) => words.some((word) => namesPlugin(word, name)));
  const listing = withDistinctNames(own);
  const isFound = (word: string) =>
    named.some(({ name }) => namesPlugin(word, name)) || matching(listing, word).length > 0;
  const wanted = words.length > 0 && words.every((word) => isFound(word) && !word.endsWith("/*")) ? named : elsewhere;
  if (wanted.length === 0) return listing;
  const sink = wanted === named ? session.report : troubles;
  return withDistinctNames([
    ...own,
    ...(await offersElsewhere(fetched.origin, wanted, session.fetcher, catalogue, sink)),
  ]);
}

/** A project's item wins over the user's of the same name. */
function noteOtherHub({ workspace: { host, site }, steps, report }: Session): void {
  const other = site.root ? userSite(host) : existingProject(host);
  const hub = other && attempt([], "", () => new Workspace(host, other).hub);
  for (const { id, change } of steps.values()) {
    const twin = change?.action === "create" && hub?.items.get(id);
    if (twin)
      report.warnings.push({
        path: twin.file,
        message: `${id} is in the ${other!.scope} hub too; in this project, the project's wins`,
      });
  }
}

function noteMarketplace(session: Session, { origin, tree }: Fetched): void {
  const { marketplace } = pluginsOf(tree);
  if (!marketplace || marketplace.root !== (origin.path ?? "")) return;
  const { marketplaces } = session.lock;
  const source = withoutCredentials(origin.source);
  const isTaken = (name: string) => (marketplaces.get(name)?.source ?? source) !== source;
  session.marketplaces.set(freeName(slug(marketplace.name), isTaken), defined({ ...origin, source }));
}

export async function add(host: Host, typed: string, options: AddOptions, dialogue: Dialogue): Promise<AddReport> {
  const { items, all, list, as } = options;
  if (all && items.length > 0) throw new LoadoutError("usage", "name items or say --all, not both");
  const report = emptyReport();
  const site = locateHubs(host, options).at(-1)!;
  const session = new Session(host, site, options, report);
  const fetched = await session.fetcher.open(parseAddress(host, site, typed));
  const path = describeSource(fetched.origin);
  const troubles: Troubles = { errors: [], warnings: [] };
  const listing = await survey(session, fetched, items, troubles);
  const reportAll = () => {
    append(report.warnings, troubles.warnings, list ? troubles.errors : []);
    append(report.errors, list ? [] : troubles.errors);
  };
  const stop = (available?: Listed[]) => ({ ...report, available: available?.map(availableOf), unchanged: [] });
  if (
    listing.length === 0 ||
    (troubles.errors.length + report.errors.length > 0 && items.some((word) => matching(listing, word).length === 0))
  ) {
    reportAll();
    const absent = items.filter((word) => matching(listing, word).length === 0).join(", ");
    report.errors.push({
      path,
      message: `found no ${absent || "skill, subagent, rule, command, MCP server or hook"} that can be added`,
    });
    return stop();
  }
  let chosen = items.length > 0 ? select(listing, items) : listing;
  if (items.length === 0) reportAll();
  else {
    append(
      report.warnings,
      troubles.warnings.filter((warning) => chosen.some(({ offer }) => warning.path.endsWith(offer.path))),
    );
  }
  if (list) return stop(chosen);
  if (items.length === 0 && !all && listing.length > 1) {
    if (!dialogue.pick) {
      const hint = `Name some, as in \`loadout add SOURCE ${shellWord(idOf(listing[0]!))}\`, or say --all.`;
      report.errors.push({ path, message: `it has ${plural(listing.length, "item")}, and none was chosen`, hint });
      return stop(listing);
    }
    chosen = select(listing, await dialogue.pick(listing.map(availableOf)));
  }
  const [only] = chosen;
  if (
    as !== undefined &&
    (chosen.length !== 1 || only!.offer.kind === "plugin" || !isSafeName(only!.offer.kind, as) || /\s/.test(as))
  )
    throw new LoadoutError("usage", "--as needs one item, and a name of letters, digits, - and _");

  const intake = new Intake(session, options, dialogue.settle);
  for (const listed of chosen) await session.about(idOf(listed), () => intake.take(listed));
  if (session.isPastLimit) {
    report.errors.push({
      path,
      message: "refused: an item is past a limit, so nothing was added",
      hint: "Name the other items to take them.",
    });
    return stop();
  }
  if (session.steps.size > 0) noteMarketplace(session, fetched);
  if (options.config === undefined) noteOtherHub(session);
  if (withoutCredentials(fetched.origin.source) !== fetched.origin.source && session.steps.size > 0)
    report.warnings.push({
      path,
      message: "the credentials in the address are not saved",
      hint: "For updates, give git a credential helper.",
    });
  const unchanged = [...session.steps.values()]
    .filter(({ change, alternatives }) => !change && !alternatives)
    .map(({ id }) => id);
  return { ...(await carryOut(host, "add", [session], report, options, dialogue.accept)), unchanged };
}
