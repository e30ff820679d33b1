import { expect, test } from "vitest";
import { sync } from "../../src/sync/sync.ts";
import { TOOLS } from "../../src/targets/catalogue.ts";
import { installedTools } from "../../src/targets/detect.ts";
import { hub } from "../support/items.ts";
import { machine } from "../support/machine.ts";
import { expectedOf, hostOf, hubFiles } from "./helpers.ts";

async function copiesOf(sort: string, id: string, platform: NodeJS.Platform, env = {}) {
  const m = machine(hub("~/.loadout", id, hubFiles([sort])));
  Object.assign(m.env, env);
  const { errors } = await sync(hostOf(m, platform), { global: true });
  expect(errors).toEqual([]);
  return m.filesWith(`${sort}-marker`).filter((path) => !/loadout\//.test(path));
}

const MAC = "~/Library/Application Support";
const WINDOWS = "~/AppData/Roaming";
const inBoth = (path: string) => [`${MAC}/${path}`, `${WINDOWS}/${path}`];

test.each([
  ["claude-desktop", ...inBoth("Claude/claude_desktop_config.json")],
  ["goose", "~/.config/goose/config.yaml", `${WINDOWS}/Block/goose/config/config.yaml`],
  ["hermes-agent", "~/.hermes/config.yaml", "~/AppData/Local/hermes/config.yaml"],
  ["qoder", ...inBoth("Qoder/SharedClientCache/mcp.json")],
  ["roo", ...inBoth("Code/User/globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json")],
  ["trae", ...inBoth("Trae/User/mcp.json")],
  ["trae-cn", ...inBoth("Trae CN/User/mcp.json")],
  ["vscode-insiders", ...inBoth("Code - Insiders/User/mcp.json")],
  ["zed", "~/.config/zed/settings.json", `${WINDOWS}/Zed/settings.json`],
])("%s has its servers in %s on macOS and %s on Windows", async (id, mac, windows) => {
  expect([await copiesOf("mcp", id, "darwin"), await copiesOf("mcp", id, "win32")]).toEqual([[mac], [windows]]);
});

test.each([
  ["xcode-claude", "ClaudeAgentConfig"],
  ["xcode-codex", "codex"],
])("%s has user skills on macOS", async (id, folder) => {
  const path = `~/Library/Developer/Xcode/CodingAssistant/${folder}/skills/deploy/SKILL.md`;
  expect(await copiesOf("skill", id, "darwin")).toEqual([path]);
});

test.each([
  ["autohand-code", "AUTOHAND_HOME", "skill", "skills/deploy/SKILL.md"],
  ["cline", "CLINE_DIR", "mcp", "data/settings/cline_mcp_settings.json"],
  ["deepagents", "DEEPAGENTS_HOME", "rule", "agent/AGENTS.md"],
  ["dsh", "DSH_HOME", "rule", "AGENTS.md"],
  ["grok", "GROK_HOME", "mcp", "config.toml"],
  ["hermes-agent", "HERMES_HOME", "mcp", "config.yaml"],
  ["kimi-code", "KIMI_CODE_HOME", "mcp", "mcp.json"],
  ["mistral-vibe", "VIBE_HOME", "mcp", "config.toml"],
  ["openclaw", "OPENCLAW_STATE_DIR", "mcp", "openclaw.json"],
])("%s follows %s", async (id, variable, sort, path) => {
  for (const platform of ["linux", "win32"] as const)
    expect(await copiesOf(sort, id, platform, { [variable]: "~/moved" })).toEqual([`~/moved/${path}`]);
});

/** The real tool makes the other's folder too, so nothing on disk tells them apart. */
const FOUND_WITH = {
  "github-copilot": ["copilot-cli"],
  antigravity: ["gemini-cli"],
  "antigravity-cli": ["gemini-cli"],
  kiro: ["kiro-cli"],
  "kiro-cli": ["kiro"],
  "qoder-cli": ["qoder"],
  roo: ["github-copilot", "zoocode"],
  zencoder: ["zenflow"],
  zenflow: ["zencoder"],
  zoocode: ["roo"],
};

test("the files of one tool make no other look installed", () => {
  const others = TOOLS.flatMap(({ id }) => {
    const m = machine(Object.fromEntries(expectedOf(id, "user").map(({ path }) => [path.replace("*", "a"), ""])));
    const found = installedTools(hostOf(m), TOOLS).filter((other) => other !== id);
    return found.length > 0 ? [[id, found]] : [];
  });
  expect(Object.fromEntries(others)).toEqual(FOUND_WITH);
});
