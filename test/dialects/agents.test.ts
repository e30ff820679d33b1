import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { idsOf, page, parse, render } from "./helpers.ts";

const BODY = "Review the change.";
const NAMED = ["name: helper", "description: Reviews"];
const NOTE = "<!-- loadout:restriction -->\nUse only these tools, or their equivalents here: Read, Bash.";
const listOf = (...tools) => ["tools:", ...tools.map((tool) => `  - ${tool}`)];
const OPENCODE_DENIED = [
  "grep",
  "glob",
  "list",
  "edit",
  "webfetch",
  "websearch",
  "task",
  "todowrite",
  "skill",
  "question",
];

const NOTED = `${BODY}\n\n${NOTE}`;
const ALL_LOST = ["color", "tools", "model"];

const EXPECTED = {
  "agent-claude": [page([...NAMED, "tools: Read, Bash", "model: sonnet", "color: green"], BODY), []],
  "agent-codex": [
    `name = "helper"\ndescription = "Reviews"\nsandbox_mode = "read-only"\ndeveloper_instructions = """\n${BODY}\n\n${NOTE}\n"""\n`,
    ["color", "tools", "model"],
  ],
  "agent-gemini": [
    page([...NAMED, "model: pro", ...listOf("read_file", "read_many_files", "run_shell_command")], BODY),
    ["color"],
  ],
  "agent-opencode": [
    page(
      [
        "description: Reviews",
        "mode: subagent",
        "permission:",
        ...['"*_*"', ...OPENCODE_DENIED].map((tool) => `  ${tool}: deny`),
      ],
      BODY,
    ),
    ["color", "model"],
  ],
  "agent-qwen": [page([...NAMED, ...listOf("read_file", "run_shell_command")], BODY), ["color", "model"]],
  "agent-copilot": [page([...NAMED, ...listOf("read", "execute")], BODY), ["color", "model"]],
  "agent-cursor": [page([...NAMED, "readonly: true"], `${BODY}\n\n${NOTE}`), ["color", "tools", "model"]],
  "agent-md": [page(NAMED, NOTED), ALL_LOST],
  "agent-bare": [`${NOTED}\n`, [...ALL_LOST, "description"]],
  "agent-tabnine": [
    page([...NAMED, ...listOf("read_file", "read_many_files", "run_shell_command")], BODY),
    ["color", "model"],
  ],
  "agent-kiro": [
    `{\n  "name": "helper",\n  "description": "Reviews",\n  "tools": ["read", "shell"],\n  "prompt": "${BODY}"\n}\n`,
    ["color", "model"],
  ],
  "agent-iflow": [
    `---\nagentType: helper\nwhenToUse: Reviews\nsystemPrompt: |-\n${NOTED.replace(/^(?=.)/gm, "  ")}\n---\n`,
    ALL_LOST,
  ],
  "agent-reasonix": [page([...NAMED, "invocation: manual", "runAs: subagent"], NOTED), ALL_LOST],
  "agent-pool": [{ type: "in_process", description: "Reviews", instructions: NOTED }, ALL_LOST],
  "agent-roo": [
    {
      slug: "helper",
      name: "helper",
      description: "Reviews",
      whenToUse: "Reviews",
      roleDefinition: NOTED,
      groups: ["read", "command"],
    },
    ALL_LOST,
  ],
};

test.each(idsOf("agent"))("%s gets only keys and values that it knows", (id) => {
  const { value, lost } = render(
    id,
    { description: "Reviews", tools: ["Read", "Bash"], model: "sonnet", color: "green" },
    BODY,
  );
  expect([value, lost]).toEqual(EXPECTED[id]);
});

test.each([
  ["agent-gemini", { tools: ["mcp_db_query", "mcp_web_*"] }],
  ["agent-qwen", { tools: ["mcp__db__query", "mcp__web"] }],
  ["agent-copilot", { tools: ["db/query", "web/*"] }],
  ["agent-opencode", { permission: { "*_*": "deny", db_query: "allow", "web_*": "allow" } }],
])("%s names MCP tools its own way", (id, keys) => {
  expect(render(id, { tools: ["mcp__db__query", "mcp__web__*"] }, BODY).native.fields).toMatchObject(keys);
});

test.each([
  ["agent-kiro", { tools: ["*"] }],
  ["agent-roo", { groups: ["read", "edit", "command", "mcp"] }],
])("%s grants only what is listed, so an unrestricted subagent lists everything", (id, keys) => {
  expect(render(id, {}, BODY)).toMatchObject({ native: { fields: keys }, lost: [] });
});

test.each([
  ["agent-md", page(["tools: [read_file, Grep, their_own]"], BODY), { tools: ["Read", "Grep"] }],
  ["agent-md", page(["tools: read-only"], BODY), { tools: ["Read", "Grep", "Glob"] }],
  ["agent-md", page(["disallowedTools: Shell, their_own"], BODY), { disallowedTools: ["Bash", "their_own"] }],
  ["agent-iflow", page(["allowedTools: [read_file]"], BODY), { tools: ["Read"] }],
  ["agent-kiro", '{"tools": ["fs_read", "@db/get"], "prompt": "Go"}', { tools: ["Read", "mcp__db__get"] }],
  ["agent-roo", { groups: ["read", ["edit", { fileRegex: "md$" }]] }, { tools: ["Read", "Grep", "Glob"] }],
])("a restriction written in %s reaches the hub: %j", (id, native, fields) => {
  expect(parse(id, native).fields).toEqual(fields);
});

test("Gemini's servers have to be given under its own key", () => {
  const { native, losses } = render("agent-gemini", { mcpServers: ["db"] }, BODY);
  expect(Object.keys(native.fields)).toEqual(["name", "description"]);
  expect(losses).toEqual([{ field: "mcpServers", reason: expect.stringContaining("mcp_servers") }]);
});

test.each([
  ["agent-claude", "anthropic/claude-sonnet-4-5", "claude-sonnet-4-5", []],
  ["agent-claude", "claude-sonnet-4.5", "claude-sonnet-4-5", []],
  ["agent-claude", "gpt-5", undefined, ["model"]],
  ["agent-codex", "gpt-5", "gpt-5", []],
  ["agent-gemini", "claude-3-5-haiku-latest", "flash", []],
  ["agent-opencode", "inherit", undefined, []],
])("%s writes the model %s as %s", (id, model, written, lost) => {
  const draft = render(id, { model }, BODY);
  expect([draft.native.fields.model, draft.lost]).toEqual([written, lost]);
});

test.each([
  ["agent-qwen", "default", BODY],
  ["agent-qwen", "helper", "Short"],
  ["agent-copilot", "helper", "a".repeat(30_001)],
])("a subagent that %s would drop is reported (%#)", (id, name, body) => {
  expect(render(id, {}, body, { name }).lost).toEqual(["agent"]);
});

describe("restrictions", () => {
  test("Qwen never gets an empty list, which it takes for every tool", () => {
    const { native, lost } = render("agent-qwen", { tools: [] }, BODY);
    expect(native.fields).not.toHaveProperty("tools");
    expect(native.fields.disallowedTools).toEqual(expect.arrayContaining(["run_shell_command", "write_file", "edit"]));
    expect(lost).toEqual(["tools"]);
    expect(parse("agent-qwen", page(["tools: []"], BODY)).fields).toEqual({});
  });

  test.each([
    ['tools: {"*": false, read: true}', { tools: ["Read"] }],
    ['permission: {bash: allow, "*": deny, read: allow}', { tools: ["Read"] }],
    [
      'permission: {"*": deny, "db_*": allow, db_drop: deny}',
      { tools: ["mcp__db"], disallowedTools: ["mcp__db__drop"] },
    ],
    ['permission: {edit: ask, bash: {"*": allow, "rm *": deny}}', { disallowedTools: ["Bash"] }],
    ["permission: deny", { tools: [] }],
  ])("OpenCode's %s is read no wider than it is", (line, fields) => {
    expect(parse("agent-opencode", page([line], BODY)).fields).toEqual(fields);
  });

  test("denying a whole tool for a part of it is reported", () => {
    const { native, lost } = render("agent-opencode", { disallowedTools: ["Bash(rm *)"] }, BODY);
    expect([native.fields.permission, lost]).toEqual([{ bash: "deny" }, ["tools"]]);
  });

  test("an override that allows more than the hub is not used", () => {
    const { native, lost } = render("agent-copilot", { tools: ["Read"] }, BODY, { own: { tools: ["read", "shell"] } });
    expect([native.fields.tools, lost]).toEqual([["read"], ["tools"]]);
  });

  test("the note is no part of the prompt, even with more typed below it", () => {
    const { value } = render("agent-cursor", { tools: ["Read"] }, `    ${BODY}`);
    expect(parse("agent-cursor", `${value as string}\nBe brief.\n`).body).toBe(`    ${BODY}\n\nBe brief.`);
  });

  // What each tool does with its header, stated apart from the code under test.
  const CALLS = [
    "Read",
    "Write",
    "Edit",
    "Bash(git log)",
    "Bash(rm x)",
    "WebFetch",
    "WebSearch",
    "mcp__db__get",
    "mcp__db__drop",
    "mcp__x__y",
  ];
  const named = (names) => (at) => names.split(" ")[at];
  const gemini = named(
    "read_file write_file replace run_shell_command run_shell_command web_fetch google_web_search mcp_db_get mcp_db_drop mcp_x_y",
  );
  const qwen = named(
    "read_file write_file edit run_shell_command run_shell_command web_fetch web_search mcp__db__get mcp__db__drop mcp__x__y",
  );
  const copilot = named("read edit edit execute execute web web db/get db/drop x/y");
  const opencode = named("read edit edit bash bash webfetch websearch db_get db_drop x_y");
  const kiro = named("read write write shell shell web_fetch web_search @db/get @db/drop @x/y");
  const roo = named("read edit edit command command browser browser mcp mcp mcp");
  const fits = (pattern, name) => new RegExp(`^${pattern.replaceAll("*", ".*")}(?:__.*)?$`).test(name);
  const listed = (patterns, name) => patterns.some((pattern) => fits(pattern, name));
  const PERMITS = {
    "agent-gemini": ({ tools = ["*"] }, at) => listed(tools, gemini(at)),
    "agent-copilot": ({ tools = ["*"] }, at) => listed(tools, copilot(at)),
    "agent-qwen": ({ tools = [], disallowedTools = [] }, at) =>
      (tools.length === 0 || listed(tools, qwen(at))) && !listed(disallowedTools, qwen(at)),
    "agent-opencode": ({ permission = {} }, at) =>
      Object.entries(permission).findLast(([pattern]) => fits(pattern, opencode(at)))?.[1] !== "deny",
    "agent-cursor": ({ readonly }, at) => !(readonly && ["Write", "Edit"].includes(CALLS[at])),
    "agent-tabnine": ({ tools = ["*"] }, at) => listed(tools, gemini(at)),
    "agent-kiro": ({ tools }, at) => tools.some((tool) => fits(tool, kiro(at)) || kiro(at).startsWith(`${tool}/`)),
    "agent-roo": ({ groups }, at) => groups.includes(roo(at)),
  };

  test.each(idsOf("agent").filter((id) => id !== "agent-claude"))("%s widens none without a loss and a note", (id) => {
    const some = fc.option(fc.subarray([...CALLS, "Bash", "mcp__db"]), { nil: undefined, freq: 3 });
    const few = some.map((tools) => tools?.slice(-2));
    const covers = (tools, call) => tools.some((tool) => call.startsWith(tool));
    const property = fc.property(some, fc.oneof(some, few), (tools, disallowedTools) => {
      const { native, lost } = render(id, { tools, disallowedTools }, BODY);
      const isWanted = (call) => (!tools || covers(tools, call)) && !covers(disallowedTools ?? [], call);
      const isWider = CALLS.some((call, at) => (PERMITS[id]?.(native.fields, at) ?? true) && !isWanted(call));
      const { roleDefinition, instructions, systemPrompt } = native.fields;
      const note = (roleDefinition ?? instructions ?? systemPrompt ?? native.body).slice(BODY.length);
      const isTold =
        lost.includes("tools") &&
        note !== "" &&
        [tools ?? [], disallowedTools ?? []].flat().every((tool) => note.includes(tool));
      expect(isWider && !isTold).toBe(false);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

test("a map with a key named toString among the tools is read as any other map is", () => {
  const toolsWith = (key) => JSON.stringify(parse("agent-qwen", page(["tools:", `  - ${key}: 1`], "Body")));
  expect(toolsWith("toString")).toBe(toolsWith("valueIs").replaceAll("valueIs", "toString"));
});
