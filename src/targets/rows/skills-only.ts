import { old, OWN_SKILLS, PROJECT_SKILLS, type Row, type Rows, SHARED_SKILLS } from "./row.ts";

/** It reads `skills` in its own folder, in the home folder and in a project. */
const own = (name: string, root: string, more?: Partial<Row>): Row => ({ name, root, skill: OWN_SKILLS, ...more });
/** It reads `.agents/skills` alone. */
const shared = (name: string, root?: string, more?: Partial<Row>) => ({ name, root, skill: SHARED_SKILLS, ...more });

const XCODE = "~/Library/Developer/Xcode/CodingAssistant";
const xcode = (name: string, folder: string, project: string): Row => ({
  name,
  root: `${XCODE}/${folder}`,
  skill: [
    { path: "$ROOT/skills/*", platforms: ["darwin"] },
    { path: project, role: "borrowed" },
  ],
});

export const SKILLS_ONLY: Rows = {
  adal: own("AdaL", "~/.adal"),
  "aider-desk": own("AiderDesk", "~/.aider-desk", { aliases: ["aiderdesk"] }),
  astrbot: {
    name: "AstrBot",
    root: "~/.astrbot",
    skill: ["$ROOT/data/skills/*", { path: "data/skills/*", isCommonName: true }],
  },
  "autohand-code": own("Autohand Code CLI", "~/.autohand", { rootEnv: "AUTOHAND_HOME" }),
  "codearts-agent": own("CodeArts Agent", "~/.codeartsdoer", { aliases: ["codearts"] }),
  codemaker: own("Codemaker", "~/.codemaker"),
  codestudio: own("Code Studio", "~/.codestudio"),
  costrict: { name: "CoStrict", detect: [".cospec"], skill: [".cospec/skills/*"] },
  dexto: shared("Dexto", "~/.dexto"),
  eve: { name: "Eve", skill: [{ path: "agent/skills/*", isCommonName: true }] },
  forgecode: own("ForgeCode", "~/.forge", { skill: [OWN_SKILLS, old("~/forge/skills/*")] }),
  "inference-sh": own("inference.sh", "~/.inferencesh"),
  jazz: own("Jazz", "~/.jazz", { detect: [".jazz"] }),
  kimchi: { name: "Kimchi", root: "~/.config/kimchi", skill: ["$ROOT/harness/skills/*", ".kimchi/skills/*"] },
  kode: own("Kode", "~/.kode"),
  letta: { name: "Letta Code", root: "~/.letta", skill: ["$ROOT/skills/*", ".skills/*"] },
  loaf: shared("Loaf", "~/.loaf"),
  mcpjam: own("MCPJam", "~/.mcpjam"),
  "minimax-code": own("MiniMax Code", "~/.minimax"),
  moxby: own("Moxby", "~/.moxby"),
  mux: own("Mux", "~/.mux"),
  neovate: own("Neovate", "~/.neovate"),
  ona: own("Ona", "~/.ona"),
  pochi: own("Pochi", "~/.pochi"),
  "posit-assistant": own("Posit Assistant", "~/.posit/assistant", { detect: ["~/.positai"] }),
  promptscript: { name: "PromptScript", detect: [".promptscript", "promptscript.yaml"], skill: PROJECT_SKILLS },
  purecode: { name: "PureCode AI", root: "~/.purecode", skill: ["$ROOT/skills/*", PROJECT_SKILLS] },
  "sarvam-code": shared("Sarvam Code", "~/.sarvam", { rootEnv: "SARVAM_HOME" }),
  terramind: own("Terramind", "~/.terramind"),
  tinycloud: own("Tinycloud", "~/.tinycloud"),
  verdent: own("Verdent", "~/.verdent"),
  witsy: shared("Witsy"),
  "xcode-claude": xcode("Xcode (Claude agent)", "ClaudeAgentConfig", ".claude/skills/*"),
  "xcode-codex": xcode("Xcode (Codex agent)", "codex", ".codex/skills/*"),
  zencoder: own("Zencoder", "~/.zencoder"),
  zenflow: own("Zenflow", "~/.zencoder"),
};
