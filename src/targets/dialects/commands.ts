import { slug } from "../../hub/items.ts";
import { type CommandFields, READ_FIELDS, summaryOf } from "../../hub/prose.ts";
import { LONGEST_DESCRIPTION } from "../../hub/skills.ts";
import { defined, type Fields, omit, pick } from "../../system/values.ts";
import type { Location } from "../tool.ts";
import { type Dialect, unsupported } from "./dialect.ts";
import { configWith, markdown, type Syntax } from "./syntax.ts";

// The hub's body is Claude Code's: $ARGUMENTS, positions from $0, and !`command` for shell output.
export const ARGUMENTS = "$ARGUMENTS";
const ALL_ARGUMENTS = /\$ARGUMENTS(?!\[\d+\])/g;
/** One digit alone, so that "$20" and "$1.50" stay prices. */
const POSITION = /\$(\d)(?!\w|[.,]\d)|\$ARGUMENTS\[(\d+)\]/g;
const SHELL = /(?<=^|\s)!`([^`\n]+)`/g;
/** The tool finds the end of `!{command}` by counting braces. */
const BALANCED = "[^`\\n{}]*(?:\\{[^`\\n{}]*\\}[^`\\n{}]*){0,100}";
const FITS_IN_BRACES = new RegExp(`^${BALANCED}$`);
const SHELL_IN_BRACES = new RegExp(String.raw`(?<=^|\s)!\{(?!\})(${BALANCED})\}`, "g");

interface CommandForm {
  syntax?: Syntax;
  keys: string[];
  /** What stands for all the arguments. Absent: the tool has nothing for it. */
  all?: string;
  /** A second spelling of `all`, which shell scripts use too. */
  alsoAll?: string;
  /** The number of the first argument. Absent: the tool has no numbered ones. */
  countsFrom?: 0 | 1;
  shell?: "backticks" | "braces";
  /** The tool's template syntax, which the text may hold by chance. */
  template?: RegExp;
}

const NO_NUMBERS = "the tool has no numbered arguments; they stay as text";
const NO_ARGUMENTS = "the tool does not fill in $ARGUMENTS; they follow in the user's message";

type Lose = (reason: string) => void;

function shift(body: string, by: number, onMiss?: () => void): string {
  return body.replace(POSITION, (whole, digit?: string, index?: string) => {
    const position = Number(digit ?? index) + by;
    if (position >= 0 && position <= 9) return `$${position}`;
    onMiss?.();
    return whole;
  });
}

/** Keeps the tool from acting on text that is its own syntax by chance, such as JSX's !{x}. */
function defuse(body: string, syntax: string | RegExp, lose: Lose): string {
  return body.replaceAll(syntax, (found) => {
    lose(`the tool would act on ${found} in the text, so a space was put into it`);
    return `${found[0]} ${found.slice(1)}`;
  });
}

function withShellInBraces(body: string, lose: Lose): string {
  // "!$ARGUMENTS" would become "!{{args}}", which runs the user's words as a command.
  const safe = defuse(body, /[!@]\$ARGUMENTS|!\{|@\{(?![\w./~-]+\})/g, lose);
  return safe.replace(SHELL, (whole, command: string) => {
    if (FITS_IN_BRACES.test(command)) return `!{${command}}`;
    lose("the tool cannot run a !`command` with such braces in it; it stays as text");
    return whole;
  });
}

function bodyFor(form: CommandForm, source: string, lose: Lose): string {
  const { all, alsoAll } = form;
  let body = all && all !== ARGUMENTS ? defuse(source, all, lose) : source;
  if (form.template) body = defuse(body, form.template, lose);
  if (form.shell === "braces") body = withShellInBraces(body, lose);
  else if (!form.shell && source.search(SHELL) >= 0) lose("the tool does not run !`command`; it stays as text");
  if (form.countsFrom === 1) body = shift(body, 1, () => lose("the tool numbers nine arguments at most"));
  else if (form.countsFrom === undefined && source.search(POSITION) >= 0) lose(NO_NUMBERS);
  if (alsoAll && source.includes(alsoAll)) lose(`the tool puts the arguments in place of ${alsoAll} in the text`);
  if (all) return body.replace(ALL_ARGUMENTS, () => all);
  if (source.includes(ARGUMENTS)) lose(NO_ARGUMENTS);
  return body;
}

function bodyFrom(form: CommandForm, native: string): string {
  let body = form.countsFrom === 1 ? shift(native, -1) : native;
  for (const all of [form.all, form.alsoAll]) if (all) body = body.replaceAll(all, () => ARGUMENTS);
  return form.shell === "braces" ? body.replace(SHELL_IN_BRACES, "!`$1`") : body;
}

/** What one reader makes of a body that its dialect, which other tools may share, writes without loss. */
export function misreadings(body: string, { misreads }: Location): string[] {
  if (misreads === "arguments") {
    return [...(body.search(POSITION) >= 0 ? [NO_NUMBERS] : []), ...(body.includes(ARGUMENTS) ? [NO_ARGUMENTS] : [])];
  }
  const price = misreads === "prices" && /\$\d+/.exec(body.replace(POSITION, ""))?.[0];
  return price ? [`the tool takes ${price} in the text for an argument; put a space after the $`] : [];
}

export function commandDialect(form: CommandForm): Dialect {
  return {
    syntax: form.syntax ?? markdown,
    render({ fields, body }, { own }) {
      const reasons = new Set<string>();
      const native = {
        fields: { ...pick(fields, form.keys), ...own },
        body: bodyFor(form, body, (reason) => reasons.add(reason)),
      };
      const inBody = [...reasons].map((reason) => ({ field: "body", reason }));
      return { native, losses: [...unsupported(fields, form.keys), ...inBody] };
    },
    parse(native) {
      const all = READ_FIELDS.command(native.fields);
      return { fields: pick(all, form.keys), own: omit(all, form.keys), body: bodyFrom(form, native.body) };
    },
  };
}

export const claude: Dialect = {
  syntax: markdown,
  render: ({ fields, body }, { own }) => ({ native: { fields: { ...fields, ...own }, body }, losses: [] }),
  parse: ({ fields, body }) => ({ fields: READ_FIELDS.command(fields), own: {}, body }),
};

export const WITH_HINT = ["description", "argument-hint"];

export const gemini = commandDialect({
  syntax: configWith("toml", "prompt"),
  keys: ["description"],
  all: "{{args}}",
  shell: "braces",
});
export const qwen = commandDialect({ keys: WITH_HINT, all: "{{args}}", shell: "braces" });
export const opencode = commandDialect({
  keys: ["description"],
  all: ARGUMENTS,
  countsFrom: 1,
  shell: "backticks",
});
export const pi = commandDialect({ keys: WITH_HINT, all: ARGUMENTS, alsoAll: "$@", countsFrom: 1 });
export const copilot = commandDialect({ keys: WITH_HINT, all: "${input:arguments}" });
export const plain = commandDialect({ keys: WITH_HINT });

/** A skill that only the user can call, for tools without commands. */
function asSkill(inner: Dialect, companions?: Record<string, string>): Dialect {
  const skillKeys = (name: string): Fields => ({ name: slug(name), "disable-model-invocation": true });
  return {
    syntax: markdown,
    render(item, context) {
      const { description = summaryOf(item.body, context.name) }: CommandFields = item.fields;
      const { native, losses } = inner.render(item, context);
      const short = Array.from(description).slice(0, LONGEST_DESCRIPTION).join("");
      if (short !== description)
        losses.push({ field: "description", reason: "it was cut to a skill's 1,024 characters" });
      const fields = { ...skillKeys(context.name), ...native!.fields, description: short };
      return { native: { fields, body: native!.body }, losses, companions };
    },
    parse(native, name) {
      const { fields, own, body } = inner.parse(native, name);
      const usual = skillKeys(name);
      const description = fields.description === summaryOf(body, name) ? undefined : fields.description;
      const unusual = Object.entries(own).filter(([key, value]) => usual[key] !== value);
      return { fields: defined({ ...fields, description }), own: Object.fromEntries(unusual), body };
    },
  };
}

export const skill = asSkill(commandDialect({ keys: WITH_HINT, all: ARGUMENTS, countsFrom: 0 }));
// Codex ignores `disable-model-invocation`, and reads this file instead.
export const codexSkill = asSkill(plain, { "agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n" });
