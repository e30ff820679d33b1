import { spawn } from "node:child_process";
import type { ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { Header } from "tar";
import { expect } from "vitest";
import yazl from "yazl";
import { listen } from "../support/http.ts";
import { hub } from "../support/items.ts";
import { CLI, type Files, type Machine, machine, type RunOptions } from "../support/machine.ts";

export const HUB = "~/.loadout";
export const LOCK = `${HUB}/loadout.lock`;

export const within = (dir: string, files: Files): Files =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [`${dir}/${name}`, content]));

export const versioned = (name: string, version: string, body = `How to ${name}.`) =>
  `---\nname: ${name}\ndescription: Use to ${name}.\nversion: ${version}\n---\n\n${body}\n`;

export const lockOf = (m: Machine, path = LOCK) => JSON.parse(m.read(path));
export const ids = (changes: { item: string }[]) => changes.map(({ item }) => item).sort();
export const messages = (problems: { message: string }[]) => problems.map(({ message }) => message).join("\n");

/** A home in which GitHub is the folder `~/github`, git speaks to nothing else but loopback, and no default is asked. */
export function offline(files: Files = {}): Machine {
  const m = machine({ "~/tmp/.keep": "", ...files });
  m.write({
    "~/.gitconfig": `[url "file://${m.path("~/github")}/"]\n\tinsteadOf = https://github.com/\n\tinsteadOf = git@github.com:\n\tinsteadOf = ssh://git@github.com/\n`,
  });
  Object.assign(m.env, {
    TMPDIR: m.path("~/tmp"),
    GIT_ALLOW_PROTOCOL: "file:http",
    LOADOUT_COLLECTIONS: "",
    LOADOUT_MCP_REGISTRY: "",
  });
  return m;
}

/** With a user hub, and these files in the folder `~/src`. */
export const withSource = (files: Files, targets = "claude-code") =>
  offline({ ...hub(HUB, targets), ...within("~/src", files) });

/** Commits these files in a repository, which is made if need be, and gives the commit. */
export function commit(m: Machine, dir: string, files: Files = {}): string {
  m.write(within(dir, files));
  if (!m.has(`${dir}/.git`)) m.git("init -q", dir);
  m.git("add -A", dir);
  m.git("commit -q -m change", dir);
  return m.git("rev-parse HEAD", dir).trim();
}

export const publish = (m: Machine, repository: string, files: Files = {}) =>
  commit(m, `~/github/${repository}.git`, files);

export function zip(files: Files): Promise<Buffer> {
  const archive = new yazl.ZipFile();
  for (const [name, content] of Object.entries(files)) {
    if (typeof content === "string" || Buffer.isBuffer(content)) archive.addBuffer(Buffer.from(content), name);
    else if ("link" in content) archive.addBuffer(Buffer.from(content.link), name, { mode: 0o120777 });
    else archive.addBuffer(Buffer.from(content.text), name, { mode: 0o100000 | content.mode });
  }
  archive.end();
  return buffer(archive.outputStream);
}

export function tarEntry(fields: object, body = Buffer.alloc(0)): Buffer {
  const block = Buffer.alloc(512);
  new Header({ type: "File", mode: 0o644, size: body.length, mtime: new Date(0), ...fields }).encode(block);
  return Buffer.concat([block, body, Buffer.alloc(-body.length & 511)]);
}

/** Written entry by entry, since a real `tar` would not store a bad name. */
export function tarGz(files: Files, ...more: Buffer[]): Buffer {
  const entries = Object.entries(files).map(([path, content]) => {
    if (typeof content === "string" || Buffer.isBuffer(content)) return tarEntry({ path }, Buffer.from(content));
    if ("link" in content) return tarEntry({ path, type: "SymbolicLink", linkpath: content.link });
    return tarEntry({ path, mode: content.mode }, Buffer.from(content.text));
  });
  return gzipSync(Buffer.concat([...entries, ...more, Buffer.alloc(1024)]));
}

type Page = string | Buffer | ((response: ServerResponse, authorization?: string) => void);

/** A web server on loopback for the current test. `pages` may be changed while it runs. */
export async function serve(pages: Record<string, Page>) {
  const asked: string[] = [];
  const address = await listen(({ url = "", headers }, response) => {
    asked.push(url);
    const page = pages[url] ?? pages[url.split("?")[0]!];
    if (typeof page === "function") page(response, headers.authorization);
    else response.writeHead(page === undefined ? 404 : 200).end(page);
  });
  return { url: address, asked };
}

/** As `Machine.json`, but this process stays free to answer as a server. */
export async function served(m: Machine, args: string, code = 0, { env }: RunOptions = {}): Promise<any> {
  const child = spawn(process.execPath, [CLI, ...args.split(" "), "--json"], {
    cwd: m.project,
    env: { ...m.env, ...env },
  });
  const exit = new Promise((done) => child.on("close", done));
  const [stdout, stderr] = await Promise.all([buffer(child.stdout), buffer(child.stderr)]);
  expect(await exit, `${stdout}${stderr}`).toBe(code);
  return JSON.parse(stdout.toString());
}
