import { posix } from "node:path";
import type { Site } from "../../../hub/locate.ts";
import type { Origin } from "../../../hub/origin.ts";
import { Disk } from "../../../system/disk.ts";
import { download } from "../../../system/download.ts";
import { errorCode, LoadoutError, toProblem } from "../../../system/errors.ts";
import type { Host } from "../../../system/host.ts";
import { ScratchRepository } from "../../../system/scratch-repository.ts";
import { cached } from "../../../system/values.ts";
import { registryEntry, SERVER_FILE } from "../../remote/registry.ts";
import { type Address, checkGitOrigin, describeSource, localPath } from "../address.ts";
import { MARKETPLACE_FILE } from "../find/plugins.ts";
import { SOURCE_LIMITS } from "../limits.ts";
import { fileOf, SourceTree } from "../tree.ts";
import { readArchive } from "./archive.ts";
import { readFolder } from "./folder.ts";
import { readRepository } from "./git.ts";
import { npmArchive } from "./npm.ts";
import { checkDigest, readSite } from "./site.ts";

export interface FetchOptions {
  /** Git may ask for a password. */
  hasTerminal?: boolean;
  seconds?: number;
  /** Throws for a source that must not be fetched. */
  vet?: (origin: Origin) => void;
}

/** A source as it was fetched. */
export interface Fetched {
  origin: Origin;
  tree: SourceTree;
}

/** Fetches each source once for a command. */
export class Fetcher {
  readonly #host: Host;
  readonly #site: Site;
  readonly #hasTerminal: boolean;
  readonly #bounds: { bytes: number; seconds: number };
  readonly #vet: FetchOptions["vet"];
  readonly #trees = new Map<string, Promise<SourceTree>>();
  #prompting: Promise<unknown> = Promise.resolve();

  constructor(
    host: Host,
    site: Site,
    { hasTerminal = false, seconds = SOURCE_LIMITS.fetchSeconds, vet }: FetchOptions,
  ) {
    this.#vet = vet;
    this.#host = host;
    this.#site = site;
    this.#hasTerminal = hasTerminal;
    this.#bounds = { bytes: SOURCE_LIMITS.downloadBytes, seconds };
  }

  async #bytes(origin: Origin, local?: string): Promise<Buffer> {
    if (local === undefined) return download(origin.source, this.#bounds);
    return new Disk().bytes(local, SOURCE_LIMITS.downloadBytes)!;
  }

  #repository(url: string, wanted: string, parts: string[]): Promise<SourceTree> {
    const read = () =>
      readRepository(new ScratchRepository(this.#host, this.#bounds, this.#hasTerminal), url, wanted, parts);
    // Two questions for a password must not share the terminal.
    return this.#hasTerminal ? (this.#prompting = this.#prompting.then(read, read)) : read();
  }

  async #read(origin: Origin, parts: string[], digest?: string): Promise<SourceTree> {
    const { type, source, ref, commit } = origin;
    if (type === "git") checkGitOrigin(origin);
    const local = localPath(this.#host, this.#site, origin);
    if (local !== undefined && !new Disk().stat(local))
      throw new LoadoutError("invalid", "there is no such file or folder");
    if (type === "git") return this.#repository(local ?? source, commit ?? ref ?? "HEAD", parts);
    if (type === "registry")
      return new SourceTree(source, [[SERVER_FILE, fileOf(await registryEntry(this.#host, source, ref))]]);
    if (type === "folder" && local !== undefined) return readFolder(this.#host, local);
    const location = local?.replaceAll("\\", "/") ?? URL.parse(source)?.pathname;
    if (type === "folder" || location === undefined || (type === "site" && local !== undefined))
      throw new LoadoutError("invalid", `this is not the address of a ${type}`);
    if (type === "site") return readSite(source, parts, this.#bounds.seconds);
    const bytes = await this.#bytes(origin, local);
    if (digest !== undefined) checkDigest(bytes, digest, "the archive");
    if (type === "archive") return readArchive(bytes, posix.basename(location));
    // The folders above a lone file tell what it is, as in `.cursor/commands/fix.md`.
    const path = /(?:^|\/)((?:(?:\.\w[\w-]*\/)?(?:agents?|commands?|rules|prompts)\/|\.\w[\w-]*\/)?[^/]+)$/.exec(
      location,
    );
    if (!path) throw new LoadoutError("invalid", "this is not the address of a file");
    const name = location.endsWith("/marketplace.json") ? MARKETPLACE_FILE : path[1]!;
    return new SourceTree(posix.basename(posix.dirname(location)), [[name, fileOf(bytes)]]);
  }

  /** At `commit` if the origin has one, else as it is now. `parts` are all the paths that are needed from it. */
  async tree(origin: Origin, parts = [origin.path ?? ""], digest?: string): Promise<SourceTree> {
    this.#vet?.(origin);
    const { type, source, ref, commit } = origin;
    const key = JSON.stringify([type, source, type === "git" && commit ? commit : ref, parts[0], digest]);
    return cached(this.#trees, key, () =>
      this.#read(origin, parts, digest).catch((cause: unknown) => {
        const { message, hint } = toProblem(cause, "");
        const code = cause instanceof LoadoutError ? cause.code : "invalid";
        throw new LoadoutError(code, message, { path: describeSource(origin), hint, cause });
      }),
    );
  }

  npmArchive = (name: string, version?: string) => npmArchive(this.#host, name, version);

  /** Finds out what a typed address is, by trying each thing that it could be. */
  async open({ mayBeGit, ...origin }: Address): Promise<Fetched> {
    const guesses: Origin[] = [origin];
    if (mayBeGit) guesses.push({ ...origin, type: "git" }, { ...origin, source: new URL("/", origin.source).href });
    // In the address of a web page, nothing tells where a branch such as `fix/typo` ends and the path begins.
    const [next, ...rest] = origin.path?.split("/") ?? [];
    if (origin.type === "git" && origin.ref && next)
      guesses.push({ ...origin, ref: `${origin.ref}/${next}`, path: rest.join("/") });
    const failures: LoadoutError[] = [];
    for (const guess of guesses) {
      try {
        return { origin: guess, tree: await this.tree(guess) };
      } catch (error) {
        if (!(error instanceof LoadoutError) || errorCode(error) !== "unresolved") throw error;
        failures.push(error);
      }
    }
    const [first, second] = failures;
    throw mayBeGit
      ? new LoadoutError("unresolved", `${first!.message}, and ${second!.message}`, second!.details)
      : first!;
  }
}
