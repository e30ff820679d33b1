// Node's module hooks. Before Node 22.15 they run in a thread of their own, and `next` gives a promise.
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { otherSpellings, SDK_URL, stripTypes, TYPESCRIPT } from "./typescript.ts";

/** Is told of each file that is imported. */
let port: { postMessage(path: string): void };

export function initialize(data: { port: typeof port }): void {
  port = data.port;
}

export function resolve<T>(
  specifier: string,
  context: { parentURL?: string | undefined },
  next: (specifier: string) => T,
): T | { url: string; shortCircuit: true } {
  if (specifier === "loadout/skill") return { url: SDK_URL.href, shortCircuit: true };
  const { parentURL = "" } = context;
  if (!specifier.startsWith(".") || !TYPESCRIPT.test(parentURL)) return next(specifier);
  const names = [specifier, ...otherSpellings(specifier)];
  return next(names.find((name) => /\.\w+$/.test(name) && existsSync(new URL(name, parentURL))) ?? specifier);
}

export function load<T>(
  url: string,
  _context: unknown,
  next: (url: string) => T,
): T | { format: string; source?: string; shortCircuit: true } {
  if (!url.startsWith("file:")) return next(url);
  const path = fileURLToPath(url);
  port.postMessage(path);
  if (!TYPESCRIPT.test(path)) return next(url);
  const format = path.endsWith(".cts") ? "commonjs" : "module";
  return { format, source: stripTypes(path, format), shortCircuit: true };
}
