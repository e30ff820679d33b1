import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { build } from "esbuild";
import { ROOT } from "./root.mjs";
import { writeBytecode } from "./setup/bytecode.mjs";
import { tool } from "./setup/packages.mjs";
import { runStep } from "./setup/run.mjs";
import { buildSkillSdk } from "./setup/skill-sdk.mjs";
import { extractVocabularies, vocabularyNotices } from "./vocabularies/extract.mjs";

// Libraries are bundled, so that an install is one package.
const common = {
  absWorkingDir: ROOT,
  bundle: true,
  platform: "node",
  format: "cjs",
  target: "node20",
  // jsonc-parser's CommonJS build loads its own files in a way that cannot be bundled.
  mainFields: ["module", "main"],
  logLevel: "warning",
};

// `bundles.ts` gives a bundle a `require`, and no `import()`.
const minified = { ...common, minify: true, lineLimit: 200, metafile: true, supported: { "dynamic-import": false } };

/** These are read when they are first called: any command may meet a format, and few of the app's routes count or price. */
const AT_FIRST_USE = [
  "yaml",
  "jsonc-parser",
  "smol-toml",
  "toml-eslint-parser",
  "@pydantic/genai-prices",
  "gpt-tokenizer/encoding/o200k_base",
];
/** These are read with the command that imports them. */
const LIBRARIES = [
  "@clack/prompts",
  "bullmq",
  "chokidar",
  "gpt-tokenizer/BytePairEncodingCore",
  "ioredis",
  "node-diff3",
  "node-sqlite3-wasm",
  "prom-client",
  "semver",
  "tar",
  "yauzl",
  ...["sdk-trace", "exporter-trace-otlp-http", "exporter-trace-otlp-proto"].map((part) => `@opentelemetry/${part}`),
  ...["client", "server"].map((part) => `@modelcontextprotocol/${part}`),
];
/** These use the classes of another library, so they go into its file. */
const GUESTS = {
  "@modelcontextprotocol/server/stdio": "@modelcontextprotocol/server",
  "@opentelemetry/api": "@opentelemetry/sdk-trace",
  "@opentelemetry/resources": "@opentelemetry/sdk-trace",
  "@modelcontextprotocol/node": "@modelcontextprotocol/server",
};
const APART = [...AT_FIRST_USE, ...LIBRARIES];

const fileOf = (name) => `./libraries/${name.replace(/^@/, "").replaceAll("/", "-")}.cjs`;

function standIn(name) {
  const file = JSON.stringify(fileOf(name));
  const names = Object.keys(createRequire(join(ROOT, "dist/main.cjs"))(fileOf(name))).filter(
    (key) => key !== "default",
  );
  if (LIBRARIES.includes(name)) {
    return `const library = require(${file});
      export const { ${names.join(", ")} } = library;
      export default library.default ?? library;`;
  }
  return `let library;
    for (const name of ${JSON.stringify(names)}) {
      Object.defineProperty(exports, name, { enumerable: true, get: () => (library ??= require(${file}))[name] });
    }`;
}

/** Keeps large libraries in files of their own, so that a command that does not use one never reads it. */
const librariesApart = {
  name: "libraries apart",
  setup(plugin) {
    const filter = new RegExp(`^(?:${[...APART, ...Object.keys(GUESTS)].join("|")})$`);
    plugin.onResolve({ filter }, ({ path }) => ({ path: GUESTS[path] ?? path, namespace: "apart" }));
    plugin.onResolve({ filter: /^\.\/libraries\// }, ({ path }) => ({ path, external: true }));
    plugin.onResolve({ filter: /^#vocabularies\// }, ({ path }) => ({
      path: `./${path.slice(1)}.cjs`,
      external: true,
    }));
    plugin.onLoad({ filter: /./, namespace: "apart" }, ({ path }) => ({ contents: standIn(path) }));
  },
};

/** A smaller program, with just these files of `commands/` and `definitions/`. `entry.ts` sends it nothing else. */
const only = ({ commands, definitions }) => ({
  name: "only some commands",
  setup(plugin) {
    plugin.onResolve({ filter: /\/commands\/[\w-]+\.ts$/ }, ({ path, kind }) =>
      kind === "dynamic-import" && !commands.includes(basename(path, ".ts")) ? { path, external: true } : undefined,
    );
    plugin.onLoad({ filter: /definitions[\\/]index\.ts$/ }, () => ({
      contents: `${definitions.map((name) => `import { ${name} } from "./${name}.ts";`).join("")}
        export const DEFINITIONS = [${definitions.join()}];`,
    }));
    // Only the rare sync that has to ask a server for its tools reads the MCP client.
    plugin.onResolve({ filter: /\/mcp\/listing\.ts$/ }, () => ({ path: "./listing.cjs", external: true }));
  },
});
const EVERYDAY = { commands: ["sync", "status"], definitions: ["syncing"] };
const TENDING = {
  commands: ["adopt", "hub", "lint", "list", "new", "sources", "switches", "undo"],
  definitions: ["syncing", "sources", "finding", "checking"],
};
const SERVING = { commands: ["exec"], definitions: ["syncing", "serving"] };

/** esbuild wraps all that an `import()` reaches in functions, which Node parses twice. A sync needs these anyway. */
const syncUpFront = {
  name: "sync up front",
  setup(plugin) {
    plugin.onLoad({ filter: /cli[\\/](?:arguments|definitions[\\/]syncing)\.ts$/ }, ({ path }) => {
      const imports = [];
      const body = readFileSync(path, "utf8").replace(
        /await import\(("[^"]*\/(?:sync|status|hub-catalogue)\.ts")\)/g,
        (_, file) => `upFront${imports.push(`import * as upFront${imports.length + 1} from ${file};`)}`,
      );
      return { contents: imports.join("") + body, loader: "ts" };
    });
  },
};

/** A warm call has no daemon to start, and any `import()` inside a bundle makes all of it slower to load. */
const spawnApart = {
  name: "spawn apart",
  setup: (plugin) => plugin.onResolve({ filter: /^\.\/spawn\.ts$/ }, () => ({ path: "./spawn.cjs", external: true })),
};

/** esbuild keeps only comments that start with `!`. */
const commentsKept = {
  name: "comments kept",
  setup(plugin) {
    plugin.onLoad({ filter: /\.ts$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace(/^ *\/[/*]/gm, "$&!"),
      loader: "ts",
    }));
  },
};

/** Sync copies an adapter into people's projects, where they read it and commit it. */
async function buildAdapter(host) {
  const { outputFiles } = await build({
    ...common,
    entryPoints: [`src/targets/guards/adapter/hosts/${host}.ts`],
    format: "esm",
    legalComments: "inline",
    plugins: [commentsKept],
    write: false,
  });
  const readable = outputFiles[0].text
    .replace(/^\/\/ src\/.*\n/gm, "")
    .replace(/^( *\/[/*])!/gm, "$1")
    .replace(/(?<=[;}]\n)(?=\/\*\*|(?:async )?function )/g, "\n");
  writeFileSync(join(ROOT, `dist/adapters/${host}.mjs`), readable);
}

// V8 takes any source of the right length as the one that it compiled.
rmSync(join(ROOT, "dist/bytecode"), { recursive: true, force: true });
mkdirSync(join(ROOT, "dist/adapters"), { recursive: true });
await Promise.all(["command", "opencode", "pi"].map(buildAdapter));
extractVocabularies();

function entryOf(library) {
  const guests = Object.keys(GUESTS).filter((name) => GUESTS[name] === library);
  if (guests.length === 0) return { entryPoints: [library] };
  return {
    stdin: { contents: [library, ...guests].map((name) => `export * from "${name}";`).join("\n"), resolveDir: ROOT },
  };
}

/** BullMQ loads ioredis by itself, and gets the copy that the rest of Loadout uses. */
const oneRedisClient = {
  name: "one Redis client",
  setup: (plugin) =>
    plugin.onResolve({ filter: /^ioredis$/ }, ({ kind }) =>
      kind === "entry-point" ? undefined : { path: "./ioredis.cjs", external: true },
    ),
};

/** BullMQ's other backends and the native part of its encoder, which it does without. */
const leftOut = {
  name: "left out",
  setup(plugin) {
    const filter = /^(?:pg|@valkey\/valkey-glide|msgpackr-extract)$/;
    plugin.onResolve({ filter }, ({ path }) => ({ path, namespace: "left-out" }));
    plugin.onLoad({ filter, namespace: "left-out" }, ({ path }) => ({
      contents: `throw new Error("${path} is not part of Loadout"); module.exports = {};`,
    }));
  },
};

const results = await Promise.all(
  APART.map((name) =>
    build({ ...minified, ...entryOf(name), outfile: join("dist", fileOf(name)), plugins: [oneRedisClient, leftOut] }),
  ),
);
const SQLITE = "node-sqlite3-wasm.wasm";
copyFileSync(join(ROOT, "node_modules/node-sqlite3-wasm/dist", SQLITE), join(ROOT, "dist/libraries", SQLITE));
// The library reads it from beside the bundle that holds it.
const JINJA = "minijinja_js_bg.wasm";
copyFileSync(join(ROOT, "node_modules/minijinja-js/dist/node", JINJA), join(ROOT, "dist", JINJA));
const program = { ...minified, entryPoints: ["src/cli/main.ts"] };
results.push(
  await build({
    ...minified,
    entryPoints: ["src/cli/quick-call.ts"],
    outfile: "dist/quick-call.cjs",
    plugins: [spawnApart],
  }),
  await build({
    ...minified,
    entryPoints: ["src/system/keychain-program.ts"],
    outfile: "dist/keychain.cjs",
    // Native code, which npm installs for the platform at hand.
    packages: "external",
  }),
  await build({ ...minified, entryPoints: ["src/context/prompts/jinja/program.ts"], outfile: "dist/jinja.cjs" }),
  await build({ ...minified, entryPoints: ["src/desktop/window/program.ts"], outfile: "dist/window.cjs" }),
  await build({ ...minified, entryPoints: ["src/cli/bundles.ts"], outfile: "dist/bundles.cjs" }),
  await build({ ...minified, entryPoints: ["src/server/spawn.ts"], outfile: "dist/spawn.cjs" }),
  await build({ ...minified, entryPoints: ["src/cli/quick-search.ts"], outfile: "dist/quick-search.cjs" }),
  await build({ ...program, outfile: "dist/everyday.cjs", plugins: [librariesApart, only(EVERYDAY), syncUpFront] }),
  await build({ ...program, outfile: "dist/tending.cjs", plugins: [librariesApart, only(TENDING)] }),
  await build({ ...program, outfile: "dist/serving.cjs", plugins: [librariesApart, only(SERVING)] }),
  await build({
    ...minified,
    entryPoints: ["src/mcp/listing.ts"],
    outfile: "dist/listing.cjs",
    plugins: [librariesApart],
  }),
  await build({ ...program, outfile: "dist/main.cjs", plugins: [librariesApart] }),
);
await build({
  ...common,
  entryPoints: ["src/cli/entry.ts"],
  outfile: "dist/loadout.cjs",
  external: ["./bundles.cjs", "./quick-search.cjs", "./quick-call.cjs"],
  banner: { js: "#!/usr/bin/env node" },
});

const outputs = results.flatMap(({ metafile }) => Object.keys(metafile.outputs));
writeBytecode(
  join(ROOT, "dist"),
  outputs.map((path) => join(ROOT, path)),
);

results.push(
  ...(await buildSkillSdk(common)),
  // Errors take their names from their classes.
  await build({
    ...minified,
    keepNames: true,
    entryPoints: ["src/exported/index.ts"],
    outfile: "dist/index.cjs",
    plugins: [librariesApart],
  }),
);
const TYPES =
  "--ignoreConfig --declaration --emitDeclarationOnly --noCheck --noResolve --rootDir src --outDir dist/types";
const typed = ["exported/index.ts", "exported/types.ts", "runtime/sdk/errors.ts", "agent/published.ts"].map(
  (path) => `src/${path}`,
);
runStep(tool("typescript/bin/tsc", ...typed, ...TYPES.split(" ")));

const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const bundled = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
const notices = [...bundled].sort().map((folder) => {
  const { name, version } = JSON.parse(readFileSync(join(ROOT, folder, "package.json"), "utf8"));
  // This package names the Apache License 2.0 and holds no copy of it.
  const holder = name === "minijinja-js" ? "node_modules/typescript" : folder;
  const licence = readdirSync(join(ROOT, holder)).find((file) => /^licen[cs]e/i.test(file));
  return `${name} ${version}\n\n${readFileSync(join(ROOT, holder, licence), "utf8").trim()}\n`;
});
notices.push(...vocabularyNotices());
writeFileSync(join(ROOT, "dist/THIRD-PARTY-LICENSES.txt"), notices.join(`\n${"-".repeat(80)}\n\n`));
