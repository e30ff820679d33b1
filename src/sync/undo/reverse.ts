import { dirname } from "node:path";
import { Disk, entryAt, isRealFolder } from "../../system/disk.ts";
import { parseSlot, Parts } from "../../system/edit/parts.ts";
import { valueHash } from "../../system/hash.ts";
import { LIMITS } from "../../system/limits.ts";
import { under } from "../../system/paths.ts";
import { decode } from "../../system/text.ts";
import { readTree } from "../../system/tree.ts";
import { cached, sameValue } from "../../system/values.ts";
import { isLitter } from "../plan/compare-skill.ts";
import type { HubRecord, RecordedEdit, RecordedTask, RecordedWrite } from "../run/history.ts";
import { readPacked, type Saved } from "../run/pack.ts";
import { hashAt } from "../run/writer.ts";
import type { Action, FileWrite, Task, Write } from "../task.ts";
import type { Store } from "../workspace.ts";

const OPPOSITE: Record<Action, Action> = { create: "delete", update: "update", delete: "create" };

/** A recorded task turned around. */
export interface Reversal {
  recorded: RecordedTask;
  task: Task;
  /** The files in which it would overwrite something that changed since. */
  edited: string[];
}

/** Turns one hub's record of a run into the writes that take it back, given what is on the disk now. */
export class Reverser {
  readonly #store: Store;
  readonly #pack: string;
  readonly #edits: Map<string, RecordedEdit>;
  readonly #files = new Map<string, { now: Parts; old: Parts }>();
  readonly #real = new Map<string, boolean>();

  constructor(store: Store, record: HubRecord, pack: string) {
    this.#store = store;
    this.#pack = pack;
    this.#edits = new Map(record.edits.map((edit) => [edit.target, edit]));
  }

  /** A folder that has since become a link is not looked through. */
  #isReachable(target: string): boolean {
    return cached(this.#real, dirname(target), () => isRealFolder(dirname(target)));
  }

  #hashNow(target: string): string | undefined {
    return this.#isReachable(target) ? hashAt(target) : undefined;
  }

  #restoring(target: string, before: Saved | undefined, expected: string | undefined): FileWrite {
    if (!before) return { target, expected };
    if ("link" in before) return { target, expected, content: { link: before.link } };
    const pack = this.#pack;
    // Read when it is written, so that a large undo does not hold every file in memory.
    const content = {
      get bytes() {
        return readPacked(pack, before);
      },
    };
    return { target, expected, content, mode: before.mode };
  }

  #partsOf({ target, path, before }: RecordedEdit) {
    return cached(this.#files, target, () => {
      const disk = new Disk(this.#isReachable(target) ? dirname(target) : this.#store.site.root);
      const old = before && "at" in before ? decode(readPacked(this.#pack, before)) : undefined;
      return { now: new Parts(path, disk.text(target, LIMITS.configBytes)), old: new Parts(path, old) };
    });
  }

  #reverseWrite({ target, slot: id, before, after }: RecordedWrite): { write: Write; isEdited: boolean } | undefined {
    if (id === undefined) {
      const now = this.#hashNow(target);
      return now === before?.hash
        ? undefined
        : { write: this.#restoring(target, before, now), isEdited: now !== after };
    }
    const edit = this.#edits.get(target)!;
    const { now, old } = this.#partsOf(edit);
    const slot = parseSlot(id);
    const [expected, value] = [now.get(slot), old.get(slot)];
    if (sameValue(expected, value)) return undefined;
    const mode = edit.before && "mode" in edit.before ? edit.before.mode : undefined;
    const isEdited = (expected === undefined ? undefined : valueHash(expected)) !== after;
    return { write: { target, path: edit.path, slot, value, expected, mode }, isEdited };
  }

  /** Files that were added to a folder in whose place a link has to come back. */
  #clearing({ writes }: RecordedTask): { write: Write; isEdited: boolean }[] {
    const folder = writes.find(({ before }) => before && "link" in before)?.target;
    if (!folder || !this.#isReachable(folder) || !entryAt(folder)?.isDirectory()) return [];
    const ours = new Set(writes.map(({ target }) => target));
    return readTree(folder, () => undefined).files.flatMap(({ name, exact }) => {
      const target = under(folder, name);
      return ours.has(target) ? [] : { write: { target, expected: exact }, isEdited: !isLitter(name) };
    });
  }

  reverse(recorded: RecordedTask): Reversal {
    const steps = [...recorded.writes.flatMap((write) => this.#reverseWrite(write) ?? []), ...this.#clearing(recorded)];
    const { action, added, removed } = recorded;
    const task: Task = {
      ...recorded,
      store: this.#store,
      // What a run leans on is written first, and so is taken back last.
      isShared: false,
      // The next sync could not bring back what only the record has.
      isRestorable: recorded.isRestorable && steps.every(({ write }) => !("content" in write)),
      action: action && steps.length > 0 ? OPPOSITE[action] : undefined,
      writes: steps.map(({ write }) => write),
      added: removed,
      removed: added,
    };
    return { recorded, task, edited: steps.flatMap(({ write, isEdited }) => (isEdited ? [write.target] : [])) };
  }

  /** A file that nobody touched since gets its old bytes back whole, unless one of its parts has to stay. */
  restoreWholeFiles(tasks: Task[], staying: RecordedTask[]): void {
    const held = new Set(staying.flatMap(({ writes }) => writes.map(({ target }) => target)));
    const whole = new Map<string, FileWrite>();
    for (const { target, before, after, isMixed } of this.#edits.values()) {
      if (isMixed || held.has(target) || !this.#files.has(target) || this.#hashNow(target) !== after) continue;
      const write = this.#restoring(target, before, after);
      whole.set(target, after === undefined ? write : Object.assign(write, { mode: undefined }));
    }
    for (const task of whole.size > 0 ? tasks : []) {
      task.writes = [...new Set(task.writes.map((write) => whole.get(write.target) ?? write))];
    }
  }

  madeIn(target: string): string[] {
    return this.#edits.get(target)?.made ?? [];
  }
}

/** The record of a project that has since been moved, with today's paths. */
export function rebase(record: HubRecord, root: string | undefined): HubRecord {
  if (root === undefined || record.root === undefined || root === record.root) return record;
  const quoted = (path: string) => JSON.stringify(path).slice(0, -1);
  const [from, to] = [quoted(record.root), quoted(root)];
  const moved = JSON.stringify(record).replaceAll(`${from}/`, () => `${to}/`);
  return { ...(JSON.parse(moved) as HubRecord), root };
}
