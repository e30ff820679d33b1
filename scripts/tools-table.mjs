// Rewrites the table in docs/tools.md from the catalogue. A test fails when the two differ.
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const PAGE = new URL("../docs/tools.md", import.meta.url);
const COLUMNS = { skill: "Skills", mcp: "Servers", rule: "Rules", agent: "Subagents", command: "Commands" };
const KINDS = Object.keys(COLUMNS);

const line = (cells) => `| ${cells.join(" | ")} |`;
const scopesOf = (tool, kind) => [tool.user[kind] && "U", tool.project[kind] && "P"].filter(Boolean).join(" ");

export function toolsTable(tools) {
  const header = ["Tool", "Id", ...Object.values(COLUMNS), "Checked"];
  const rows = tools.map((tool) => [
    tool.name,
    `\`${tool.id}\``,
    ...KINDS.map((kind) => scopesOf(tool, kind) || "-"),
    tool.verified ? "verified with the real client" : "from its documentation",
  ]);
  const totals = KINDS.map((kind) => `**${tools.filter((tool) => scopesOf(tool, kind)).length}**`);
  return [header, header.map(() => "---"), ...rows, [`**${tools.length} tools**`, "", ...totals, ""]]
    .map(line)
    .join("\n");
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const entryPoints = [fileURLToPath(new URL("../src/targets/rows/index.ts", import.meta.url))];
  const [bundle] = buildSync({ entryPoints, bundle: true, format: "esm", platform: "node", write: false }).outputFiles;
  const { TOOLS } = await import(`data:text/javascript,${encodeURIComponent(bundle.text)}`);
  const page = readFileSync(PAGE, "utf8");
  writeFileSync(
    PAGE,
    page.replace(/^\| Tool \| Id \|.*(?:\n\|.*)*/m, () => toolsTable(TOOLS)),
  );
}
