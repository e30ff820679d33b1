import { json } from "../../support/items.ts";
import type { Files, Machine } from "../../support/machine.ts";
import { ROOT } from "../pages.ts";

export const TOOLS: Files = { "~/.claude/settings.json": "{}\n", "~/.codex/config.toml": "" };

export const skillFile = (name: string, keys: string, description = `Use to ${name}.`): Files => ({
  [`skills/${name}/SKILL.md`]: `---\nname: ${name}\ndescription: ${description}\n${keys}\n---\n\nHow to ${name}.\n`,
});

export const COUNT: Files = {
  "skills/count.py": `from loadout import Skill

class Count(Skill):
    def execute(self, text: str):
        self.logger.info("counting")
        return {"words": len(text.split())}
`,
};

export const DIGEST: Files = {
  "prompts/digest.j2": "Sum up: {{ text }}",
  "prompts/digest.yaml": "digest: { parameters: [text] }\n",
};

/** The entry of a stdio server with these tools, by name and description. A call answers `ran NAME`. */
export function serverWith(m: Machine, name: string, tools: Record<string, string>) {
  const listed = Object.entries(tools).map(([tool, description]) => ({
    name: tool,
    description,
    inputSchema: { type: "object" },
  }));
  m.write({ [`~/${name}.json`]: json({ tools: listed }) });
  return { command: "node", args: [`${ROOT}test/expose/server.mjs`, m.path(`~/${name}.json`)] };
}
