import { expect, test } from "vitest";
import { nearNames, type ToolEntry, toolIndex } from "../../src/mcp/tool-search.ts";

const entry = (server: string, name: string, description?: unknown, more = {}) =>
  ({ server, tool: { name, description, ...more } }) as ToolEntry;

const ENTRIES: ToolEntry[] = [
  entry("forge", "get_issue_comments", "Gives the comments of an issue."),
  entry("forge", "get_issue", "Gives one issue, with its comments."),
  entry("forge", "createPullRequest", "Proposes the changes of a branch."),
  entry("disk", "create_directory", "Makes one, and its parents."),
  entry("disk", "delete_file", "Cannot be taken back."),
  entry("disk", "stat", "Facts about one path.", {
    inputSchema: {
      properties: { options: { properties: { followSymlinks: { description: "Also for a junction" } } } },
    },
  }),
  entry("web", "take_heapsnapshot", "For leaks."),
  entry("web", "draw_word_cloud", "From a text."),
  entry("sky", "t1", "查询指定城市的天气预报"),
  entry("rail", "t2", "查询两个车站之间的火车余票"),
  entry("press", "headlines", "The news of the day."),
  { ...entry("acme", "list", "Lists them."), about: "Invoices and billing" },
];
const search = toolIndex(ENTRIES);
const found = (query: string, limit?: number) => search(query, limit).map(({ tool }) => tool.name);

test.each([
  ["the words of an identifier", "pull request", "createPullRequest"],
  ["another form of a word", "deleting files", "delete_file"],
  ["a synonym", "new folder", "create_directory"],
  ["a short form", "PR", "createPullRequest"],
  ["a nested parameter's name", "symlink", "stat"],
  ["a parameter's description", "junction", "stat"],
  ["what the server is for", "invoice", "list"],
  ["the server's name", "rail", "t2"],
  ["two words written as one in the name", "heap snapshot", "take_heapsnapshot"],
  ["two words written as one in the query", "wordcloud", "draw_word_cloud"],
  ["a misspelling", "directroy", "create_directory"],
  ["Chinese", "明天北京天气", "t1"],
  ["English, for a tool described in Chinese", "train tickets", "t2"],
  ["Chinese, for a tool described in English", "删除文件", "delete_file"],
  ["a topic", "will it rain", "t1"],
  ["the whole name before a longer one", "get the issue", "get_issue"],
  ["the gateway's name", "forge__get_issue_comments", "get_issue_comments"],
])("finds a tool by %s", (_, query, name) => expect(found(query)[0]).toBe(name));

test("gives five at most, and nothing that shares no word with the query", () => {
  expect(found("issue file directory news cloud leak invoice")).toHaveLength(5);
  expect(found("issue", 1)).toHaveLength(1);
  expect(found("new")).not.toContain("headlines");
  for (const query of ["", "  ", "the of", "zzzqqq", "(*[\\", "constructor"]) expect(found(query)).toEqual([]);
  expect(toolIndex([])("file")).toEqual([]);
});

test("odd definitions and huge texts are taken", () => {
  let deep = {};
  for (let level = 0; level < 50_000; level += 1) deep = { properties: { deep } };
  const odd = [
    entry("a", "nothing", null, { inputSchema: 7, title: {} }),
    entry("a", "huge", "zebra ".repeat(1_000_000), { inputSchema: deep }),
  ];
  expect(toolIndex(odd)("zebra ".repeat(1_000_000)).map(({ tool }) => tool.name)).toEqual(["huge"]);
});

test.each([
  ["read_fiel", "read_file"],
  ["ReadFile", "read_file"],
  ["file_read", "read_file"],
  ["navigate", "browser_navigate"],
  ["web__browser_navigate_back", "browser_navigate_back"],
  ["ehco", "echo"],
  ["launch_rocket", undefined],
  ["", undefined],
])("the name nearest to %j is %s", (wrong, right) => {
  const names = ["write_file", "read_files", "read_file", "browser_navigate_back", "browser_navigate", "echo"];
  expect(nearNames(wrong, names)[0]).toBe(right);
});
