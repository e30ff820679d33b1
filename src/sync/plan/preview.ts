import { readFileSync, readlinkSync } from "node:fs";
import { maskAllKeys } from "../../hub/opaque.ts";
import { maskText } from "../../hub/tokens.ts";
import { entryAt } from "../../system/disk.ts";
import { slotId } from "../../system/edit/parts.ts";
import { exactHash } from "../../system/hash.ts";
import { withLineEnd } from "../../system/text.ts";
import { canonical } from "../../system/values.ts";
import type { Comparison } from "../report.ts";
import { type FileWrite, isPart, type Write } from "../task.ts";

const LARGEST_SHOWN = 512 * 1024;

export function showValue(value: unknown): string {
  if (value === undefined) return "";
  if (typeof value === "string") return `${maskText(value)}\n`;
  return `${JSON.stringify(JSON.parse(canonical(maskAllKeys(value))), null, 2)}\n`;
}

export function showFile(path: string): string {
  const stats = entryAt(path);
  if (stats?.isSymbolicLink()) return `(a link to ${readlinkSync(path)})\n`;
  if (!stats?.isFile()) return "";
  const bytes = readFileSync(path);
  const isShown = bytes.length <= LARGEST_SHOWN && !bytes.includes(0);
  return isShown
    ? maskText(withLineEnd(bytes.toString(), "\n"))
    : `(${bytes.length} bytes, ${exactHash(bytes).slice(0, 8)})\n`;
}

function showContent({ content }: FileWrite): string {
  if (!content) return "";
  if ("link" in content) return `(a link to ${content.link})\n`;
  return "copyOf" in content
    ? showFile(content.copyOf)
    : maskText(withLineEnd(Buffer.from(content.bytes).toString(), "\n"));
}

/** What a write would change, with secrets masked. Only the part that is ours is shown, never its neighbours. */
export function preview(write: Write): Comparison {
  if (isPart(write)) {
    const name = `${write.path} ${maskText(slotId(write.slot)).replace(/^#$/, "")}`.trimEnd();
    const { expected, value } = write.shown ?? write;
    return { from: name, to: name, before: showValue(expected), after: showValue(value) };
  }
  const before = write.expected === undefined ? "" : showFile(write.target);
  return { from: write.target, to: write.target, before, after: showContent(write) };
}

export const previews = (writes: Write[]) => writes.filter((write) => isPart(write) || !write.isPrivate).map(preview);
