import { multiselect } from "@clack/prompts";
import type { Advice } from "../cost/advice/types.ts";
import { answered } from "./ask-sources.ts";
import { count } from "./figures.ts";
import { oneLine } from "./terminal.ts";

/** Only for when stdin is a terminal. */
export async function pickAdvice(advice: Advice[], preferred: Advice[]): Promise<Advice[]> {
  const options = advice.map(({ id, summary, insteadOf, doubt, tokens }) => ({
    value: id,
    label: `${insteadOf ? "or: " : ""}${oneLine(summary)}${doubt ? " (thin history)" : ""}`,
    hint: tokens > 0 ? `saves up to ${count(tokens)} tokens` : undefined,
  }));
  const initialValues = preferred.map(({ id }) => id);
  const question = { message: "Which advice do you want to apply?", options, initialValues, required: false };
  const ids = answered(await multiselect({ ...question, output: process.stderr }));
  return advice.filter(({ id }) => ids.includes(id));
}
