import type { AnyKind } from "../../hub/items.ts";
import { splitList } from "../../hub/schema.ts";
import { writePage } from "../../system/edit/frontmatter.ts";
import { stringifyYaml } from "../../system/edit/yaml-values.ts";
import { shellWords } from "../../system/shell-words.ts";
import { defined, type Fields, nonEmpty } from "../../system/values.ts";
import type { CallableType } from "./callable.ts";

/** What the command line says of a new item. */
export interface Details {
  description?: string;
  globs?: string;
  tools?: string;
  command?: string;
  url?: string;
  event?: string;
  matcher?: string;
  callable?: CallableType;
}

/** The details that each kind takes, besides a description. */
export const DETAILS: Record<AnyKind, (keyof Details)[]> = {
  skill: ["callable"],
  mcp: ["command", "url"],
  rule: ["globs"],
  agent: ["tools"],
  command: [],
  hook: ["event", "matcher", "command"],
  api: ["url"],
  prompt: [],
};

const titleOf = (name: string) =>
  name
    .replace(/^.*\//, "")
    .replace(/[-_]+/g, " ")
    .replace(/^./, (first) => first.toUpperCase());
const listOf = (text: string | undefined) => nonEmpty(splitList(text ?? ""));
const OCCASIONS =
  "Use when (the requests that should call it up). Not for (the nearest task that it should leave alone).";

const skill = (name: string, { description = `TODO: say what ${name} does. ${OCCASIONS}` }: Details) =>
  writePage({
    fields: { name, description, metadata: { version: "0.1.0" } },
    body: `# ${titleOf(name)}

## Steps

1. Say what to look at first.
2. Say what to do, in order, with the exact commands.
3. Say how to check the result.

## Example

Show one request, and what a good answer to it looks like.

<!-- Keep this file short. Long material goes in references/ and programs in scripts/, each linked from here. -->`,
  });

const rule = (name: string, { description, globs }: Details) =>
  writePage({
    fields: { description, globs: listOf(globs) },
    body: `# ${titleOf(name)}

<!-- One short instruction a line, each with its reason. Without \`globs\` in the frontmatter, a rule always loads. -->`,
  });

const agent = (name: string, { description = `TODO: say what ${name} does. ${OCCASIONS}`, tools }: Details) =>
  writePage({
    fields: { name: name.replace(/^.*\//, ""), description, tools: listOf(tools)?.join(", ") },
    body: `You are the ${titleOf(name).toLowerCase()} subagent. You start with no knowledge of the conversation, only the task that you are given.

1. Read what the task points to before you decide anything.
2. Do that task and nothing else.
3. Report what you found, what you changed and what you could not check.`,
  });

const command = (name: string, { description }: Details) =>
  writePage({
    fields: { description: description ?? `TODO: say what /${name} does`, "argument-hint": "[what to work on]" },
    body: `${description ?? titleOf(name)}\n\nWork on this: $ARGUMENTS`,
  });

/** An entry of a YAML file, with further keys to choose from as comments. */
const entry = (name: string, fields: Fields, more: string[]) =>
  stringifyYaml({ [name]: defined(fields) }) + more.map((line) => `  # ${line}\n`).join("");

function server(name: string, { description, url, command: line = "path-to-your-server" }: Details): string {
  const filter = "tools: { deny: [a_tool_to_hide] }";
  if (url !== undefined) return entry(name, { description, url }, ["auth: bearer ${A_VARIABLE}", filter]);
  const [program, ...args] = shellWords(line).words;
  return entry(name, { description, command: program, args: nonEmpty(args) }, [
    ...(args.length === 0 ? ["args: [--flag, value]"] : []),
    'env: { API_KEY: "${secret:A_NAME}" } # after `loadout secret set A_NAME`',
    filter,
  ]);
}

function hook(name: string, { description, event = "PreToolUse", matcher, command: line }: Details): string {
  const isPlaceholder = line === undefined && event === "PreToolUse";
  return entry(
    name,
    { description, event, matcher: matcher ?? (isPlaceholder ? "Bash" : undefined), command: line ?? "exit 0" },
    [
      "timeout: 10000 # milliseconds",
      "The command gets the event as JSON on stdin. Exit code 2 blocks the action, with stderr as the reason.",
    ],
  );
}

const api = (name: string, { description, url = "http://127.0.0.1:8080/v1" }: Details) =>
  entry(name, { description, type: "openai-compatible", base_url: url }, [
    "The other types are openai-responses, anthropic, gemini and http.",
    'api_key: "${secret:A_NAME}" # after `loadout secret set A_NAME`',
    "rate_limit: { rpm: 60, burst: 10 }",
  ]);

const prompt = (name: string, { description }: Details) =>
  entry(name, { description, task: `${name}.j2`, parameters: ["text"] }, [
    "base: another.j2 # the system message",
    "context_window: 16384",
    "model: provider/model",
  ]);

/** The template that a new prompt's declaration names. */
export const PROMPT_TASK = `{# Declare each variable under \`parameters\`, in the YAML file beside this one. -#}
Summarize this text in three sentences.

{{ text }}
`;

export const TEMPLATES: Record<AnyKind, (name: string, details: Details) => string> = {
  skill,
  mcp: server,
  rule,
  agent,
  command,
  hook,
  api,
  prompt,
};
