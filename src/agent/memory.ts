import { rmSync } from "node:fs";
import { join } from "node:path";
import { summaryOf } from "../hub/prose.ts";
import { maskText } from "../hub/tokens.ts";
import { Disk } from "../system/disk.ts";
import { readPage, writePage } from "../system/edit/frontmatter.ts";
import { attempt, LoadoutError, type Problem } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import { LIMITS } from "../system/limits.ts";
import { type Run, warn } from "../system/run.ts";
import { refuseNewer, writePrivate } from "../system/stored.ts";
import { freeName, lineEndOf, tidy, withLineEnd } from "../system/text.ts";
import { projectState } from "./store/run-folder.ts";

export const MEMORY_TYPES = ["user", "feedback", "project", "reference"];
const INDEX = "MEMORY.md";
const VERSION = 1;
const LONGEST = { name: 60, description: 200, body: 20_000 };
/** A line of the index that may be a memory's. */
const ENTRY = /^\s*[-*]\s+\[(.*?)\]\(([^/]+?\.md)\)/i;

export interface NewMemory {
  type: string;
  name: string;
  description: string;
  body: string;
}

const plainName = (typed: string) =>
  typed
    .toLowerCase()
    .replace(/\.md$/, "")
    .replace(/[^\p{L}\p{N}+#]+/gu, "-")
    .replace(/^-|-$/g, "");

const oneLine = (text: string) => text.replace(/\s+/g, " ").trim().slice(0, LONGEST.description);

/** One project's memories: a Markdown file each, and an index of them. People may edit all of these. */
export class Memory {
  readonly folder: string;

  /** A token that is no admin has memories of its own, so that its runs neither read nor sway those of others. */
  constructor(host: Host, project: string, token?: string) {
    this.folder = join(projectState(host, project), token === undefined ? "memory" : `memory-${token}`);
  }

  #files = (disk: Disk) =>
    disk
      .list(this.folder)
      .flatMap(({ name }) => (/\.md$/i.test(name) && name.toUpperCase() !== INDEX.toUpperCase() ? name : []));

  #read(disk: Disk, file: string) {
    const path = join(this.folder, file);
    const page = readPage(disk.text(path) ?? "");
    refuseNewer(Number(page.fields.version) || 0, VERSION, path);
    return page;
  }

  #entryFor(disk: Disk, file: string): string {
    const { fields, body } = this.#read(disk, file);
    const [type, description] = [fields.type, fields.description].map((value) =>
      typeof value === "string" ? value : "",
    );
    return `- [${file.slice(0, -3)}](${file})${type && ` (${oneLine(type)})`}: ${oneLine(description || summaryOf(body, file))}`;
  }

  /** The index with a line for each file that there is. Lines that people have added stay. */
  index(problems: Problem[], changed?: string): string {
    const disk = new Disk();
    const unlisted = new Set(this.#files(disk));
    const entryFor = (file: string) =>
      attempt(problems, join(this.folder, file), () => this.#entryFor(disk, file)) ?? [];
    const text = tidy(disk.text(join(this.folder, INDEX)) ?? "");
    const lines = (text ? text.split("\n") : []).flatMap((line) => {
      const [, label, file = ""] = ENTRY.exec(line) ?? [];
      if (unlisted.delete(file)) return file === changed ? entryFor(file) : line;
      return label === file.slice(0, -3) ? [] : line;
    });
    return [...lines, ...[...unlisted].flatMap(entryFor)].join("\n");
  }

  /** Replaces the memory of that name. An empty body removes it. Says what it has done. */
  save({ type, name: typed, description, body }: NewMemory): string {
    const name = plainName(typed);
    if (name === "" || name === "memory" || name.length > LONGEST.name)
      throw new LoadoutError("invalid", `a memory's name has 1 to ${LONGEST.name} letters, and is not "memory"`);
    if (!MEMORY_TYPES.includes(type))
      throw new LoadoutError("invalid", `a memory's type is one of ${MEMORY_TYPES.join(", ")}`);
    if (body.length > LONGEST.body) throw new LoadoutError("limit", `a memory has at most ${LONGEST.body} characters`);
    const disk = new Disk();
    const files = this.#files(disk);
    const file = files.find((one) => plainName(one) === name) ?? `${name}.md`;
    const [path, indexPath] = [join(this.folder, file), join(this.folder, INDEX)];
    if (files.includes(file)) this.#read(disk, file);
    else if (body.trim() === "") throw new LoadoutError("not-found", `there is no memory named ${name}`);
    else if (files.length >= LIMITS.memories)
      throw new LoadoutError("limit", `there are ${LIMITS.memories} memories already`, { hint: "Remove one first." });
    const fields = {
      version: VERSION,
      name,
      type,
      description: oneLine(maskText(description || summaryOf(body, name))),
    };
    if (body.trim() === "") rmSync(path, { force: true });
    else writePrivate(disk.real(path), writePage({ fields, body: maskText(tidy(body)) }));
    const end = lineEndOf(disk.text(indexPath) ?? "");
    writePrivate(disk.real(indexPath), withLineEnd(`${this.index([], file)}\n`, end));
    return `${body.trim() === "" ? "Removed" : files.includes(file) ? "Replaced" : "Saved"} ${path}`;
  }

  get names(): string[] {
    return attempt([], this.folder, () => this.#files(new Disk()).map(plainName)) ?? [];
  }

  /** For the summarizer, which cannot be told to try again. It has not read the others, so it replaces none. */
  add(memory: NewMemory, run: Run): void {
    const problems: Problem[] = [];
    attempt(problems, this.folder, () => {
      const [disk, taken] = [new Disk(), new Set(this.names)];
      const body = maskText(tidy(memory.body));
      const isKnown = this.#files(disk).some((file) => attempt([], file, () => this.#read(disk, file).body) === body);
      if (body !== "" && !isKnown)
        this.save({ ...memory, name: freeName(plainName(memory.name), (name) => taken.has(name)) });
    });
    for (const { message } of problems) warn(run, `a memory was not saved: ${message}`);
  }
}
