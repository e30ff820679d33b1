import { existsSync, fstatSync, readSync } from "node:fs";
import { blaming } from "../../system/errors.ts";
import { objectIn } from "../../system/json-lines.ts";
import { appendLines, versionedLine, withLineFile } from "../../system/line-file.ts";
import { refuseNewer } from "../../system/stored.ts";
import { omit } from "../../system/values.ts";

const RUN_VERSION = 1;
const NEWLINE = 0x0a;

/** A file that only grows, with one entry a line. A line that a kill has torn is passed over. */
export class Journal<Entry extends object> {
  readonly path: string;
  #readBytes = 0;

  constructor(path: string) {
    this.path = path;
  }

  add(entries: Entry[]): void {
    const lines = entries.map((entry) => versionedLine(RUN_VERSION, entry));
    blaming(this.path, () => appendLines(this.path, RUN_VERSION, lines));
  }

  /** The entries since the last reading, whichever process added them. */
  read(): Entry[] {
    const bytes = this.#unread();
    const entries: Entry[] = [];
    let start = 0;
    for (let end; (end = bytes.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
      const line = objectIn(bytes.toString("utf8", start, end));
      if (typeof line?.version !== "number") continue;
      refuseNewer(line.version, RUN_VERSION, this.path);
      entries.push(omit(line, ["version"]) as Entry);
    }
    this.#readBytes += start;
    return entries;
  }

  #unread(): Buffer {
    if (!existsSync(this.path)) return Buffer.alloc(0);
    return withLineFile(this.path, "r", RUN_VERSION, (file) => {
      const bytes = Buffer.allocUnsafe(Math.max(0, fstatSync(file).size - this.#readBytes));
      return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, this.#readBytes));
    });
  }
}
