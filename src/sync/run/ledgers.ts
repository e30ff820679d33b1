import { mkdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { replaceFile } from "../../system/atomic.ts";
import { writePrivate } from "../../system/stored.ts";
import { ledgerText } from "../ledger.ts";
import { projectFile, rememberedRoot, rememberRoot } from "../projects.ts";
import type { Task } from "../task.ts";
import type { Store } from "../workspace.ts";
import type { Outcome } from "./execute.ts";

/**
 * What the ledger must say while files are in flux, for a run that may stop at any moment. While copies are written,
 * `both` their old and new hashes are ours. While the hub is written, `neither` is: a claim on a copy that the hub
 * does not match yet would let the next sync replace it.
 */
export type Interim = "both" | "neither";

const isSameSet = (a: Set<string>, b: Set<string>) =>
  a === b || (a.size === b.size && [...a].every((line) => b.has(line)));

/** Keeps one hub's ledger, and this machine's mirror of it, in step with a run. */
export class LedgerWriter {
  readonly #store: Store;
  readonly #forgotten: string[];
  #written: { lines: Set<string>; mirror: Set<string> };

  constructor(store: Store, forgotten: string[] = []) {
    this.#store = store;
    this.#forgotten = forgotten;
    this.#written = { lines: store.ledger.lines, mirror: store.ledger.mirrorLines };
  }

  get lines(): Set<string> {
    return this.#written.lines;
  }

  #after(added: string[], removed: string[]) {
    const { ledger } = this.#store;
    const lines = new Set(ledger.lines);
    for (const line of removed) lines.delete(line);
    for (const line of added) lines.add(line);
    const settled = new Set([...removed, ...this.#forgotten]);
    const unsettled = ledger.mirrorOnly.filter((line) => !settled.has(line));
    return { lines, mirror: unsettled.length > 0 ? new Set([...lines, ...unsettled]) : lines };
  }

  /** Whether the mirror lags behind a ledger that git changed, or a project that has moved. */
  isMirrorBehind(): boolean {
    const { ledger, site, stateDir } = this.#store;
    const { mirrorFile, mirrorLines, lines } = ledger;
    if (mirrorFile && lines.size > 0 && rememberedRoot(stateDir) !== site.root) return true;
    if (!mirrorFile || (mirrorLines === lines && this.#forgotten.length === 0)) return false;
    return !isSameSet(this.#after([], []).mirror, mirrorLines);
  }

  begin(tasks: Task[], interim: Interim): void {
    if (interim === "both")
      this.#write(
        tasks.flatMap(({ added }) => added),
        [],
      );
    else
      this.#write(
        [],
        tasks.flatMap(({ removed }) => removed),
      );
  }

  finish(tasks: Task[], interim: Interim, { failed, begun }: Outcome): void {
    const done = tasks.filter((task) => !failed.has(task));
    const halfDone = interim === "both" ? tasks.filter((task) => failed.has(task) && begun.has(task)) : [];
    this.#write(
      [...done, ...halfDone].flatMap(({ added }) => added),
      done.flatMap(({ removed }) => removed),
    );
  }

  #write(added: string[], removed: string[]): void {
    const { ledger, disk, site, stateDir } = this.#store;
    const next = this.#after(added, removed);
    let text: string | undefined;
    if (ledger.mirrorFile && !isSameSet(next.mirror, this.#written.mirror)) {
      text = next.mirror === next.lines ? ledgerText(next.lines) : undefined;
      if (next.mirror.size === 0) rmSync(ledger.mirrorFile, { force: true });
      else writePrivate(ledger.mirrorFile, text ?? ledgerText(next.mirror));
    }
    if (!isSameSet(next.lines, this.#written.lines)) {
      const bytes = text ?? ledgerText(next.lines);
      const target = disk.real(ledger.file);
      if (next.lines.size === 0) rmSync(target, { force: true });
      else if (!ledger.mirrorFile) writePrivate(target, bytes);
      else {
        mkdirSync(dirname(target), { recursive: true });
        replaceFile(target, { bytes }, { durable: true });
      }
    }
    if (site.root && next.lines.size > 0) rememberRoot(stateDir, site.root);
    else if (site.root) rmSync(projectFile(stateDir), { force: true });
    this.#written = next;
  }
}
