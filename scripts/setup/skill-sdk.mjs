import { rmSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { ROOT } from "../root.mjs";
import { tool } from "./packages.mjs";
import { runStep } from "./run.mjs";

const [SOURCE, OUT] = ["src/runtime/sdk", "dist/skill"];

/** `loadout/skill` with its types, and the host of Node skills. They read nothing outside their folder, which is all that a sandbox opens. */
export function buildSkillSdk(common) {
  rmSync(join(ROOT, OUT), { recursive: true, force: true });
  const types = `--ignoreConfig --declaration --emitDeclarationOnly --noCheck --allowImportingTsExtensions --types node --outDir ${OUT}/types`;
  runStep(tool("typescript/bin/tsc", `${SOURCE}/index.ts`, ...types.split(" ")));
  const options = { ...common, outdir: OUT, metafile: true };
  return Promise.all([
    // The host and the SDK share a chunk, and so have the same classes. Errors take their names from those.
    build({
      ...options,
      entryPoints: { index: `${SOURCE}/index.ts`, host: `${SOURCE}/host/main.ts`, hooks: `${SOURCE}/host/hooks.ts` },
      format: "esm",
      splitting: true,
      outExtension: { ".js": ".mjs" },
    }),
    build({
      ...options,
      entryPoints: { sucrase: "sucrase", proxied: `${SOURCE}/host/proxied.ts` },
      minify: true,
      keepNames: true,
      lineLimit: 200,
      outExtension: { ".js": ".cjs" },
    }),
  ]);
}
