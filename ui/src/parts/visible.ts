/** Spells out what would hide or reorder the text around it. For what people read before they let it run. */
export const visible = (text: string) =>
  text.replace(/(?![\t\n\u200d])[\p{Cc}\p{Cf}]/gu, (char) => `\\u{${char.codePointAt(0)!.toString(16)}}`);
