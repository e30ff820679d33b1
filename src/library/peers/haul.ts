import { checkName, type Defined, itemId, type Kind, type Skill } from "../../hub/items.ts";
import type { Origin } from "../../hub/origin.ts";
import type { Switches } from "../../hub/settings.ts";
import { readSkill } from "../../hub/skills.ts";
import { withLine } from "../../hub/schema.ts";
import type { Skipped } from "../../sync/adopt/found.ts";
import type { Statement } from "../../sync/adopt/hub-text.ts";
import type { FoundProvider } from "../../sync/adopt/providers/in-tools.ts";
import type { Workspace } from "../../sync/workspace.ts";
import { lineOfKey } from "../../system/edit/config.ts";
import { formatOf } from "../../system/edit/parts.ts";
import { attempt, type Problem } from "../../system/errors.ts";
import { freeName } from "../../system/text.ts";
import { type Fields, unique } from "../../system/values.ts";

/** Another manager of skills, rules and servers. */
export interface Peer {
  name: string;
  /** Where its store for this hub can be. The first that exists is read. */
  stores(workspace: Workspace, isAskedFor: boolean): string[];
  read(haul: Haul): void;
  /** For a manager whose files in the tools' folders are mere output, which it overwrites on each run. */
  generator?: {
    command: string;
    /** What it adds to the rules when it joins them into a context file. */
    filler: RegExp;
  };
}

interface Offered {
  name: string;
  /** Its file or folder in the store. */
  path: string;
  switches: Pick<Switches, "enabled" | "targets">;
}

export interface DefinedOffer extends Offered {
  kind: Defined["kind"];
  stated: Statement;
  /** The file's text, where the hub can keep it as it is. */
  verbatim?: string;
  /** All that the store says of it, in the store's words. */
  raw?: unknown;
}

export interface SkillOffer extends Offered {
  kind: "skill";
  skill: Skill;
  /** The text of SKILL.md, where it has to differ from the store's. */
  main?: string;
  origin?: Origin;
  /** The manager's own hash shows that it is as `origin` gave it. */
  isUnedited?: boolean;
}

export type Offer = DefinedOffer | SkillOffer;

export type Guard = { list: "allow" | "ask" | "deny" | "paths"; rule: string; path: string };

export const idOf = ({ kind, name }: { kind: Kind; name: string }) => itemId(kind, name);

/** What one store holds, in the hub's vocabulary. */
export class Haul {
  readonly workspace: Workspace;
  readonly peer: Peer;
  readonly store: string;
  readonly offers = new Map<string, Offer>();
  readonly guards: Guard[] = [];
  readonly providers: FoundProvider[] = [];
  readonly skipped: Skipped[] = [];
  readonly errors: Problem[] = [];
  readonly warnings: Problem[] = [];
  /** Rules that stay in the store, and that its output may hold too. */
  readonly privateRules: string[] = [];
  /** The tools that the store is for, if it lists them. */
  targets: string[] | undefined;
  /** Where it lists none: the tools that it turns on or off, besides those that Loadout finds. */
  besides: { on: string[]; off: string[] } = { on: [], off: [] };

  constructor(workspace: Workspace, peer: Peer, store: string) {
    this.workspace = workspace;
    this.peer = peer;
    this.store = store;
  }

  /** For an item that is kept from some tools only, and so has to name the others. */
  get everyTarget(): string[] {
    const { catalogue, hub, tools } = this.workspace;
    return catalogue.inOrder(
      this.targets ?? hub.settings.targets ?? [...tools.map(({ id }) => id), ...this.besides.on],
    );
  }

  skip(item: string, path: string, reason: string): void {
    this.skipped.push({ item, path, reason });
  }

  /** One bad file never stops the rest. */
  try<T>(path: string, work: () => T): T | undefined {
    return attempt(this.errors, path, work);
  }

  /** The first of these JSON or TOML files that exists. A fault that `read` finds in it is given its line. */
  config<T>(paths: string[], read: (data: Fields, path: string) => T): T | undefined {
    const path = paths.find((candidate) => this.workspace.disk.has(candidate));
    if (path === undefined) return undefined;
    return this.try(path, () => {
      const file = this.workspace.file(path);
      const lineOf = (key: readonly (string | number)[]) => lineOfKey(formatOf(path), file.text ?? "", key);
      return withLine(lineOf, () => read(file.get({ key: [] }) as Fields, path));
    });
  }

  /** rulesync has further ids for the older layouts of a tool. */
  tool(name: string): string | undefined {
    const { catalogue } = this.workspace;
    return catalogue.resolve(name) ?? catalogue.resolve(name.replace(/-legacy$/, ""));
  }

  /** The ids for a list of the peer's names. Undefined stands for every tool. */
  tools(names: string[] | undefined, path: string): string[] | undefined {
    if (!names || names.includes("*")) return undefined;
    for (const name of names.filter((one) => !this.tool(one)))
      this.skip(`target/${name}`, path, "Loadout has no such tool");
    return unique(names.flatMap((name) => this.tool(name) ?? []));
  }

  /** `name`, or the first numbered form of it that no offer has. */
  freeName(kind: Kind, name: string): string {
    return freeName(name, (one) => this.offers.has(itemId(kind, one)));
  }

  offer(offer: Offer): void {
    checkName(offer.kind, offer.name);
    const twin = this.offers.get(idOf(offer));
    if (twin) this.skip(idOf(offer), offer.path, `${twin.path} has the same name`);
    else this.offers.set(idOf(offer), offer);
  }

  /** Undefined for a folder that is no skill. */
  skillAt(path: string, name: string): SkillOffer | undefined {
    const skill = readSkill(this.workspace, path, name, this.warnings);
    return skill && { kind: "skill", name, path, switches: {}, skill };
  }
}
