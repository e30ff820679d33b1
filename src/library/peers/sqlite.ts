import { chmodSync, copyFileSync, existsSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import sqlite from "node-sqlite3-wasm";
import { checkSize } from "../../system/disk.ts";
import { LoadoutError } from "../../system/errors.ts";
import { OWNER_ONLY } from "../../system/stored.ts";
import type { Fields } from "../../system/values.ts";

const MOST_BYTES = 2048 * 1024 * 1024;

/** The rows of a table, with those of its columns that match. A table that is not there has none. */
export type Select = (table: string, columns: RegExp) => Fields[];

const identifier = (name: string) => `"${name.replaceAll('"', '""')}"`;

function copyPrivately(from: string, to: string): void {
  const stats = statSync(from);
  if (!stats.isFile()) throw new LoadoutError("invalid", "this is not a regular file", { path: from });
  checkSize(stats.size, MOST_BYTES, from);
  copyFileSync(from, to);
  chmodSync(to, OWNER_ONLY.file);
}

/** Reads a copy: merely opening a database can write beside it, and can fold its log into it. */
export function readDatabase<T>(path: string, read: (select: Select) => T): T {
  const folder = mkdtempSync(join(tmpdir(), "loadout-"));
  const copy = join(folder, "copy.db");
  let database: sqlite.Database | undefined;
  try {
    for (const ending of ["", "-wal", "-journal"])
      if (existsSync(path + ending)) copyPrivately(path + ending, copy + ending);
    const open = (database = new sqlite.Database(copy));
    // This build has no shared memory, and so reads a write-ahead log only with the file to itself.
    open.exec("PRAGMA locking_mode = EXCLUSIVE");
    return read((table, columns) => {
      const names = open.all("SELECT name FROM pragma_table_info(?)", [table]).map(({ name }) => name as string);
      const wanted = names.filter((name) => columns.test(name)).map(identifier);
      return wanted.length > 0 ? open.all(`SELECT ${wanted.join(", ")} FROM ${identifier(table)}`) : [];
    });
  } catch (cause) {
    if (!(cause instanceof sqlite.SQLite3Error)) throw cause;
    const hint = "Close the program that keeps it, and try again.";
    throw new LoadoutError("invalid", `the database cannot be read: ${cause.message}`, { path, hint, cause });
  } finally {
    database?.close();
    rmSync(folder, { recursive: true, force: true });
  }
}
