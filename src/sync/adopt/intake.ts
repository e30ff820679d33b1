import { readFileSync } from "node:fs";
import { type AnyKind, type Scope, splitId } from "../../hub/items.ts";
import { PERMISSIONS } from "../../hub/permissions.ts";
import type { Switches } from "../../hub/settings.ts";
import { holdsToken } from "../../hub/tokens.ts";
import { slotId } from "../../system/edit/parts.ts";
import type { Problem } from "../../system/errors.ts";
import { shellWord } from "../../system/shell-words.ts";
import { unique } from "../../system/values.ts";
import { addressIn } from "../../targets/places.ts";
import type { FieldHashes } from "../bases.ts";
import type { Claim } from "../ledger.ts";
import type { Comparison, Conflict } from "../report.ts";
import { isPart, type Task } from "../task.ts";
import { asOwn } from "../team-items.ts";
import type { Workspace } from "../workspace.ts";
import { choiceOf, type Sighting, type Skipped, toolsOf } from "./found.ts";
import type { Stash } from "./stash.ts";

export interface Selection {
  /** Only these items, which are then taken even where something else installed them or the hub differs. */
  items?: string[];
  from?: string;
  /** As `from`, for one item each: the copy that counts where several differ. */
  picks?: { item: string; path: string }[];
}

export interface Adopted {
  item: string;
  kind: AnyKind | typeof PERMISSIONS;
  name: string;
  scope: Scope;
  action: "create" | "update";
  /** Its file or folder in the hub. */
  path: string;
  from: string[];
  sources: string[];
  /** For a provider: the model that was found with it, as `provider use` takes it. */
  model?: string;
}

/** The hashes that one file, entry or block is to be claimed with. None releases it. */
export interface Claiming {
  copy: Sighting;
  path?: string;
  hashes: string[];
}

/** What one hub's adopt would do. */
export class Intake {
  readonly workspace: Workspace;
  readonly selection: Selection;
  readonly stash: Stash;
  readonly tasks: Task[] = [];
  readonly adopted = new Map<Task, Adopted>();
  readonly conflicts: Conflict[] = [];
  readonly skipped: Skipped[] = [];
  readonly errors: Problem[] = [];
  readonly warnings: Problem[] = [];
  readonly switches = new Map<string, Switches>();
  readonly secrets = new Map<string, string>();
  readonly bases = new Map<string, () => FieldHashes>();

  constructor(workspace: Workspace, selection: Selection, stash: Stash) {
    this.workspace = workspace;
    this.selection = selection;
    this.stash = stash;
  }

  get isNamed(): boolean {
    return this.selection.items !== undefined;
  }

  keepSecrets(secrets: Map<string, string>): void {
    this.stash.keep(secrets);
    for (const [name, value] of secrets) this.secrets.set(name, value);
  }

  #linesFor(claimings: Claiming[]): Pick<Task, "added" | "removed"> {
    const { ledger } = this.workspace;
    const added: string[] = [];
    const removed: string[] = [];
    for (const { copy, path = copy.path, hashes } of claimings) {
      // What sits where sync would not put it, such as a plugin's file, is never Loadout's to change.
      if (copy.claims.length === 0 && addressIn(copy.place, copy.name).path !== copy.path) continue;
      const slot = slotId(copy.slot);
      const original = copy.claims.length === 0 ? !copy.slot.block : copy.claims.some((claim) => claim.original);
      const lines = unique(hashes).map((hash) => ledger.claimLine(path, slot, copy.id, hash, original));
      added.push(...lines.filter((line) => !ledger.lines.has(line)));
      removed.push(...ledger.at(path, slot).flatMap(({ line }) => (lines.includes(line) ? [] : line)));
    }
    return { added: unique(added), removed };
  }

  /** Only a server's tokens can become references. One in any other text is copied with it. */
  #warnOfTokens({ writes }: Task, source: Sighting): void {
    for (const write of writes) {
      if (isPart(write) || !write.content || "link" in write.content) continue;
      const { content } = write;
      const [path, bytes] =
        "copyOf" in content
          ? [content.copyOf, this.workspace.trees.contents(write.after ?? "") ?? readFileSync(content.copyOf)]
          : [source.path, content.bytes];
      if (!holdsToken(Buffer.from(bytes).toString("latin1"))) continue;
      const hint = "It is now in the hub, and sync would copy it. Take it out of both first.";
      this.warnings.push({ path, message: "this seems to hold a token", hint });
    }
  }

  /** A team's item is read-only. An edit of it that is adopted by name makes it one's own; none is, unasked. */
  #inOwnHub<Work extends Pick<Task, "writes">>(id: string, path: string, work: Work): Work | undefined {
    const item = this.workspace.hub.items.get(id);
    if (!item?.team || work.writes.length === 0) return work;
    if (this.isNamed) return { ...work, ...asOwn(this.workspace, item, work.writes) };
    const word = shellWord(id);
    const hint = `\`loadout adopt ${word}\` makes it your own, with the edit; \`loadout sync --force ${word}\` keeps the team's.`;
    return void this.conflicts.push({ path, item: id, reason: "it was edited here, and is the team hub's", hint });
  }

  /** Writes an item to the hub, and claims the copies that it came from. */
  take(sources: Sighting[], claimings: Claiming[], work: Pick<Task, "path" | "writes"> & Partial<Task>): void {
    const { id: item, kind, name } = sources[0]!;
    const hubWork = this.#inOwnHub(item, sources[0]!.path, work);
    if (!hubWork) return;
    const { hub, site } = this.workspace;
    const action = hub.items.has(item) ? "update" : "create";
    const from = this.workspace.catalogue.inOrder(sources.flatMap(toolsOf));
    const task: Task = { store: this.workspace, item, action, targets: from, ...this.#linesFor(claimings), ...hubWork };
    this.tasks.push(task);
    this.#warnOfTokens(task, sources[0]!);
    const paths = unique(sources.map(({ path }) => path));
    this.adopted.set(task, { item, kind, name, scope: site.scope, action, path: task.path, from, sources: paths });
  }

  /** As `take`, for a hook or the permissions. `lines` take the place of the claims in `replaced`. */
  takeGuard(
    item: string,
    sources: { tool: string; path: string }[],
    work: Pick<Task, "path" | "writes">,
    lines: string[],
    replaced: Claim[] = [],
  ): void {
    const hubWork = this.#inOwnHub(item, sources[0]!.path, work);
    if (!hubWork) return;
    const { hub, site, ledger, disk } = this.workspace;
    const id = splitId(item);
    const action = (id ? hub.items.has(item) : disk.has(hubWork.path)) ? "update" : "create";
    const [from, paths] = [unique(sources.map(({ tool }) => tool)), unique(sources.map(({ path }) => path))];
    const added = lines.filter((line) => !ledger.lines.has(line));
    const removed = replaced.flatMap(({ line }) => (lines.includes(line) ? [] : line));
    const task: Task = { store: this.workspace, item, action, targets: from, added, removed, ...hubWork };
    this.tasks.push(task);
    const named = id ?? ({ kind: PERMISSIONS, name: PERMISSIONS } as const);
    this.adopted.set(task, { item, ...named, scope: site.scope, action, path: task.path, from, sources: paths });
  }

  /** `choices` are the copies that the user can pick from. */
  conflict(choices: Sighting[], reason: string, compare: () => Comparison[], againstHub = false): void {
    const { id, path } = choices.at(-1)!;
    const word = shellWord(id);
    const tools = choices.flatMap(
      (copy) =>
        [...toolsOf(copy), ...copy.place.readers.map(({ tool }) => tool.id)].find(
          (tool) => choiceOf(tool, choices) === copy,
        ) ?? [],
    );
    const keep = `\`loadout adopt ${word} --from ${unique(tools).join("` or `--from ")}\``;
    const hint = againstHub
      ? `${keep} takes the tool's; \`loadout sync --force ${word}\` keeps the hub's.`
      : `${keep} picks one.`;
    const offered = againstHub ? undefined : choices.map((copy) => ({ path: copy.path, targets: toolsOf(copy) }));
    this.conflicts.push({ path, item: id, reason, hint, compare, choices: offered });
  }
}
