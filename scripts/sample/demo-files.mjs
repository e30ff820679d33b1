// What the demo adds to the sample machine: a small user hub, and skills to add to it. Paths are from the home folder.
import { server } from "./files.mjs";

const skill = (name, description, body, tags) =>
  `---\nname: ${name}\ndescription: ${description}\n${tags ? `metadata:\n  tags: ${tags}\n` : ""}---\n${body}\n`;

const SETTINGS = `version: 1
models:
  steady: [scripted/pilot-large, standby/pilot-small] # tried in this order
profiles:
  writing: [skill/plain-words]
  on-call: [skill/incident-notes]
use: writing
prices: # made up, like the providers
  scripted/pilot-large: { input: 3, output: 15 }
  scripted/pilot-small: { input: 0.5, output: 2 }
  standby/*: { input: 0.5, output: 2 }
`;

const provider = (name, url, description) => `${name}:
  description: ${description}
  type: openai-compatible
  base_url: ${url}
  api_key: \${DEMO_API_KEY:-none}
`;

const hub = (urls) => ({
  "loadout.yaml": SETTINGS,
  "api/scripted.yaml": provider("scripted", urls.scripted, "A scripted stand-in for a model, which the demo runs."),
  "api/standby.yaml": provider("standby", urls.standby, "A second one, for when the first fails."),
  "mcp/gauges.yaml": `gauges:
  description: Water levels from the harbours' tide gauges.
  command: node
  args: ${JSON.stringify(server("gauges").args)}
`,

  "skills/plain-words/SKILL.md": skill(
    "plain-words",
    "Rewrite a text in plain words. Use when editing docs or a notice to mariners.",
    "# Plain words\n\n1. Put the point first.\n2. Keep one idea to a sentence.\n3. Give heights in **metres** and times in `UTC`.",
    "docs",
  ),
  "skills/incident-notes/SKILL.md": skill(
    "incident-notes",
    "Keep a timeline during an outage. Use when a gauge or the site is down.",
    "# Incident notes\n\nNote each finding with its time. End with the cause, and what would have caught it sooner.",
    "operations",
  ),

  "prompts/tide_summary.yaml": `tide_summary:
  description: Sums up a harbour's water levels.
  task: tide_summary.j2
  parameters: [harbour, readings]
  model: scripted/pilot-large
  max_tokens: 200
`,
  "prompts/tide_summary.j2": "Sum up the water levels at {{ harbour }} in two sentences.\n\n{{ readings }}\n",

  "skills/read-levels/skill.yaml": `description: Reads the latest water levels of one harbour.
dependencies: ["mcp://gauges"]
input:
  required: [harbour]
  properties:
    harbour: { type: string }
examples: [{ harbour: BRS }]
serve: false
`,
  "skills/read-levels/index.mjs": `import { Skill } from "loadout/skill";

export default class ReadLevels extends Skill {
  async execute({ harbour }) {
    if (!/^[A-Z]{3}$/.test(harbour)) throw new Error(\`\${harbour} is no harbour's code\`);
    const gauges = this.getMcpClient("gauges");
    await gauges.call("gauge_status", { harbour });
    return { readings: (await gauges.call("read_gauge", { harbour, hours: 12 })).text };
  }
}
`,
  "skills/tide-report/skill.yaml": `description: Writes a short report on one harbour's tides.
dependencies: ["skill://read-levels", "api://scripted"]
input:
  required: [harbour]
  properties:
    harbour: { type: string }
examples: [{ harbour: BRS }]
`,
  "skills/tide-report/index.mjs": `import { Skill } from "loadout/skill";

export default class TideReport extends Skill {
  async execute({ harbour }) {
    const { readings } = await this.getSkillClient("read-levels").call({ harbour });
    this.logger.info(\`summing up the levels at \${harbour}\`);
    const messages = await this.renderMessages("tide_summary", { harbour, readings });
    const reply = await this.getApiClient("scripted").chat.completions.create({ messages });
    return { harbour, report: reply.choices[0].message.content };
  }
}
`,
});

const TEAM_SKILLS = {
  "api-review/SKILL.md": skill(
    "api-review",
    "Check a change to the public API for breakage. Use before merging one.",
    "List each removed or renamed field, and the callers that still use it.",
  ),
  "chart-style/SKILL.md": skill(
    "chart-style",
    "Draw tide charts in the team's style. Use when adding or changing a chart.",
    "Time runs left to right, in UTC. Mark high and low water, and nothing else.",
  ),
  "flaky-test/SKILL.md": skill(
    "flaky-test",
    "Find out why a test fails only sometimes. Use when a rerun passes.",
    "Run `scripts/repeat.sh` with the test's name, and compare a failing run with a passing one.",
  ),
  "flaky-test/scripts/repeat.sh": {
    mode: 0o755,
    text: '#!/bin/sh\nfor run in $(seq 50); do make test ONLY="$1" >"run-$run.log" || echo "run $run failed"; done\n',
  },
};

const below = (folder, files) => Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content]);

/** `urls` has the addresses of the two providers. */
export const demoFiles = (urls) =>
  Object.fromEntries([...below(".loadout", hub(urls)), ...below("Downloads/team-skills", TEAM_SKILLS)]);
