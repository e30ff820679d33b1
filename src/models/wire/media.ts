import type { Media, Message, Part, Result, Text } from "../message.ts";
import type { Cursor } from "./cursor.ts";

export const textPart = (text: string): Text => ({ type: "text", text });

export const textOf = (parts: Part[], between = "\n\n") =>
  parts
    .filter((part) => part.type === "text")
    .map(({ text }) => text)
    .join(between);

/** With its text alone. */
export const plainMessage = ({ role, parts }: Message) => ({ role, content: textOf(parts, "") });

export const callsIn = (parts: Part[]) => parts.filter((part) => part.type === "call");

export const isMedia = (part: Part) => part.type === "media";

/** An image that comes by address has no type. */
export const isImage = ({ mime = "image/" }: Media) => mime.startsWith("image/");

export const PDF = "application/pdf";

/** From an address, which may be a `data:` one. */
export function mediaAt(place: Cursor, mime?: string, name?: string): Media {
  const url = place.text();
  if (!url.startsWith("data:")) return { type: "media", mime, url, name };
  const comma = url.indexOf(",");
  const head = url.slice(5, Math.max(comma, 0)).split(";");
  if (head.at(-1) !== "base64") place.refuse("must be in base64");
  return { type: "media", mime: head[0] || mime, data: url.slice(comma + 1), name };
}

/** OpenAI's `file_data` is a `data:` address, or bare base64. */
export function fileAt(place: Cursor, name?: string): Media {
  const data = place.text();
  return data.startsWith("data:") ? mediaAt(place, PDF, name) : { type: "media", mime: PDF, data, name };
}

export const addressOf = ({ url, mime, data }: Media) => url ?? `data:${mime};base64,${data}`;

/** What the model is told in place of media that the format cannot hold. A text file is its text. */
export function mediaAsText({ mime, data, url, name }: Media): string {
  if (data !== undefined && mime?.startsWith("text/")) return Buffer.from(data, "base64").toString();
  return `[${[name, mime, url].filter(Boolean).join(", ")}: this attachment cannot be shown]`;
}

export const refuseStored = (place: Cursor): never =>
  place.refuse("names something stored at another vendor, which this provider cannot read", "Send the content itself.");

/** For the formats that have no flag for a failed call. */
export function resultText({ content, isError }: Result): string {
  const text = textOf(content) || (content.length > 0 ? "See the attachment." : "");
  return isError && !/^\W*error/i.test(text.slice(0, 40)) ? `Error: ${text}` : text;
}

/** A result's media, for the formats that hold it outside the result. */
export function attachedTo({ id, content }: Result): (Text | Media)[] {
  const media = content.filter(isMedia);
  return media.length > 0 ? [textPart(`Attached to the result of ${id}:`), ...media] : [];
}
