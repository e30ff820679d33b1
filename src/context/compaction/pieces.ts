import type { Message, Part, Text, ToolDefinition } from "../../models/message.ts";
import { objectIn } from "../../models/wire/cursor.ts";
import { textOf } from "../../models/wire/media.ts";
import { freeName } from "../../system/text.ts";
import { cached, type Fields, mapValues } from "../../system/values.ts";
import type { Rendered, Strategy, Template } from "../types.ts";
import { characterStart } from "./characters.ts";
import { looksLikeJson } from "./classify.ts";
import { SHORT_TEXT } from "./least.ts";

/** Makes something again from the values. */
type Maker<T> = (values: Fields) => T | Promise<T>;

export interface Cutting {
  /** Only the prompts in it may be cut. */
  isWhole: boolean;
  /** Its first and last sentence stay, up to this length each, since one of them says what is wanted. */
  ends: number;
}

const textsOf = (messages: Message[]) => messages.map(({ parts }) => textOf(parts));
const all = <T>(makers: Maker<T>[], values: Fields) => Promise.all(makers.map(async (make) => make(values)));

/** The first prompt that a text holds, whole or as one of its messages. */
export function promptIn(text: string, rendered: Rendered[]) {
  for (const prompt of rendered) {
    const forms = [prompt.text, ...textsOf(prompt.messages)];
    const form = forms.findIndex((one) => one.trim().length > SHORT_TEXT && text.includes(one.trim()));
    if (form >= 0) return { prompt, held: forms[form]!.trim(), message: form === 0 ? undefined : form - 1 };
  }
  return undefined;
}

function endsOf(text: string, most: number): [opening: string, body: string, closing: string] {
  if (most === 0 || text.length <= 2 * most || looksLikeJson(text)) return ["", text, ""];
  const [head, tail] = [text.slice(0, most), text.slice(-most)];
  const opening = /^\s*\S[^]*?\n/.exec(head) ?? /^[^]*?(?:[:.?!] |[：。？！])/.exec(head);
  const closing = /\n[^\n]+\s*$/.exec(tail) ?? /(?<=[.?!] |[。？！])[^.?!。？！]+[.?!。？！]?\s*$/.exec(tail);
  const start = characterStart(text, opening?.[0].length ?? 0);
  const end = Math.max(start, characterStart(text, text.length - (closing?.[0].length ?? 0)));
  return [text.slice(0, start), text.slice(start, end), text.slice(end)];
}

/** A request as a template, whose values are its texts, its calls' arguments and the values of the prompts in it. */
export class Pieces implements Template {
  readonly values: Fields = {};
  readonly strategies: Record<string, Strategy> = {};
  readonly verbatim = new Set<string>();
  readonly tools: ToolDefinition[];
  readonly #rendered: Rendered[];
  readonly #prompts = new Map<Rendered, Maker<Message[]>>();
  readonly #messages: Maker<Message>[] = [];

  constructor(tools: ToolDefinition[], rendered: Rendered[]) {
    this.tools = tools;
    this.#rendered = rendered;
  }

  add(message: Message, name: string, cutting: Cutting): void {
    const parts = message.parts.map((part) => this.#part(part, name, cutting));
    this.#messages.push(async (values) => ({ ...message, parts: await all(parts, values) }));
  }

  readonly render = (values: Fields) => all(this.#messages, values);

  #value(value: unknown, wanted: string): string {
    const name = freeName(wanted, (one) => one in this.values);
    this.values[name] = value;
    return name;
  }

  #part(part: Part, name: string, cutting: Cutting): Maker<Part> {
    if (part.type === "result") {
      const content = part.content.map((inner) => this.#part(inner, name, { isWhole: false, ends: 0 }));
      return async (values) => ({ ...part, content: (await all(content, values)) as Text[] });
    }
    // A provider wants back unchanged what it has signed.
    if (part.type === "media" || part.type === "reasoning" || part.seal) return () => part;
    if (part.type === "text") {
      const texts = this.#text(part.text, name, cutting);
      return async (values) => ({ ...part, text: (await all(texts, values)).join("") });
    }
    const input = objectIn(part.input);
    if (!input) return () => part;
    const key = this.#value(input, `${name}.arguments`);
    this.verbatim.add(key);
    this.strategies[key] = "truncate";
    return (values) => (values[key] === input ? part : { ...part, input: JSON.stringify(values[key]) });
  }

  #text(text: string, name: string, cutting: Cutting): Maker<string>[] {
    const found = promptIn(text, this.#rendered);
    if (found) {
      const { prompt, held, message } = found;
      const render = cached(this.#prompts, prompt, () => this.#prompt(prompt));
      const again: Maker<string> = async (values) => {
        const texts = textsOf(await render(values));
        return (message === undefined ? texts.join("\n\n") : (texts[message] ?? "")).trim();
      };
      return text
        .split(held)
        .flatMap((around, at) => [...(at > 0 ? [again] : []), ...this.#text(around, name, cutting)]);
    }
    if (cutting.isWhole || text.length <= SHORT_TEXT) return [() => text];
    const [opening, body, closing] = endsOf(text, cutting.ends);
    const key = this.#value(body, name);
    this.verbatim.add(key);
    return [(values) => opening + String(values[key]) + closing];
  }

  #prompt({ template }: Rendered): Maker<Message[]> {
    const names = mapValues(template.values, (value, name) => this.#value(value, name));
    for (const [name, key] of Object.entries(names))
      if (Object.hasOwn(template.strategies, name)) this.strategies[key] = template.strategies[name]!;
    const made = new WeakMap<Fields, Promise<Message[]>>();
    return (values) => cached(made, values, () => template.render(mapValues(names, (key) => values[key])));
  }
}
