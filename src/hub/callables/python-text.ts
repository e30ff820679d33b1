import { lineAt } from "../../system/text.ts";
import { jsonIn } from "../../system/values.ts";

// Reads Python as text, since a project's code may not run before it is trusted.

/** What a class can state of itself. Not `timeout`, `cache`, `config` or `model`, which it may well use in a sense of its own. */
export const ATTRIBUTES = ["dependencies", "permissions", "requires", "input", "examples"];
const STATED = [...ATTRIBUTES, "description", "version", "tags"];

export interface SkillClass {
  name: string;
  /** The first paragraph of its docstring, or of the module's. */
  description: string;
  /** Those that it states, or its bases in the same file. `value` is missing where that is no literal. */
  attributes: Map<string, { value?: unknown; line: () => number }>;
  /** Those of its own `execute` after `self`, unless a decorator may change them. */
  parameters?: PythonParameter[];
}

export interface PythonParameter {
  name: string;
  /** Without spaces. */
  annotation: string;
  /** `value` is missing where the default is no literal. */
  default?: { value?: unknown };
}

/** A string that is not closed runs to the end, so that no text is scanned twice. */
const STRING = String.raw`"""(?:\\[^]|[^\\])*?(?:"""|\\?$)|'''(?:\\[^]|[^\\])*?(?:'''|\\?$)|"(?:\\[^]|[^\\"\n])*"?|'(?:\\[^]|[^\\'\n])*'?`;
const TOKEN = new RegExp(String.raw`#[^\n]*|\\\n|[rRuU]?(?:${STRING})|\d[\w.]*(?:(?<=[eE])[-+]\d+)?|\w+|\n|\S`, "g");

interface Statement {
  indent: number;
  offset: number;
  tokens: string[];
}

const nesting = (token: string) => ("([{".includes(token) ? 1 : ")]}".includes(token) ? -1 : 0);

function statementsOf(source: string): Statement[] {
  const statements: Statement[] = [];
  let [depth, lineStart, isOpen] = [0, 0, false];
  for (const { 0: token, index } of source.matchAll(TOKEN)) {
    if (token === "\n") [lineStart, isOpen] = [index + 1, isOpen && depth > 0];
    if (token === "\n" || token === "\\\n" || token.startsWith("#")) continue;
    if (!isOpen) statements.push({ indent: index - lineStart, offset: index, tokens: [] });
    isOpen = true;
    depth = Math.max(0, depth + nesting(token));
    statements.at(-1)!.tokens.push(token);
  }
  return statements;
}

const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", "\n": "", "\\": "\\", '"': '"', "'": "'" };

function stringIn(token = ""): string | undefined {
  const [, prefix, , body] = /^([ru]?)("""|'''|"|')([^]*)\2$/i.exec(token) ?? [];
  if (body === undefined || prefix?.toLowerCase() === "r") return body;
  return body.replace(/\\(u[\da-fA-F]{4}|x[\da-fA-F]{2}|[^])/g, (whole, escaped: string) =>
    escaped.length > 1 ? String.fromCharCode(parseInt(escaped.slice(1), 16)) : (ESCAPES[escaped] ?? whole),
  );
}

const AS_JSON = new Map(Object.entries({ True: "true", False: "false", None: "null", "(": "[", ")": "]" }));

/** Python's literals are JSON but for their spelling. */
function literalIn(tokens: string[]): { value?: unknown } {
  let [json, text]: [string, string | undefined] = ["", undefined];
  const isWrapped = tokens[0] === "(" && tokens.length > 2 && !tokens.includes(",");
  for (const [at, token] of tokens.entries()) {
    if (isWrapped && (at === 0 || at === tokens.length - 1)) continue;
    const [string, next] = [stringIn(token), tokens[at + 1] ?? ""];
    // Strings side by side are one.
    if (string !== undefined) text = (text ?? "") + string;
    if (string !== undefined && stringIn(next) !== undefined) continue;
    if (token === "," && ")]}".includes(next)) continue;
    const spelt = /^\d/.test(token) ? String(Number(token.replaceAll("_", ""))) : (AS_JSON.get(token) ?? token);
    json += text === undefined ? spelt : JSON.stringify(text);
    text = undefined;
  }
  return { value: jsonIn(json) };
}

function docstringIn(statement?: Statement): string | undefined {
  const text = statement?.tokens.length === 1 ? stringIn(statement.tokens[0]) : undefined;
  return text
    ?.trim()
    .split(/\n\s*\n/)[0]!
    .replace(/\s+/g, " ");
}

/** `*args` and `**kwargs` are left out, and by themselves tell nothing. */
function parametersIn({ tokens }: Statement): PythonParameter[] | undefined {
  const groups: string[][] = [[]];
  let depth = 0;
  for (const token of tokens.slice(tokens.indexOf("(") + 1)) {
    depth += nesting(token);
    if (depth < 0) break;
    if (token === "," && depth === 0) groups.push([]);
    else groups.at(-1)!.push(token);
  }
  if (groups.length > 1 && groups.slice(1).every(([first = "*"]) => first.startsWith("*"))) return undefined;
  return groups.slice(1).flatMap(([name = "", ...rest]) => {
    if (!/^[a-z_]\w*$/i.test(name)) return [];
    const at = rest.indexOf("=");
    const annotation = rest.slice(1, at < 0 ? undefined : at).join("");
    return { name, annotation, default: at < 0 ? undefined : literalIn(rest.slice(at + 1)) };
  });
}

interface Class {
  name: string;
  bases: string[];
  body: Statement[];
}

function classesIn(statements: Statement[]): Class[] {
  const classes: Class[] = [];
  let open: Class | undefined;
  for (const statement of statements) {
    const [keyword, name = "", ...bases] = statement.tokens;
    if (statement.indent === 0) open = keyword === "class" ? { name, bases, body: [] } : undefined;
    if (open && statement.indent === 0) classes.push(open);
    else if (open && statement.indent === (open.body[0] ?? statement).indent) open.body.push(statement);
  }
  return classes;
}

const assignmentsIn = (body: Statement[]) =>
  body
    .filter(({ tokens }) => STATED.includes(tokens[0]!))
    .filter(({ tokens }) => tokens.includes("=") && (tokens[1] === "=" || tokens[1] === ":"))
    .map((statement) => [statement.tokens[0]!, statement] as const);

/** Those that can be called: one that the others build on, or that lacks `execute`, is a helper. */
export function skillClassesIn(text: string): SkillClass[] {
  const source = text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const statements = source.includes("Skill") ? statementsOf(source) : [];
  const skills = new Map<
    string,
    Class & Pick<SkillClass, "parameters"> & { runs: boolean; assigned: Map<string, Statement> }
  >();
  const parents = new Set<string>();
  const alias = /\bSkill[ \t]+as[ \t]+(\w+)/.exec(source)?.[1];
  for (const { name, bases, body } of classesIn(statements)) {
    const own = bases.flatMap((base) => skills.get(base) ?? []);
    const imported = bases
      .map((base) => (base === alias ? "Skill" : base))
      .filter((base) => base.endsWith("Skill") && !skills.has(base));
    if (own.length + imported.length === 0) continue;
    const at = body.findIndex(({ tokens }) => tokens[tokens.indexOf("def") + 1] === "execute");
    const isInherited = own.some(({ runs }) => runs) || imported.some((base) => base !== "Skill");
    const runs = at < 0 ? isInherited : !body[at - 1]?.tokens.includes("abstractmethod");
    for (const parent of own) parents.add(parent.name);
    const parameters = at < 0 || body[at - 1]?.tokens[0] === "@" ? undefined : parametersIn(body[at]!);
    const inherited = own.toReversed().flatMap((parent) => [...parent.assigned]);
    const assigned = new Map([...inherited, ...assignmentsIn(body)]);
    skills.set(name, { name, bases, body, runs, parameters, assigned });
  }
  return [...skills.values()]
    .filter(({ name, runs }) => runs && !parents.has(name))
    .map(({ name, body, parameters, assigned }) => ({
      name,
      parameters,
      description: docstringIn(body[0]) ?? docstringIn(statements[0]) ?? "",
      attributes: new Map(
        [...assigned].map(([key, { tokens, offset }]) => {
          const line = () => lineAt(source, offset);
          return [key, { ...literalIn(tokens.slice(tokens.indexOf("=") + 1)), line }];
        }),
      ),
    }));
}
