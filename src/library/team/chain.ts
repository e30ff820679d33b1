import { join } from "node:path";
import { HUB_FOLDER, realIfThere } from "../../hub/locate.ts";
import { LOCK_FILE } from "../../hub/origin.ts";
import { PERMISSIONS_FILE, readPermissions } from "../../hub/permissions.ts";
import { SETTINGS_FILE } from "../../hub/settings-file.ts";
import { readSettings, type Settings } from "../../hub/settings.ts";
import { extendsIn } from "../../hub/team/layers.ts";
import { copyFolder, type Pin, pinsIn, teamHash } from "../../hub/team/pins.ts";
import { ANY_TOOL } from "../../hub/tool-rows.ts";
import { blaming, LoadoutError } from "../../system/errors.ts";
import { LIMITS } from "../../system/limits.ts";
import { decode } from "../../system/text.ts";
import { localPath, sourceKey } from "../sources/address.ts";
import type { Content } from "../sources/content.ts";
import { Fetcher, type FetchOptions } from "../sources/fetch/fetcher.ts";
import type { Session } from "../sources/session.ts";
import { type Edition, latestEdition, pinnedEdition, refusePrivate, teamOrigin } from "./fetch.ts";

export interface ChainOptions extends FetchOptions {
  /** Takes the newest version, and not the pinned one. */
  moves: boolean;
  /** The user has just typed the source, or trusts the hub for this run. */
  isVouchedFor: boolean;
  frozen?: boolean;
}

export type Link = Edition & { source: string };

export const unpinned = () =>
  new LoadoutError("invalid", "the lock does not pin this team hub yet", { hint: "`loadout install` pins it." });

function textIn(content: Content, name: string): string | undefined {
  const piece = content.find((one) => one.name === name);
  if (piece?.link !== undefined) throw new LoadoutError("invalid", `a team hub's ${name} cannot be a link`);
  return piece && decode(piece.bytes);
}

/** The hub that `first` names, and each that the one before it extends. `copies` spare a fetch where they are as pinned. */
export async function fetchChain(session: Session, first: string, copies: Content[], options: ChainOptions) {
  const { host, site } = session.workspace;
  // A policy's sources are for items. A team need not list itself.
  const fetcher = new Fetcher(host, site, options);
  const chain: Link[] = [];
  const met = [realIfThere(site.dir), ...(site.root ? [site.root] : [])];
  let [locked, theirs]: Pin[][] = [session.lock.extends, []];
  let from: string | undefined = site.root ?? site.dir;
  for (let source: string | undefined = first; source !== undefined;) {
    const [index, named]: [number, string] = [chain.length, source];
    const origin = teamOrigin(host, site, named, from ?? site.dir);
    const local = localPath(host, site, origin);
    const key = [sourceKey(host, site, origin), origin.path].filter(Boolean).join("/");
    const refusal = (why: string) =>
      new LoadoutError("invalid", `${chain.at(-1)?.source ?? "this hub"} extends ${named}, ${why}`);
    if (met.includes(key)) throw refusal("which makes a cycle");
    if (index === LIMITS.teamHubs) throw refusal(`which makes a chain of more than ${LIMITS.teamHubs} team hubs`);
    if (local !== undefined && from === undefined)
      throw refusal("but a hub from the network cannot name a folder here");
    met.push(key, join(key, HUB_FOLDER));

    const own = locked![index]?.source === named ? locked![index] : undefined;
    // A team decides which version of the hub below it its members get.
    const pin = (options.moves ? undefined : own) ?? (theirs![0]?.source === named ? theirs![0] : undefined);
    if (options.frozen && !own) throw unpinned();
    const copy = copies[index]!;
    const isHeld = pin && teamHash(copy) === pin.hash;
    if (!isHeld && !options.isVouchedFor) await refusePrivate(session, fetcher, origin, own ?? pin);
    const edition: Edition = isHeld
      ? { content: copy, commit: pin.commit, left: [] }
      : await (pin ? pinnedEdition(fetcher, origin, pin) : latestEdition(fetcher, origin));
    chain.push({ ...edition, source: named });

    if (!own && !options.moves) locked = [];
    theirs = blaming(`${named}/${LOCK_FILE}`, () => pinsIn(LOCK_FILE, textIn(edition.content, LOCK_FILE)));
    source = blaming(`${named}/${SETTINGS_FILE}`, () => extendsIn(textIn(edition.content, SETTINGS_FILE) ?? ""));
    from = local && join(local, origin.path ?? "");
  }
  return chain;
}

/** The pins for a chain, and the policies that it sets. A version whose rules cannot be read is refused. */
export function pinChain({ workspace: { site } }: Session, chain: Link[]) {
  let settings: Settings | undefined;
  const pins: Pin[] = [];
  for (const [index, { source, commit, content }] of [...chain.entries()].reverse()) {
    const read = <T>(name: string, parse: (path: string, text: string) => T) => {
      try {
        return parse(join(copyFolder(site, index), name), textIn(content, name) ?? "");
      } catch (error) {
        // The copy is not there yet, and will not be.
        if (error instanceof LoadoutError) error.details.path = `${source}/${name}`;
        throw error;
      }
    };
    settings = read(SETTINGS_FILE, (path, text) => readSettings(path, text, ANY_TOOL, settings));
    const { deny, ask } = read(PERMISSIONS_FILE, (path, text) => readPermissions(path, text, site.scope, ANY_TOOL));
    const restricts = settings.policies.length + deny.length + ask.length > 0 || undefined;
    pins.unshift({ source, commit, restricts, hash: teamHash(content) });
  }
  return { pins, policies: settings?.policies ?? [] };
}
