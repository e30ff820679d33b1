import { inFolder, skill, UNBOXED } from "../callables/support.ts";
import type { Files } from "../support/machine.ts";

const INPUT = `input:
  required: [text]
  properties: { text: { type: string }, times: { type: integer, default: 1 }, loud: { type: boolean }, per_line: {}, seed: { type: integer } }
`;

/** A skill that answers, one that fails, one that waits, one that asks a model, and a prompt. */
export const sampleHub = (provider = "http://127.0.0.1:1"): Files => ({
  ...skill(
    "echo",
    `description: Repeats\n${INPUT}examples: [{ text: a }]`,
    'self.logger.info("echoing")\nreturn given',
  ),
  ...skill("broken", "examples: [{}]", 'raise ValueError("no luck")'),
  ...skill("slow", "", 'open(given["mark"], "w").write(str(os.getpid()))\n__import__("time").sleep(100)'),
  ...skill(
    "ask",
    "dependencies: [api://mock]\nretries: 0\nexamples: [{}]",
    `messages = [{"role": "user", "content": render_prompt("brief", text="ferns")}]
return get_api_client("mock").chat.completions.create(model="m", messages=messages).choices[0].message.content`,
  ),
  ...inFolder("~/.loadout", {
    "loadout.yaml": UNBOXED,
    "api/mock.yaml": `mock: { type: openai-compatible, base_url: "${provider}", max_retries: 0 }`,
    "prompts/brief.yaml": "brief: { task: brief.j2, parameters: [text], context_window: 400 }",
    "prompts/brief.j2": "Sum up: {{ text }}",
  }),
});

export const LONG_LOG = Array.from({ length: 2000 }, (_, at) => `12:00:${at} INFO step ${at} done`).join("\n");
