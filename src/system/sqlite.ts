import { chmodSync, copyFileSync, existsSync, mkdtempSync, rmSync, statSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import sqlite from "node-sqlite3-wasm";
import { checkSize, notRegular } from "./disk.ts";
import { LoadoutError } from "./errors.ts";
import { OWNER_ONLY } from "./stored.ts";
import type { Fields } from "./values.ts";

const MOST_COPIED_BYTES = 2048 * 1024 * 1024;

/** The rows of a table, with those of its columns that match. A table that is not there has none. */
export type Select = (table: string, columns: RegExp) => Fields[];

/** The rows of a query, read one at a time. */
export type Query = (sql: string, values: (string | number)[]) => Iterable<Fields>;

const identifier = (name: string) => `"${name.replaceAll('"', '""')}"`;

function sizeOfFile(path: string): number {
  const stats = statSync(path);
  if (!stats.isFile()) throw notRegular(path);
  return stats.size;
}

function copyPrivately(from: string, to: string): void {
  checkSize(sizeOfFile(from), MOST_COPIED_BYTES, from);
  copyFileSync(from, to);
  chmodSync(to, OWNER_ONLY.file);
}

/**
 * Merely opening a database can write beside it, and can fold its log into it. So it is opened read-only through a
 * link in a folder of our own, beside a copy of its log.
 */
export function readDatabase<T>(path: string, read: (select: Select, query: Query) => T): T {
  const folder = mkdtempSync(join(tmpdir(), "loadout-"));
  const standIn = join(folder, "stand-in.db");
  const statements: sqlite.Statement[] = [];
  let database: sqlite.Database | undefined;
  try {
    // A journal has to be rolled back into the file, and Windows lets few users make links.
    const isLinked = sizeOfFile(path) > 0 && !existsSync(`${path}-journal`) && process.platform !== "win32";
    (isLinked ? symlinkSync : copyPrivately)(path, standIn);
    for (const ending of ["-wal", "-journal"])
      if (existsSync(path + ending)) copyPrivately(path + ending, standIn + ending);
    const open = (database = new sqlite.Database(standIn, { readOnly: isLinked }));
    // This build has no shared memory, and so reads a write-ahead log only with the file to itself.
    open.exec("PRAGMA locking_mode = EXCLUSIVE");
    const select: Select = (table, columns) => {
      const names = open.all("SELECT name FROM pragma_table_info(?)", [table]).map(({ name }) => name as string);
      const wanted = names.filter((name) => columns.test(name)).map(identifier);
      return wanted.length > 0 ? open.all(`SELECT ${wanted.join(", ")} FROM ${identifier(table)}`) : [];
    };
    return read(select, (sql, values) => {
      const statement = open.prepare(sql);
      statements.push(statement);
      return statement.iterate(values);
    });
  } catch (cause) {
    if (!(cause instanceof sqlite.SQLite3Error)) throw cause;
    const hint = "Close the program that keeps it, and try again.";
    throw new LoadoutError("invalid", `the database cannot be read: ${cause.message}`, { path, hint, cause });
  } finally {
    try {
      for (const statement of statements) statement.finalize();
      database?.close();
    } catch {
      // Closing repeats the error of a statement that failed.
    }
    rmSync(folder, { recursive: true, force: true });
  }
}
