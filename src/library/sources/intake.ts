import { slug } from "../../hub/items.ts";
import { shellWord } from "../../system/shell-words.ts";
import { freeName } from "../../system/text.ts";
import { unique } from "../../system/values.ts";
import { describeSource } from "./address.ts";
import { admit, type Arrival, arrive, changeOf, entryOf } from "./arrival.ts";
import { alternativesAfter, type Choice, type Clash, clashOf, describeSide, replaceWith } from "./clash.ts";
import type { Content } from "./content.ts";
import { idOf, type Listed, placed } from "./find/survey.ts";
import { fetchedFrom, identityOf } from "./keepsakes.ts";
import { isAsPinned, splitPart } from "./lock.ts";
import { bringSupport, revise } from "./revise.ts";
import type { Session } from "./session.ts";

export interface IntakeOptions {
  as?: string;
  onClash?: Choice;
}

export type Settle = (clash: Clash) => Promise<Choice | undefined>;

/** Decides, for each item that the user chose, how it comes into the hub. */
export class Intake {
  readonly #session: Session;
  readonly #options: IntakeOptions;
  readonly #settle: Settle | undefined;
  /** By kind and identity: the id that an installed item has here. */
  readonly #installed: Map<string, string>;
  /** By id in small letters, since file systems and tools may not tell `Review` from `review`. */
  readonly #ids: Map<string, string>;

  constructor(session: Session, options: IntakeOptions, settle?: Settle) {
    const { workspace, lock } = session;
    this.#session = session;
    this.#options = options;
    this.#settle = settle;
    this.#installed = new Map(
      [...lock.items].map(([id, entry]) => [splitPart(id)!.kind + identityOf(workspace, entry), id]),
    );
    this.#ids = new Map(session.ids.map((id) => [id.toLowerCase(), id]));
  }

  async take(listed: Listed, wish = this.#options.as): Promise<void> {
    const session = this.#session;
    const { workspace, lock, holdings, report } = session;
    const { offer, origin } = listed;
    const entry = entryOf(listed);
    const installed = this.#installed.get(offer.kind + identityOf(workspace, entry));
    const wanted = wish === undefined ? (installed ?? idOf(listed)) : `${offer.kind}/${wish}`;
    const id = this.#ids.get(wanted.toLowerCase()) ?? wanted;
    const locked = lock.items.get(id);
    // An entry from another manager's lock may know its source and not its path.
    const isSame = locked && identityOf(workspace, { path: entry.path, ...locked }) === identityOf(workspace, entry);
    const arrival = arrive(session, { ...listed, name: splitPart(id)!.name }, isSame ? locked : undefined);
    const seen = holdings.read(id);
    if (session.steps.has(id)) return this.take(listed, this.#aliasFor(listed));
    if (isSame) await revise(session, arrival, locked, {});
    else if (!seen && (!locked || locked.hash === arrival.entry.hash)) {
      admit(session, arrival, seen, changeOf(session, id, "create", arrival.entry));
      if (wish === undefined && listed.name !== offer.name)
        report.warnings.push(
          placed(origin, {
            path: offer.path,
            message: `the source has another ${offer.kind}/${offer.name}, so this one is named ${id}`,
          }),
        );
    } else if (locked ? locked.hash === arrival.entry.hash : isAsPinned(seen!, arrival.entry.hash)) {
      const base = locked ? undefined : fetchedFrom(workspace, arrival);
      session.steps.set(id, { id, seen, content: seen, entry: locked ?? arrival.entry, base });
      if (locked) return;
    } else return this.#clash(listed, arrival, seen);
    await bringSupport(session, arrival);
  }

  #aliasFor({ offer, name, origin, tree }: Listed): string {
    const owner = /^([\w-]+)\/[\w.-]+$/.exec(describeSource(origin))?.[1];
    const isTaken = (alias: string) =>
      [this.#ids, this.#session.steps].some((ids) => ids.has(`${offer.kind}/${alias}`.toLowerCase()));
    return freeName(`${name}-${slug(owner ?? tree.name).replaceAll("_", "-")}`, isTaken);
  }

  async #clash(listed: Listed, arrival: Arrival, seen: Content | undefined): Promise<void> {
    const session = this.#session;
    const { id } = arrival;
    const clash = clashOf(session, arrival, seen ?? [], this.#aliasFor(listed));
    const answer = this.#options.onClash ?? (await this.#settle?.(clash));
    const choice = answer === "higher" ? clash.higher : answer;
    if (choice === "both") return this.take(listed, clash.alias);
    if (choice === "replace") {
      replaceWith(session, arrival, seen);
      return bringSupport(session, arrival);
    }
    if (choice === "keep") {
      const alternatives = alternativesAfter(session, id, arrival.entry);
      session.steps.set(id, { id, seen, content: seen, entry: session.lock.items.get(id), alternatives });
      return session.note(
        id,
        "is kept as it is",
        `\`loadout switch ${shellWord(id)}\` changes to the one from ${clash.offered.source}.`,
      );
    }
    const advice = clash.higher
      ? `; ${clash.higher === "replace" ? "the new one" : "the hub's"} has the higher version`
      : "";
    const offers = {
      keep: "`--on-clash keep` keeps the hub's",
      replace: "`--on-clash replace` takes the new one",
      both: `\`--on-clash both\` adds it as ${clash.alias}, or \`--as NAME\` under a name of yours`,
    };
    const first = clash.higher ?? "both";
    session.report.conflicts.push({
      path: session.holdings.pathOf(id),
      item: id,
      reason: `the hub has ${describeSide(clash.held)}, which differs from ${describeSide(clash.offered)}${advice}`,
      hint: `${unique([offers[first], ...Object.values(offers)]).join("; ")}. \`loadout switch\` changes between them later.`,
      compare: () => clash.compare(),
    });
  }
}
