import { sumBy } from "../../system/values.ts";
import type { Media, Part } from "../message.ts";
import { isImage } from "../wire/media.ts";
import { type Family, familyOf } from "./families.ts";
import type { Conversation } from "./framing.ts";
import { tally } from "./tally.ts";
import { vocabularyOf } from "./vocabularies.ts";

export interface Count {
  tokens: number;
  /** False where all of it was counted under the model's own vocabulary. */
  estimated: boolean;
  tokenizer: string;
}

/** About what a full-size image costs, and a short PDF. Their base64 says nothing of it. */
export const MEDIA = { image: 1600, document: 3000 };

const mediaIn = (part: Part): Media[] =>
  part.type === "result" ? part.content.flatMap(mediaIn) : part.type === "media" ? [part] : [];

/** Counts for one model. Past `most` tokens, where that is given, a count is only sure to be above it. */
export class Counter {
  readonly #family: Family;

  constructor(model?: string) {
    this.#family = familyOf(model);
  }

  async text(text: string, most?: number): Promise<Count> {
    return this.#count([text], 0, most);
  }

  async conversation(conversation: Conversation, most?: number): Promise<Count> {
    const { texts, fixed } = this.#family.framing(conversation);
    const media = conversation.messages.flatMap(({ parts }) => parts.flatMap(mediaIn));
    const attached = sumBy(media, (part) => (isImage(part) ? MEDIA.image : MEDIA.document));
    const count = await this.#count(texts, fixed + attached, most);
    return { ...count, estimated: count.estimated || media.length > 0 };
  }

  async #count(texts: string[], fixed: number, most: number | undefined): Promise<Count> {
    const { vocabulary, scale, isOwn } = this.#family;
    const { tokens, isExact } = await tally(await vocabularyOf(vocabulary), texts, most);
    return { tokens: fixed + Math.round(tokens * scale), estimated: !(isOwn && isExact), tokenizer: vocabulary };
  }
}
