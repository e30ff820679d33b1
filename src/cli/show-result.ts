import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Fields, isFields } from "../system/values.ts";
import { forStdout, type Terminal } from "./terminal.ts";

/** A model that runs the command can open a picture from a file, and has no use for its base64. */
function saved(base64: string, mimeType: unknown): string {
  const type = typeof mimeType === "string" ? mimeType : "application/octet-stream";
  const ending = /^\w+\/([a-z0-9]{2,5})\b/i.exec(type)?.[1] ?? "bin";
  const path = join(mkdtempSync(join(tmpdir(), "loadout-result-")), `result.${ending}`);
  writeFileSync(path, base64, "base64");
  return `[${type}, saved as ${path}]`;
}

function textOf(block: unknown): string {
  const { text, data, blob, mimeType } = isFields(block)
    ? isFields(block.resource)
      ? block.resource
      : block
    : ({} as Fields);
  if (typeof text === "string") return text;
  const bytes = data ?? blob;
  return typeof bytes === "string" ? saved(bytes, mimeType) : JSON.stringify(block);
}

/** A tool's result: with `--json` as the server gave it, and otherwise its text. Returns the exit code. */
export function showResult(terminal: Terminal, result: Fields): number {
  if (terminal.flags.json) terminal.json(result);
  else showText(terminal, result);
  return result.isError === true ? 1 : 0;
}

function showText(terminal: Terminal, { content, structuredContent, isError }: Fields): void {
  const texts = Array.isArray(content) ? content.map(textOf) : [];
  if (texts.length === 0 && structuredContent !== undefined) texts.push(JSON.stringify(structuredContent));
  terminal.print(texts.map(forStdout));
  if (isError === true) terminal.message([`${terminal.color.red("error")} the tool reports a failure`]);
}
