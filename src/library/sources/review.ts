import { posix } from "node:path";
import { describeProgram, describeReach } from "../../hub/callables/describe.ts";
import { DECLARATION_FILES } from "../../hub/callables/files.ts";
import { declaration } from "../../hub/callables/keys.ts";
import { referencesIn, writeReferences } from "../../hub/references.ts";
import { check } from "../../hub/schema.ts";
import { describeServer, readServer } from "../../hub/servers.ts";
import { holdsToken, maskPlainTokens } from "../../hub/tokens.ts";
import { readPage } from "../../system/edit/frontmatter.ts";
import { readYaml } from "../../system/edit/yaml.ts";
import { attempt, type Problem } from "../../system/errors.ts";
import { describeHidden, hiddenCharacters } from "../../system/hidden-text.ts";
import type { Host } from "../../system/host.ts";
import { plural } from "../../system/text.ts";
import { type Fields, isFields, nonEmpty, unique, valueAt } from "../../system/values.ts";
import { findCommand } from "../../system/which.ts";
import { type Content, isExecutable, isText, mainPiece, type Piece } from "./content.ts";
import { factsOf } from "./header.ts";
import type { Part } from "./lock.ts";

export const SORTS = [
  "script",
  "callable",
  "hook",
  "server",
  "shell",
  "permission",
  "hidden-unicode",
  "secret",
  "missing-command",
  "plugin-variable",
] as const;

/** Something that the user should see before an item comes in. */
export interface Finding {
  item: string;
  sort: (typeof SORTS)[number];
  /** Within the item's folder. */
  file?: string;
  line?: number;
  detail: string;
}

type Found = Omit<Finding, "item">;

const SCRIPT = /\.(?:sh|bash|zsh|fish|py|[cm]?[jt]s|rb|pl|php|lua|ps1|bat|cmd|exe|jar)$/i;
const SHEBANG = /^#!\s*(?:\S*\/env\s+(?:-\S+\s+)*)?(?:\S*\/)?([\w.+-]+)/;
/** Claude Code runs these when it loads a skill or a command. */
const INLINE_SHELL = /(?<=^|\s)!`([^`\n]+)`|^```!\s*\n([^`]+)/gm;
const PLUGIN_VARIABLE =
  /\$\{(?:CLAUDE_PLUGIN_(?:ROOT|DATA)|user_config\.\w+|extensionPath)\}|\$CLAUDE_PLUGIN_(?:ROOT|DATA)\b/g;
const PRIVATE_KEY = /^-----BEGIN [A-Z ]*PRIVATE KEY-----\s*$/;
const SHELL_WORDS = /^(?:export|cd|if|for|while|case|source|exec|exit|set|echo|test|true|command|read|eval)$/;

const shownData = (data: unknown) => JSON.stringify(maskPlainTokens(data));

function* inText(text: string): Generator<Found> {
  const hidden = hiddenCharacters(text);
  if (hidden[0]) {
    const sorts = unique(hidden.map(describeHidden));
    const detail = `${plural(hidden.length, "hidden character")}: ${sorts.slice(0, 3).join(", ")}${sorts.length > 3 ? " and more" : ""}`;
    yield { sort: "hidden-unicode", line: hidden[0].line, detail };
  }
  for (const [index, line] of holdsToken(text) || text.includes("PRIVATE KEY") ? text.split("\n").entries() : []) {
    if (holdsToken(line) || PRIVATE_KEY.test(line))
      yield { sort: "secret", line: index + 1, detail: "seems to hold a token or a key" };
  }
}

function* inPrompt(kind: Part, text: string): Generator<Found> {
  const fields = attempt([], "", () => readPage(text).fields) ?? {};
  if (fields.hooks) yield { sort: "hook", detail: `its frontmatter has hooks: ${shownData(fields.hooks)}` };
  const overrides = isFields(fields.overrides) ? Object.values(fields.overrides) : [];
  for (const keys of [fields, ...overrides].filter(isFields)) {
    for (const key of ["mcpServers", "mcp-servers", "mcp_servers"].filter((one) => keys[one]))
      yield { sort: "server", detail: `${key}: ${shownData(keys[key])}` };
    for (const key of ["allowed-tools", "permissionMode"].filter((one) => keys[one]))
      yield { sort: "permission", detail: `${key}: ${shownData(keys[key])}` };
  }
  for (const [, inline, block] of kind === "skill" || kind === "command" ? text.matchAll(INLINE_SHELL) : [])
    yield { sort: "shell", detail: `runs when it is used: ${maskPlainTokens(inline ?? block)}` };
}

function* inEntry(kind: Part, data: Fields): Generator<Found> {
  const own = nonEmpty(data.overrides as Fields | undefined) ? `, with ${shownData(data.overrides)}` : "";
  if (kind === "hook") {
    const matcher = typeof data.matcher === "string" ? ` (${data.matcher})` : "";
    yield {
      sort: "hook",
      detail: `on ${String(data.event)}${matcher} runs: ${maskPlainTokens(String(data.command))}${own}`,
    };
    return;
  }
  const server = maskPlainTokens(readServer(data, []).server);
  const settings = Object.entries({ ...server.env, ...server.headers, ...(server.cwd && { cwd: server.cwd }) }).map(
    (pair) => `, ${pair.join("=")}`,
  );
  yield {
    sort: "server",
    detail: `${server.url ? "connects to" : "runs:"} ${describeServer(server)}${settings.join("")}${own}`,
  };
  const stored = referencesIn(data).filter((piece) => piece.kind === "file" || piece.kind === "secret");
  if (stored.length > 0)
    yield { sort: "secret", detail: `is given ${unique(stored.map((piece) => writeReferences([piece]))).join(", ")}` };
}

/** One that cannot be read still says that the skill has code, and may be mended by its next update. */
function* inDeclaration(text: string): Generator<Found> {
  const faults: Problem[] = [];
  const stated = attempt(faults, "", () => {
    const keys = readYaml(text).value;
    const [only, ...rest] = Object.values(keys);
    // It may be keyed by its skill's name.
    return (
      attempt([], "", () => check(declaration, keys)) ??
      check(declaration, isFields(only) && rest.length === 0 ? only : keys)
    );
  });
  if (!stated)
    return yield { sort: "callable", detail: `would make it run code, but is faulty: ${faults[0]!.message}` };
  for (const [who, keys] of [
    ["it", stated] as const,
    ...(stated.canary ? [["its canary", stated.canary] as const] : []),
  ]) {
    yield {
      sort: "callable",
      detail: `when it is called, ${who} ${describeProgram({ ...stated, command: keys.module ? undefined : stated.command, ...keys })}`,
    };
    for (const line of describeReach(keys)) yield { sort: "permission", detail: `${who} ${line}` };
  }
}

function programsOf(kind: Part, content: Content, pieces: Piece[]): string[] {
  const command = valueAt(content[0]?.data, ["command"]);
  const first = typeof command === "string" ? (kind === "hook" ? command.trim().split(/\s/)[0]! : command) : "";
  const interpreters = pieces.flatMap(({ bytes }) => SHEBANG.exec(bytes.toString("latin1", 0, 200))?.[1] ?? []);
  const isName = /^[\w./+-]+$/.test(first) && !first.startsWith(".") && !SHELL_WORDS.test(first);
  return unique([...factsOf(content).commands, ...interpreters, ...(isName ? [first] : [])]);
}

const linked = (content: Content, { link = "" }: Piece) => content.find(({ name }) => name === posix.normalize(link));

/** Reads the given pieces of an item, and runs nothing. */
export function review(host: Host, item: string, kind: Part, content: Content, pieces: Piece[]): Finding[] {
  const main = mainPiece(content);
  const findings = pieces.flatMap((piece): Found[] => {
    // A model reads past a stray NUL, so that must not hide a file from the review.
    const isRead = isText(piece) || piece === main || /\.(?:md|txt|sh)$/i.test(piece.name);
    const text = piece.data ? JSON.stringify(piece.data) : isRead ? piece.bytes.toString() : "";
    const found = [...inText(text), ...inText(piece.name)].map((one) =>
      piece.data ? { ...one, line: undefined } : one,
    );
    if (isExecutable(piece) || text.startsWith("#!") || SCRIPT.test(piece.name))
      found.unshift({
        sort: "script",
        detail: isText(piece) ? plural(text.trimEnd().split("\n").length, "line") : "a binary",
      });
    const described = piece.data
      ? inEntry(kind, piece.data)
      : piece === main && kind !== "plugin"
        ? inPrompt(kind, text)
        : kind === "skill" && DECLARATION_FILES.test(piece.name)
          ? inDeclaration(piece.link === undefined ? text : (linked(content, piece)?.bytes.toString() ?? ""))
          : [];
    const unset = kind === "plugin" ? [] : unique(text.match(PLUGIN_VARIABLE) ?? []);
    if (unset.length > 0)
      found.push({
        sort: "plugin-variable",
        detail: `uses ${unset.join(", ")}, which no tool sets outside a plugin of its own`,
      });
    return [...described, ...found].map((one) => ({ ...one, file: piece.name || undefined }));
  });
  const missing = pieces.length > 0 ? programsOf(kind, content, pieces).filter((name) => !findCommand(host, name)) : [];
  const absent = missing.map((name): Found => ({
    sort: "missing-command",
    detail: `needs ${name}, which is not on the PATH`,
  }));
  return [...findings, ...absent].map((found) => ({ item, ...found }));
}
