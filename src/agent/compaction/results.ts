import { longestCut, truncate } from "../../context/compaction/truncate.ts";
import { isMedia, textOf, textPart } from "../../models/wire/media.ts";
import type { Kept } from "../steps.ts";
import type { Context } from "./context.ts";

/** About what the note of a saved result takes. A shorter result is not worth saving. */
export const NOTE_TOKENS = 100;
/** Of a result that is too large, the model sees no more than this at first. */
const LONGEST_PREVIEW = 2000;

/**
 * A result of more than `room` tokens is saved to a file. It keeps its head, its tail and the file's path, and with no
 * room at all the path alone.
 */
export async function shortened(result: Kept, room: number, context: Context): Promise<Kept> {
  const text = textOf(result.content);
  const media = room > 0 ? result.content.filter(isMedia) : [];
  const most = Math.max(room, NOTE_TOKENS);
  const isSmall = Buffer.byteLength(text) * 2 <= most || (await context.textTokens(text, most)) <= most;
  if (isSmall && media.length === result.content.filter(isMedia).length) return result;
  if (isSmall) return { ...result, content: [textPart(`${text}\n[Its attachment is no longer shown.]`)] };
  const savedAt = result.savedAt ?? context.folder.save(text);
  const note = `[Saved whole in ${savedAt} for read_file or grep.]`;
  const body = result.savedAt === undefined ? text : text.slice(note.length + 1);
  const budget = Math.min(LONGEST_PREVIEW, room - (await context.textTokens(note)));
  const preview =
    budget > 0 ? await longestCut((length) => truncate(body, length), body.length, budget, context.textTokens) : "";
  return { ...result, savedAt, content: [textPart(`${note}\n${preview}`.trimEnd()), ...media] };
}
