import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { Transform } from "sucrase";

export const TYPESCRIPT = /\.[cm]?ts$/;
/** Beside the host in `dist`. */
export const SDK_URL = new URL("index.mjs", import.meta.url);

/** Every line keeps its number, so a stack trace needs no source map. */
export function stripTypes(path: string, format: "module" | "commonjs"): string {
  const { transform } = createRequire(import.meta.url)("./sucrase.cjs") as typeof import("sucrase");
  const transforms: Transform[] = format === "module" ? ["typescript"] : ["typescript", "imports"];
  try {
    const options = { transforms, disableESTransforms: true, preserveDynamicImport: true };
    return transform(readFileSync(path, "utf8"), options).code;
  } catch (error) {
    const { loc, stack } = error as Error & { loc?: { line: number } };
    if (loc) (error as Error).stack = `${path}:${loc.line}\n${stack}`;
    throw error;
  }
}

/** What else a relative import may mean in TypeScript, where `./a.js` and `./a` stand for `./a.ts`. */
export const otherSpellings = (specifier: string) =>
  specifier.startsWith(".")
    ? [specifier.replace(/\.([cm]?)js$/, ".$1ts"), ...[".ts", ".js", "/index.ts"].map((end) => specifier + end)]
    : [];
