import { join } from "node:path";
import { buildSync } from "esbuild";
import { ROOT } from "./root.mjs";

/** Imports a file of `src`, which Node 20 cannot do by itself. */
export function importSource(path) {
  const options = { bundle: true, format: "esm", platform: "node", write: false, mainFields: ["module", "main"] };
  // Libraries come along, and their CommonJS builds need a `require`.
  const js = `const require = process.getBuiltinModule("module").createRequire(${JSON.stringify(import.meta.url)});`;
  const define = { "import.meta.url": JSON.stringify(import.meta.url) };
  const [bundle] = buildSync({
    ...options,
    define,
    entryPoints: [join(ROOT, "src", path)],
    banner: { js },
  }).outputFiles;
  // Without a name, each line of a stack trace would hold the whole bundle.
  return import(`data:text/javascript,${encodeURIComponent(`${bundle.text}\n//# sourceURL=${path}`)}`);
}
