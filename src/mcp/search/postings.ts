import { asMap, cached, isFields, mapValues, unique } from "../../system/values.ts";
import type { McpTool } from "../types.ts";
import { partsOf, stem, tellingWords } from "./words.ts";

export interface ToolEntry {
  server: string;
  /** What the server is for. */
  about?: string;
  tool: McpTool;
}

/** `lead` is the title and the first sentence, which say what a tool does. The rest often says what it does not. */
const WEIGHTS = { name: 3, lead: 1.2, rest: 0.6, server: 1.5, about: 0.5, parameters: 0.3 };
type Field = keyof typeof WEIGHTS;
const FIELDS = Object.keys(WEIGHTS) as Field[];
/** BM25's k1 and b. */
const SATURATION = 1.3;
const LENGTH_PENALTY = 0.35;
const SHORTEST_LEAD = 30;
/** Characters of one field that are read. */
const LONGEST_FIELD = 4000;
const DEEPEST_PARAMETER = 3;

const textOf = (value: unknown) => (typeof value === "string" ? value.slice(0, LONGEST_FIELD) : "");

function parameterTexts(schema: unknown, depth = 0): string[] {
  if (!isFields(schema) || depth > DEEPEST_PARAMETER) return [];
  const properties = asMap(schema.properties);
  const inner = [Object.values(properties), schema.items, schema.anyOf, schema.oneOf, schema.allOf].flat();
  const own = [Object.keys(properties), schema.description, schema.enum].flat().map(textOf);
  return [...own, ...inner.flatMap((one) => parameterTexts(one, depth + 1))];
}

function fieldsOf({ server, about, tool }: ToolEntry): Record<Field, string | undefined> {
  const description = textOf(tool.description).trim();
  const end = description.slice(SHORTEST_LEAD).search(/[.!?]\s|[。\n]/);
  const leadLength = end < 0 ? description.length : SHORTEST_LEAD + end + 1;
  const title = tool.title ?? (isFields(tool.annotations) ? tool.annotations.title : "");
  return {
    name: tool.name,
    lead: `${textOf(title)} ${description.slice(0, leadLength)}`,
    rest: description.slice(leadLength),
    server,
    about,
    parameters: parameterTexts(tool.inputSchema).join(" "),
  };
}

/** For each term, how well it describes each tool that has it, from 0 to 1: BM25F without the rarity. */
export type Postings = Map<string, Map<number, number>>;

/** Tools go by their position. `names` has the terms of each one's name. */
export function postingsOf(entries: ToolEntry[]): { postings: Postings; names: string[][] } {
  const read = new Map<string, string[]>();
  const tools = entries.map((entry) =>
    mapValues(fieldsOf(entry), (text = "") => cached(read, text, () => tellingWords(textOf(text)))),
  );
  const stems = new Map(unique([...read.values()].flat()).map((word) => [word, stem(word)]));
  const withParts = (words: string[]) => words.flatMap((word) => [word, ...partsOf(word, (part) => stems.has(part))]);

  const postings: Postings = new Map();
  for (const field of FIELDS) {
    const lengths = tools.map((tool) => tool[field]!.length).filter(Boolean);
    const average = lengths.reduce((sum, length) => sum + length, 0) / lengths.length;
    tools.forEach((tool, id) => {
      const words = tool[field]!;
      const weight = WEIGHTS[field] / (1 - LENGTH_PENALTY + (LENGTH_PENALTY * words.length) / average);
      for (const word of field === "name" || field === "server" ? withParts(words) : words) {
        const counts = cached(postings, stems.get(word)!, () => new Map<number, number>());
        counts.set(id, (counts.get(id) ?? 0) + weight);
      }
    });
  }
  for (const counts of postings.values())
    for (const [id, count] of counts) counts.set(id, count / (count + SATURATION));
  return { postings, names: tools.map(({ name }) => unique(name!.map(stem))) };
}
