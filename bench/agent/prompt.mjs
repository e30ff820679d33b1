import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { verdict } from "../targets.mjs";
import { requireDone, withModel } from "./stage.mjs";

const MOST_TOKENS = 2500;

/** Counts the system text and the tools' JSON of a real request from an empty hub, with the reference tokenizer. */
export async function promptRows() {
  let body;
  const answer = (bytes) => ((body = JSON.parse(bytes)), "done");
  await withModel(answer, {}, async (runtime) => requireDone(await runtime.runAgent("hi", { model: "mock/gpt-4o" })));
  const [text, tools] = [body.messages[0].content, JSON.stringify(body.tools)].map((part) => encode(part).length);
  const measured = `${text + tools}: ${text} of text, ${tools} for ${body.tools.length} tools`;
  return [
    ["The bare prompt with tools, in tokens", `under ${MOST_TOKENS}`, measured, verdict(text + tools < MOST_TOKENS)],
  ];
}
