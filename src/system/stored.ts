import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { replaceFile } from "./atomic.ts";
import { Disk } from "./disk.ts";
import { LoadoutError } from "./errors.ts";
import { type Host, stateFolder } from "./host.ts";
import { splitBom } from "./text.ts";
import { type Fields, isFields, jsonIn } from "./values.ts";

export const OWNER_ONLY = { file: 0o600, folder: 0o700 };

/** The state folder without any link on the way to it. */
export const realStateFolder = (host: Host) => new Disk().real(stateFolder(host));

export function refuseNewer(found: number, known: number, path: string): void {
  if (found <= known) return;
  throw new LoadoutError("newer-format", `a newer Loadout wrote this file (format ${found}; this one reads ${known})`, {
    path,
    hint: "Update Loadout. The file was not changed.",
  });
}

/** Reads one of Loadout's own versioned JSON files from the state folder. */
export function readStored<T>(path: string, version: number, isWhole = (_value: Fields) => true): T | undefined {
  const text = new Disk().text(path, Infinity);
  if (text === undefined) return undefined;
  // The parser's own message would quote the text, which may hold a secret.
  const value = jsonIn(splitBom(text)[1]);
  if (isFields(value) && typeof value.version === "number") {
    refuseNewer(value.version, version, path);
    if (isWhole(value)) return value as T;
  }
  throw new LoadoutError("invalid", "this file of Loadout's is damaged", { path, hint: "Mend it or move it away." });
}

export function writePrivate(path: string, bytes: string | Uint8Array, durable = true): void {
  mkdirSync(dirname(path), { recursive: true, mode: OWNER_ONLY.folder });
  replaceFile(path, { bytes }, { mode: OWNER_ONLY.file, durable });
}
