import { didYouMean } from "../../../hub/schema.ts";
import { Expressions, inOrder } from "./expressions.ts";
import { Outline } from "./outline.ts";
import { asciiName, piecesOf, syntaxError, type Tag } from "./tokens.ts";

/**
 * A Jinja2 template as MiniJinja must have it. The mark `{#@LINE#}` stands before what each tag became, and `{#@self#}`
 * for the number of the template itself. Names that start with `__` are those of `render.ts`.
 */
export interface Translation {
  code: string;
  outline: Outline;
}

interface Reading {
  tag: Tag;
  read: Expressions;
  outline: Outline;
  /** Opens a statement with a body. `sets` is what its end sets. */
  open: (sets?: string[]) => void;
}

const MOST_DEPTH = 50;

function targets({ tag, read }: Pick<Reading, "tag" | "read">, names: string[]): string {
  const one = (): string => (tag.take("(") ? `(${read.listed(")", name).join(", ")})` : name());
  const name = () => asciiName(names[names.push(tag.name()) - 1]!);
  const all = [one()];
  while (tag.take(",")) all.push(one());
  return all.length > 1 ? `(${all.join(", ")})` : all[0]!;
}

/** A macro's arguments, each of which its body and the later defaults see. */
function signature({ tag, read, outline }: Reading): string {
  const one = () => {
    const name = tag.name();
    const code = asciiName(name) + (tag.take("=") ? `=${read.any()}` : "");
    outline.set([name]);
    return code;
  };
  return tag.take("(") ? `(${read.listed(")", one).join(", ")})` : "()";
}

function reference({ tag, read, outline }: Reading, isParent = false): string {
  const from = tag.at;
  const code = read.any();
  const tokens = tag.tokens.slice(from, tag.at);
  const isChosen = tokens.length > 1 || tokens[0]!.kind !== "string";
  outline.choosesTemplates ||= isChosen;
  const isCompared = (at: number) => ["==", "!="].includes(tokens[at - 1]?.text ?? "");
  for (const [at, { kind, text: name, line }] of tokens.entries())
    if (kind === "string" && !isCompared(at))
      outline.refer({ name, line, isParent, isOptional: isChosen || tag.sees("ignore") });
  return `(${code})|__template`;
}

/** MiniJinja always passes the context on. */
const skipContext = (tag: Tag) => tag.take("with", "without") && tag.need("context");

const STATEMENTS: Record<string, (reading: Reading) => string> = {
  if: ({ read, open }) => (open(), `{% if ${read.tuple()} %}`),
  for(reading) {
    const { tag, read, outline, open } = reading;
    const names = ["loop"];
    const target = `${targets(reading, names)} ${tag.need("in")}`;
    const items = read.tuple(() => read.unconditional());
    open();
    outline.enter(names);
    const rest = `${tag.take("if") ? `if ${read.any()}` : ""} ${tag.take("recursive") ?? ""}`;
    return `{% set __v = ${items} %}{% for ${target} ${inOrder("__v")} ${rest} %}`;
  },
  set(reading) {
    const { tag, read, outline, open } = reading;
    const names: string[] = [];
    if (tag.sees(".", 1)) outline.read(tag.next!.text, tag.line, false);
    const target = tag.sees(".", 1)
      ? `${asciiName(tag.name())}${tag.need(".")}${asciiName(tag.name())}`
      : targets(reading, names);
    const code = tag.take("=") && read.tuple();
    if (code) return (outline.set(names), `{% set ${target} = ${code} %}`);
    open(names);
    outline.enter();
    return `{% set ${target} ${tag.take("|") ? `| ${read.filters()}` : ""} %}`;
  },
  with(reading) {
    const { tag, read, outline, open } = reading;
    const [names, values]: [string[], string[]] = [[], []];
    for (; tag.next; tag.take(",")) values.push(`${targets(reading, names)} ${tag.need("=")} ${read.any()}`);
    open();
    outline.enter(names);
    return `{% with ${values.join(", ")} %}`;
  },
  block({ tag, outline, open }) {
    const block = tag.name();
    if (outline.blocks.has(block)) throw syntaxError(`the block "${block}" is defined twice`, tag.line);
    while (tag.take("scoped", "required"));
    open();
    outline.enter(["super"], { isLate: true, block });
    return `{% block ${asciiName(block)} %}`;
  },
  macro(reading) {
    const name = reading.tag.name();
    reading.outline.set([name]);
    reading.open();
    reading.outline.enter(["caller"], { isLate: true });
    return `{% macro ${asciiName(name)}${signature(reading)} %}`;
  },
  call(reading) {
    reading.open();
    reading.outline.enter();
    return `{% call${signature(reading)} ${reading.read.any()} %}`;
  },
  print: ({ tag, read }) => output(tag, read),
  filter: ({ read, outline, open }) => (open(), outline.enter(), `{% filter ${read.filters()} %}`),
  autoescape: ({ read, outline, open }) => (open(), outline.enter(), `{% autoescape ${read.any()} %}`),
  extends: (reading) => `{% extends ${reference(reading, true)} ({#@self#}) %}`,
  include(reading) {
    const { tag } = reading;
    const code = `include ${reference(reading)} ${tag.take("ignore") ? `ignore ${tag.need("missing")}` : ""}`;
    skipContext(tag);
    // Without a scope of its own, what it sets would leak out.
    return `{% with %}{% ${code} %}{% endwith %}`;
  },
  import(reading) {
    const { tag, outline } = reading;
    const [source, , name] = [reference(reading), tag.need("as"), tag.name()];
    skipContext(tag);
    outline.set([name]);
    outline.modules.add(asciiName(name));
    return `{% import ${source} as ${asciiName(name)} %}`;
  },
  from(reading) {
    const { tag, outline } = reading;
    const source = `${reference(reading)} ${tag.need("import")}`;
    const names: string[] = [];
    do {
      const name = tag.name();
      const alias = tag.take("as") ? tag.name() : name;
      outline.set([alias]);
      names.push(`${asciiName(name)} as ${asciiName(alias)}`);
    } while (tag.take(",") && tag.next);
    skipContext(tag);
    return `{% from ${source} ${names.join(", ")} %}`;
  },
};

function output(tag: Tag, read: Expressions): string {
  const code = read.tuple();
  // A bare path that leads nowhere is most often a slip.
  const isPath =
    tag.isOutput && tag.tokens.every(({ kind, text }, at) => (at % 2 === 0 ? kind === "name" : text === "."));
  const path = tag.tokens.map(({ text }) => text).join("");
  const absent = isPath ? `__absent({#@self#}, ${tag.line}, "${path}")` : '""';
  const printed = `__v if __v is string or __v is number else __v|string if __v is defined else ${absent}`;
  return `{% set __v = ${code} %}{{ ${printed} }}`;
}

/** Throws a `TemplateError` with the line of the first fault. */
export function translate(source: string): Translation {
  const outline = new Outline();
  const opened: { word: string; line: number; sets: string[]; hasElse?: boolean }[] = [];

  function statement(tag: Tag, read: Expressions): string {
    const { line } = tag;
    const word = tag.name();
    const inner = opened.at(-1);
    if (Object.hasOwn(STATEMENTS, word)) {
      if (opened.length >= MOST_DEPTH) throw syntaxError(`this is nested more than ${MOST_DEPTH} deep`, line);
      return STATEMENTS[word]!({ tag, read, outline, open: (sets = []) => opened.push({ word, line, sets }) });
    }
    if (word === "elif" && inner?.word === "if" && !inner.hasElse) return `{% elif ${read.tuple()} %}`;
    if (word === "else" && inner && ["if", "for"].includes(inner.word) && !inner.hasElse) {
      inner.hasElse = true;
      if (inner.word === "for") {
        outline.leave();
        outline.enter();
      }
      return "{% else %}";
    }
    if (inner && word === `end${inner.word}`) {
      opened.pop();
      if (word === "endblock") tag.takeKind("name");
      if (word !== "endif") outline.leave();
      outline.set(inner.sets);
      return `{% ${word} %}`;
    }
    if (!/^(?:end|else$|elif$)/.test(word))
      throw syntaxError(`there is no tag "${word}"`, line, didYouMean(word, [...Object.keys(STATEMENTS), "elif"]));
    throw syntaxError(`unexpected ${word}`, line, inner && `The ${inner.word} of line ${inner.line} is still open.`);
  }

  let code = "";
  for (const piece of piecesOf(source)) {
    if (typeof piece === "string") code += piece.replaceAll("{", '{{ "{" }}');
    else {
      const read = new Expressions(piece, outline);
      code += `{#@${piece.line}#}${piece.isOutput ? output(piece, read) : statement(piece, read)}`;
      // Jinja2 allows Python's colon after a tag that opens a body.
      if (!piece.isOutput) piece.take(":");
      if (piece.next) piece.fail("the end of the tag");
    }
  }
  const [unclosed] = opened.slice(-1);
  if (unclosed) throw syntaxError(`this ${unclosed.word} has no end${unclosed.word}`, unclosed.line);
  return { code, outline };
}
