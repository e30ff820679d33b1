import { autocompleteMultiselect, confirm, isCancel, multiselect, select } from "@clack/prompts";
import type { Available } from "../library/sources/add.ts";
import { type Choice, type Clash, describeSide } from "../library/sources/clash.ts";
import { LoadoutError } from "../system/errors.ts";
import { clip } from "../system/text.ts";
import { showDiff } from "./show-diff.ts";
import { oneLine, type Terminal } from "./terminal.ts";

// Only for when stdin is a terminal. Questions go to stderr, so that stdout stays the result.

const output = process.stderr;
const MOST_WITHOUT_SEARCH = 15;
const MOST_DIFF_LINES = 60;

export function answered<T>(answer: T): Exclude<T, symbol> {
  if (isCancel(answer)) throw new LoadoutError("invalid", "cancelled; nothing was changed");
  return answer as Exclude<T, symbol>;
}

export async function pickItems(available: Available[]): Promise<string[]> {
  const options = available.map(({ item, description }) => ({
    value: item,
    label: oneLine(item),
    hint: clip(oneLine(description), 60) || undefined,
  }));
  const question = { message: "Which items do you want?", options, required: true, output };
  return answered(
    await (options.length > MOST_WITHOUT_SEARCH ? autocompleteMultiselect(question) : multiselect(question)),
  );
}

export async function settleClash(terminal: Terminal, clash: Clash): Promise<Choice> {
  const { id, held, offered, higher, alias } = clash;
  terminal.message(terminal.some(showDiff(terminal, clash.compare()), MOST_DIFF_LINES, (line) => line));
  const option = (value: Choice, label: string) => ({
    value,
    label: oneLine(label) + (value === higher ? ", the higher version" : ""),
  });
  const options = [
    option("keep", `Keep ${describeSide(held)}`),
    option("replace", `Take ${describeSide(offered)}`),
    option("both", `Keep both, the new one as ${alias}`),
  ];
  const message = `The hub has another ${oneLine(id)}. \`loadout switch\` changes between them later.`;
  return answered(await select({ message, options, initialValue: higher ?? "keep", output }));
}

export const goOn = async (message: string) => answered(await confirm({ message, initialValue: false, output }));
