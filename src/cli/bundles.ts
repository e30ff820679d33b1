import { existsSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { Script } from "node:vm";

const loaded = new Map<string, { exports: unknown }>();

/** V8 checks that bytecode fits its version and flags, but not Node's patches or the platform, so the folder says those. */
export const bytecodeFolder = (dist: string) =>
  join(dist, "bytecode", `${process.version}-${process.platform}-${process.arch}`);

export const bytecodeFile = (dist: string, file: string) => join(bytecodeFolder(dist), `${relative(dist, file)}.v8`);

export const scriptOf = (filename: string, cachedData?: Buffer) =>
  new Script(`(function(exports,require,module,__filename,__dirname){${readFileSync(filename, "utf8")}\n})`, {
    filename,
    cachedData,
  });

/**
 * `require` for the files in `dist`, which uses the bytecode that the build made for this Node, if there is any.
 * Node's own compile cache came with Node 22, and writes to the disk at run time.
 */
export function requireBundle(dist: string, name: string): unknown {
  const file = join(dist, name);
  let module = loaded.get(file);
  if (!module) {
    loaded.set(file, (module = { exports: {} }));
    const bytecode = bytecodeFile(dist, file);
    const script = scriptOf(file, existsSync(bytecode) ? readFileSync(bytecode) : undefined);
    const nested = (wanted: string): unknown =>
      wanted.startsWith("./") ? requireBundle(dist, join(dirname(name), wanted)) : require(wanted);
    (script.runInThisContext() as (...scope: unknown[]) => void)(module.exports, nested, module, file, dirname(file));
  }
  return module.exports;
}
