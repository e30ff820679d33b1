import { LoadoutError } from "../../system/errors.ts";
import { inMegabytes } from "../../system/limits.ts";
import { MB } from "../../system/units.ts";

/** docs/sources.md lists these; a test keeps the two in step. */
export const SOURCE_LIMITS = {
  downloadBytes: 200 * MB,
  unpackedBytes: 400 * MB,
  files: 20_000,
  depth: 32,
  indexBytes: 8 * MB,
  mergedLines: 10_000,
  fetchSeconds: 300,
  searchSeconds: 30,
};

export const refusal = (reason: string, hint = "Nothing was taken from it.") =>
  new LoadoutError("outside", `refused: ${reason}`, { hint });

export const tooMuch = (excess: string) =>
  new LoadoutError("limit", `refused: the source ${excess}`, { hint: "Add a smaller part of it." });

/** Counts a source's entries as they are met, so that one past a limit is refused before it is read. */
export class Budget {
  #files = 0;
  #folders = 0;
  #bytes = 0;

  /** A folder has no size. */
  spend(path: string, size?: number): void {
    const { files, unpackedBytes, depth } = SOURCE_LIMITS;
    if (size === undefined ? ++this.#folders > files : ++this.#files > files)
      throw tooMuch(`has more than the limit of ${files} ${size === undefined ? "folders" : "files"}`);
    this.#bytes += size ?? 0;
    if (this.#bytes > unpackedBytes) throw tooMuch(`is larger than the limit of ${inMegabytes(unpackedBytes)}`);
    if (path.split("/").length > depth) throw tooMuch(`is nested more than the limit of ${depth} levels deep`);
  }
}
