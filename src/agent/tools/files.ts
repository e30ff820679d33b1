import { isUtf8 } from "node:buffer";
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { characterStart } from "../../context/compaction/characters.ts";
import { longestCut } from "../../context/compaction/truncate.ts";
import { replaceFile } from "../../system/atomic.ts";
import { checkSize, Disk, entryAt } from "../../system/disk.ts";
import { LoadoutError } from "../../system/errors.ts";
import { exactHash } from "../../system/hash.ts";
import { LIMITS } from "../../system/limits.ts";
import { decode, lineEndOf, plural, splitBom, withLineEnd } from "../../system/text.ts";
import { NOTE_TOKENS } from "../compaction/results.ts";
import { judgedFile, pathSubject } from "../gates/subject.ts";
import type { Agent } from "../types.ts";
import { always, builtIn, flag, object, text, whole } from "./define.ts";

/** By their first bytes, since a provider refuses an image whose name has lied. */
const IMAGES = { png: /^\x89PNG/, jpeg: /^\xff\xd8\xff/, gif: /^GIF8[79]a/, webp: /^RIFF.{4}WEBP/s };
const LEAST_PAGE_TOKENS = 40;

const bytesAt = (path: string) => new Disk().bytes(path, LIMITS.agentFileBytes);

function existing(path: string): Buffer {
  if (entryAt(path)?.isDirectory())
    throw new LoadoutError("invalid", `${path} is a folder`, { hint: "glob lists it." });
  const bytes = bytesAt(path);
  if (bytes) return bytes;
  throw new LoadoutError("not-found", `there is no file ${path}`);
}

/** At once and whole, with the mode and the owner that it had. */
function save(agent: Agent, path: string, content: string): void {
  // A rename would go through all the same.
  if (((entryAt(path)?.mode ?? 0o200) & 0o222) === 0) throw new LoadoutError("denied", `${path} is read-only`);
  mkdirSync(dirname(path), { recursive: true });
  replaceFile(path, { bytes: content }, { durable: true });
  agent.history.see(path, exactHash(content));
}

/** The model sees neither a BOM nor CRLF, and what it writes gets the file's own. */
const asShown = (source: string) => withLineEnd(splitBom(source)[1], "\n");

interface Page {
  path: string;
  offset?: number;
  limit?: number;
  column?: number;
}

async function pageOf(
  source: string,
  { offset = 1, limit = Infinity, column = 1 }: Page,
  { context }: Agent,
): Promise<string> {
  const lines = source.replace(/\n$/, "").split("\n");
  if (offset > lines.length) throw new LoadoutError("invalid", `the file has only ${plural(lines.length, "line")}`);
  const wanted = lines
    .slice(offset - 1, offset - 1 + limit)
    .join("\n")
    .slice(column - 1);
  const budget = Math.max(LEAST_PAGE_TOKENS, context.resultRoom - NOTE_TOKENS / 2);
  const fits = (await context.textTokens(wanted, budget)) <= budget;
  const head = (length: number) => wanted.slice(0, characterStart(wanted, length));
  const cut = fits ? wanted : await longestCut(head, wanted.length, budget, context.textTokens);
  const lastBreak = cut.lastIndexOf("\n");
  if (!fits && lastBreak < 0)
    return `${cut}\n[Line ${offset} goes on. Use offset ${offset} and column ${column + cut.length}.]`;
  const shown = fits ? cut : cut.slice(0, lastBreak);
  const last = offset + shown.split("\n").length - 1;
  return last === lines.length
    ? shown
    : `${shown}\n[Lines ${offset} to ${last} of ${lines.length}. Go on with offset ${last + 1}.]`;
}

export const readFile = builtIn<Page>({
  name: "read_file",
  description: "Read a text file or an image. A long file comes in pages.",
  schema: object({ path: text(), "offset?": whole("First line"), "limit?": whole("Lines"), "column?": whole() }),
  isReadOnly: always,
  subject: ({ path }, { runtime }) => pathSubject(runtime.host, "read", path),
  async run(page, { agent, subject }) {
    const path = judgedFile(subject);
    const bytes = existing(path);
    agent.history.see(path, exactHash(bytes));
    const image = Object.entries(IMAGES).find(([, start]) => start.test(bytes.toString("latin1", 0, 12)))?.[0];
    if (image && bytes.includes(0)) {
      checkSize(bytes.length, LIMITS.agentImageBytes, path);
      return { text: "", media: [{ type: "media", mime: `image/${image}`, data: bytes.toString("base64") }] };
    }
    // A command's saved output may hold anything.
    if (bytes.includes(0) && !agent.session.places.isOwn(path))
      throw new LoadoutError("invalid", `${path} is binary, or not UTF-8 text`);
    return bytes.length === 0 ? "(the file is empty)" : pageOf(asShown(bytes.toString()), page, agent);
  },
});

export const writeFile = builtIn<{ path: string; content: string }>({
  name: "write_file",
  description: "Create or replace a file.",
  schema: object({ path: text(), content: text() }),
  subject: ({ path }, { runtime }) => pathSubject(runtime.host, "write", path),
  run({ path: typed, content }, { agent, subject }) {
    if (typed.endsWith("/"))
      throw new LoadoutError("invalid", `${typed} names a folder`, { hint: "Folders are made with their files." });
    const path = judgedFile(subject);
    const old = bytesAt(path);
    if (old && exactHash(old) !== (agent.history.seen.get(path) ?? exactHash(old)))
      throw new LoadoutError("moved", `${path} has changed since you read it`, { hint: "Read it again first." });
    if (old && !isUtf8(old) && content.includes("\uFFFD"))
      throw new LoadoutError(
        "invalid",
        `${path} is not UTF-8, so what you read of it lacks letters that this would destroy`,
      );
    const source = old?.toString() ?? "";
    const inStyle = splitBom(source)[0] + withLineEnd(splitBom(content)[1], lineEndOf(source));
    save(agent, path, old && !content.includes("\r") ? inStyle : content);
    return `${old ? "Replaced" : "Created"} ${path}`;
  },
});

export const editFile = builtIn<{ path: string; old_string: string; new_string: string; replace_all?: boolean }>({
  name: "edit_file",
  description: "Replace exact text in a file. It must occur once, unless replace_all.",
  schema: object({ path: text(), old_string: text(), new_string: text(), "replace_all?": flag() }),
  subject: ({ path }, { runtime }) => pathSubject(runtime.host, "write", path),
  run({ old_string, new_string, replace_all }, { agent, subject }) {
    const path = judgedFile(subject);
    const bytes = existing(path);
    const [bom, source] = splitBom(decode(bytes));
    const old = asShown(old_string);
    if (old === "") throw new LoadoutError("invalid", "old_string is empty");
    const pieces = withLineEnd(source, "\n").split(old);
    const count = pieces.length - 1;
    if (count === 0)
      throw new LoadoutError("not-found", `old_string is not in ${path}`, {
        hint: "Read the file, and copy the text exactly.",
      });
    if (count > 1 && !replace_all)
      throw new LoadoutError("invalid", `old_string occurs ${count} times in ${path}`, {
        hint: "Give more of the text around it, or set replace_all.",
      });
    // The pieces are taken from the file again, so that mixed line ends stay as they are.
    let at = 0;
    const advance = (length: number) => {
      const start = at;
      for (let left = length; left > 0; left -= 1) at += source.startsWith("\r\n", at) ? 2 : 1;
      return source.slice(start, at);
    };
    const kept = pieces.map((piece, index) => (advance(index > 0 ? old.length : 0), advance(piece.length)));
    const wasSeen = agent.history.seen.get(path);
    save(agent, path, bom + kept.join(withLineEnd(new_string, lineEndOf(source))));
    // An edit does not show it what others have changed.
    if (wasSeen !== undefined && wasSeen !== exactHash(bytes)) agent.history.see(path, wasSeen);
    return `Edited ${path} in ${plural(count, "place")}`;
  },
});
