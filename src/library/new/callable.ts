import { DECLARATION_FILE } from "../../hub/callables/files.ts";
import { stringifyYaml } from "../../system/edit/yaml-values.ts";

export type CallableType = "python" | "node";

const DECLARATION = `input:
  type: object
  required: [text]
  properties:
    text: { type: string, description: The text to work on }
examples:
  - { text: one two three }
# dependencies: ["api://PROVIDER", "mcp://SERVER", "skill://SKILL"]
# permissions: { read: ["."], write: [out], network: [example.com] }
# timeout: 60000 # milliseconds
`;

const CODE: Record<CallableType, { file: string; text: string }> = {
  python: {
    file: "main.py",
    text: `from loadout import Skill


class Main(Skill):
    def execute(self, text, **rest):
        return {"words": len(text.split())}
`,
  },
  node: {
    file: "main.mjs",
    text: `import { Skill } from "loadout/skill";

export default class Main extends Skill {
  async execute({ text }) {
    return { words: text.split(/\\s+/).filter(Boolean).length };
  }
}
`,
  },
};

/** The files of a callable skill that works as it is, by name. The declaration comes first. */
export function callableFiles(name: string, type: CallableType, description = `TODO: say what ${name} does`) {
  const { file, text } = CODE[type];
  const declaration = stringifyYaml({ type, module: file, description }) + DECLARATION;
  return Object.entries({ [DECLARATION_FILE]: declaration, [file]: text });
}
