import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { sweepTemps } from "../../system/atomic.ts";
import { entryAt, isRealFolder, namesIfThere } from "../../system/disk.ts";
import type { Host } from "../../system/host.ts";
import { OWNER_ONLY, readStored, realStateFolder, writePrivate } from "../../system/stored.ts";
import { unique } from "../../system/values.ts";
import { hubsFolder } from "../hub-state.ts";
import type { Action } from "../task.ts";
import type { Saved } from "./pack.ts";

const VERSION = 1;

/** The command that made a run, as people type it. */
export type Command =
  | "init"
  | "adopt"
  | "sync"
  | "eject"
  | "trust"
  | "secret set"
  | "provider add"
  | "add"
  | "mcp add"
  | "mcp tools"
  | "mcp expose"
  | "install"
  | "update"
  | "remove"
  | "switch"
  | "enable"
  | "disable"
  | "use"
  | "provider use"
  | "provider reset"
  | "provider key"
  | "provider failover"
  | "new"
  | "edit"
  | "optimize"
  | "keep mine"
  | "keep theirs"
  | "keep both"
  | "hub init"
  | "hub clone"
  | "hub pull"
  | "hub resolve"
  | "hub extend"
  | "hub override"
  | "lint --fix";

/** A whole file or, with `slot`, one part of a file that is listed in its run's `edits`. */
export interface RecordedWrite {
  target: string;
  slot?: string;
  before?: Saved;
  /** The hash of what the run left. None if it removed the thing. */
  after?: string;
}

export interface RecordedTask {
  item: string;
  path: string;
  action?: Action;
  targets: string[];
  writes: RecordedWrite[];
  added: string[];
  removed: string[];
  isShared?: boolean;
  isRestorable?: boolean;
  /** A folder that the task made in one piece, with all that is in it. */
  newFolder?: string;
}

export interface RecordedEdit {
  target: string;
  path: string;
  before?: Saved;
  after?: string;
  /** The containers that the run made in the file. */
  made: string[];
  /** It can only be taken back part by part: another hub's tasks changed it too, or `before` is an excerpt. */
  isMixed: boolean;
}

/** What a run did for one hub. */
export interface HubRecord {
  /** The name of the hub's folder in the state, which stays the same when a project is moved. */
  key: string;
  dir: string;
  root?: string;
  tasks: RecordedTask[];
  edits: RecordedEdit[];
  /** The other folders that the run made, and the modes of those that it may have removed. */
  folders: string[];
  modes: Record<string, number>;
}

/** It is written before the run changes anything, so it may name more than was done. */
export interface Run {
  id: number;
  command: Command;
  time: string;
  /** It only finishes or tidies after the run before it, and is undone together with that one. */
  joins: boolean;
  /** The command that made it along with other runs, which are undone as one. */
  partOf?: Command;
  hubs: HubRecord[];
}

/** A run's number is given out again once it is undone. This never is. */
export const runKey = ({ id, time }: Run) => `${id}-${Date.parse(time)}`;

/** The runs that `undo` can take back: for each, `N.json`, the old bytes in `N.bin`, and `N.open` while it writes. */
export class History {
  readonly folder: string;

  constructor(host: Host) {
    this.folder = join(realStateFolder(host), "runs");
  }

  #idsOf(ending: string): number[] {
    const names = namesIfThere(this.folder).filter((name) => /^\d+\./.test(name) && name.endsWith(ending));
    return names.map((name) => parseInt(name, 10)).sort((a, b) => b - a);
  }

  pathOf(id: number, ending: ".json" | ".bin" | ".open"): string {
    return join(this.folder, `${id}${ending}`);
  }

  /** Newest first. */
  ids(): number[] {
    return this.#idsOf(".json");
  }

  nextId(): number {
    return (this.#idsOf("")[0] ?? 0) + 1;
  }

  /** Differs once any run has begun, ended or been undone. */
  generation(): string {
    return `${entryAt(this.folder)?.ctimeMs} ${namesIfThere(this.folder).join()}`;
  }

  read(id: number): Run | undefined {
    return readStored<Run>(this.pathOf(id, ".json"), VERSION, ({ hubs }) => Array.isArray(hubs));
  }

  save(run: Run): void {
    writePrivate(this.pathOf(run.id, ".json"), JSON.stringify({ ...run, version: VERSION }));
  }

  open(id: number): void {
    mkdirSync(this.folder, { recursive: true, mode: OWNER_ONLY.folder });
    writeFileSync(this.pathOf(id, ".open"), "", { mode: OWNER_ONLY.file });
  }

  close(id: number): void {
    rmSync(this.pathOf(id, ".open"), { force: true });
  }

  remove(id: number): void {
    for (const ending of [".json", ".bin", ".open"] as const) rmSync(this.pathOf(id, ending), { force: true });
  }

  hasUnfinished(): boolean {
    return this.#idsOf(".open").length > 0;
  }

  /** Clears away the temporary files of runs that were cut off, and returns the latest such run. Needs the lock. */
  recover(): Run | undefined {
    const runs = this.#idsOf(".open").map((id) => {
      const run = this.read(id);
      const folders = (run?.hubs ?? []).flatMap((hub) => [
        hub.dir,
        join(hubsFolder(dirname(this.folder)), hub.key),
        ...hub.tasks.flatMap(({ newFolder, writes }) =>
          (newFolder ? [newFolder] : writes.map(({ target }) => target)).map(dirname),
        ),
      ]);
      for (const folder of unique(folders)) if (isRealFolder(folder)) sweepTemps(folder);
      sweepTemps(this.folder);
      if (run) this.close(id);
      else this.remove(id);
      return run;
    });
    return runs.find((run) => run !== undefined);
  }
}
