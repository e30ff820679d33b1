import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { Header } from "tar";
import { MB } from "../home.mjs";
import { endlessly, naming, need, skillPage, SOURCE_LIMITS, times } from "./stage.mjs";

function header(path, size = 0) {
  const entry = new Header({ path, size, mode: 0o644, type: "File" });
  entry.encode();
  return entry.block;
}

/** A gzip file may be many in a row, so a bomb needs no time to make. */
const zeros = (megabytes) => Array(megabytes).fill(gzipSync(Buffer.alloc(MB)));

/** `sourceIn` gives what is added. */
const added = (key, input, says, sourceIn) => ({
  limit: `sources.${key}`,
  input,
  says,
  async setUp(stage) {
    stage.write({ ".loadout/loadout.yaml": "targets: [claude-code]\n" });
    stage.source = await sourceIn(stage);
  },
  exceed: (stage) => stage.cli(["add", stage.source, "--global", "--yes"], { exits: 1 }),
  goesOn: (stage) => need(!existsSync(stage.path(".loadout/loadout.lock")), "the hub was changed"),
});

const archive = (piecesOf) => (stage) => {
  writeFileSync(stage.path("source.tar.gz"), Buffer.concat(piecesOf()));
  return stage.path("source.tar.gz");
};
const tarOf = (paths) => [gzipSync(Buffer.concat([...paths.map((path) => header(path)), Buffer.alloc(1024)]))];
const endlessServer = (stage) => stage.serve((_, response) => endlessly(response));

const longText = (first, last) => [first, ...times(SOURCE_LIMITS.mergedLines, String), last].join("\n");

export const SOURCE_TRIALS = [
  added(
    "downloadBytes",
    "an endless download",
    naming(SOURCE_LIMITS.downloadBytes, "MB"),
    async (stage) => `${await endlessServer(stage)}/a.zip`,
  ),
  added(
    "unpackedBytes",
    "2 MB that unpack to 2 GB",
    naming(SOURCE_LIMITS.unpackedBytes, "MB"),
    archive(() => times(40, (index) => [gzipSync(header(`f${index}`, 50 * MB)), ...zeros(50)]).flat()),
  ),
  added(
    "files",
    "one file too many",
    naming(SOURCE_LIMITS.files, "files"),
    archive(() => tarOf(times(SOURCE_LIMITS.files + 1, String))),
  ),
  added(
    "depth",
    "45 folders deep",
    naming(SOURCE_LIMITS.depth, "levels"),
    archive(() => tarOf([`${"a/".repeat(45)}f`])),
  ),
  added(
    "indexBytes",
    "an endless index",
    naming(SOURCE_LIMITS.indexBytes, "MB"),
    async (stage) => `${await endlessServer(stage)}/.well-known/skills`,
  ),
  added("searchSeconds", "a silent registry", naming(SOURCE_LIMITS.searchSeconds, "seconds"), async (stage) => {
    stage.env.LOADOUT_MCP_REGISTRY = await stage.serve(() => {});
    return "mcp:com.example/server";
  }),
  {
    limit: "sources.mergedLines",
    input: "a longer file, changed on both sides",
    says: /conflict|both/i,
    async setUp(stage) {
      stage.write({
        ".loadout/loadout.yaml": "targets: [claude-code]\n",
        "long/SKILL.md": skillPage("long"),
        "long/notes.txt": longText("first", "last"),
      });
      await stage.cli(["add", stage.path("long"), "--global", "--yes"]);
      stage.write({
        "long/notes.txt": longText("theirs", "last"),
        ".loadout/skills/long/notes.txt": longText("first", "ours"),
      });
    },
    exceed: (stage) => stage.cli(["update", "--global", "--yes"], { exits: 1 }),
    goesOn: (stage) =>
      need(readFileSync(stage.path(".loadout/skills/long/notes.txt"), "utf8").endsWith("ours"), "an edit was lost"),
  },
];
