// Rewrites the table in docs/tools.md from the catalogue. A test fails when the two differ.
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { importSource } from "./import-source.mjs";

const PAGE = new URL("../docs/tools.md", import.meta.url);
const COLUMNS = { skill: "Skills", mcp: "Servers", rule: "Rules", agent: "Subagents", command: "Commands" };
const KINDS = Object.keys(COLUMNS);

const line = (cells) => `| ${cells.join(" | ")} |`;
const scopesOf = (tool, kind) => [tool.user[kind] && "U", tool.project[kind] && "P"].filter(Boolean).join(" ");

export function toolsTable(tools, switchable) {
  const isSwitchable = (tool) => switchable.some(({ id }) => id === tool.id);
  const header = ["Tool", "Id", ...Object.values(COLUMNS), "Provider", "Checked"];
  const rows = tools.map((tool) => [
    tool.name,
    `\`${tool.id}\``,
    ...KINDS.map((kind) => scopesOf(tool, kind) || "-"),
    isSwitchable(tool) ? "U" : "-",
    tool.verified ? "verified with the real client" : "from its documentation",
  ]);
  const totals = KINDS.map((kind) => `**${tools.filter((tool) => scopesOf(tool, kind)).length}**`);
  return [
    header,
    header.map(() => "---"),
    ...rows,
    [`**${tools.length} tools**`, "", ...totals, `**${switchable.length}**`, ""],
  ]
    .map(line)
    .join("\n");
}

const load = (folder) => importSource(`targets/${folder}/index.ts`);

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [{ TOOLS }, { SWITCHABLE }] = await Promise.all([load("rows"), load("switching")]);
  const page = readFileSync(PAGE, "utf8");
  writeFileSync(
    PAGE,
    page.replace(/^\| Tool \| Id \|.*(?:\n\|.*)*/m, () => toolsTable(TOOLS, SWITCHABLE)),
  );
}
