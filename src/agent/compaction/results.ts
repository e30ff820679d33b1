import { longestCut, truncate } from "../../context/compaction/truncate.ts";
import { isMedia, textOf, textPart } from "../../models/wire/media.ts";
import type { Kept } from "../steps.ts";
import type { Context } from "./context.ts";

/** About what the note of a saved result takes. A shorter result is not worth saving. */
export const NOTE_TOKENS = 100;
/** Of a text that is too large, the model sees no more than this at first. */
const LONGEST_PREVIEW = 2000;

async function fits(text: string, room: number, context: Context): Promise<boolean> {
  const most = Math.max(room, NOTE_TOKENS);
  // No token is shorter than a byte, and no count is corrected to more than three times.
  return Buffer.byteLength(text) * 3 <= most || (await context.textTokens(text, most)) <= most;
}

const noteFor = (path: string) => `[Saved whole in ${path} for read_file or grep.]`;

/** The path, then the head and the tail as far as there is room. */
async function preview(text: string, path: string, room: number, context: Context): Promise<string> {
  const budget = Math.min(LONGEST_PREVIEW, room - (await context.textTokens(noteFor(path))));
  const cut = (length: number) => truncate(text, length);
  return budget > 0
    ? `${noteFor(path)}\n${await longestCut(cut, text.length, budget, context.textTokens)}`
    : noteFor(path);
}

/** A text of more than `room` tokens is saved to a file, and a preview takes its place. */
export async function shortenedText(text: string, room: number, context: Context): Promise<string> {
  return (await fits(text, room, context)) ? text : preview(text, context.folder.save(text), room, context);
}

/** The same for a result, which may have been shortened before. It keeps up to `mostMedia` attachments. */
export async function shortened(result: Kept, room: number, context: Context, mostMedia = Infinity): Promise<Kept> {
  const [text, media] = [textOf(result.content), result.content.filter(isMedia)];
  const isSmall = await fits(text, room, context);
  if (isSmall && media.length <= mostMedia) return result;
  const savedAt = isSmall ? result.savedAt : (result.savedAt ?? context.folder.save(text));
  const body = result.savedAt === undefined ? text : text.slice(noteFor(result.savedAt).length + 1);
  const shown = isSmall ? text : await preview(body, savedAt!, room, context);
  const lack = media.length > mostMedia ? "\n[An attachment is not shown, for want of room in the window.]" : "";
  return { ...result, savedAt, content: [textPart((shown + lack).trimStart()), ...media.slice(0, mostMedia)] };
}
