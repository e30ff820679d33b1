/** A character that a model reads and a person does not see. */
export interface HiddenCharacter {
  line: number;
  codePoint: number;
  name: string;
}

const NAMES: [RegExp, string][] = [
  [/\u200b/u, "zero-width space"],
  [/\u200c/u, "zero-width non-joiner"],
  [/\u200d/u, "zero-width joiner"],
  [/\ufeff/u, "zero-width no-break space"],
  [/\u00ad/u, "soft hyphen"],
  [/\p{Bidi_Control}/u, "text direction control"],
  [/[\u{e0000}-\u{e007f}]/u, "tag character"],
  [/\p{Variation_Selector}/u, "variation selector"],
  [/\p{Cc}/u, "control character"],
];

const JOINING_SCRIPTS = ["Arab", "Deva", "Beng", "Guru", "Gujr", "Taml", "Telu", "Knda", "Mlym", "Sinh", "Khmr"];

/** Invisible characters that ordinary writing needs. */
const ORDINARY = [
  String.raw`^\ufeff`,
  // The flags of England, Scotland and Wales are spelled in tag characters.
  String.raw`\u{1f3f4}\u{e0067}\u{e0062}[\u{e0061}-\u{e007a}]{3}\u{e007f}`,
  String.raw`(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}]\ufe0f?)\u200d(?=\p{Extended_Pictographic})`,
  String.raw`(?<=\p{Emoji})[\ufe0e\ufe0f]`,
  String.raw`(?<=\p{Ideographic})\p{Variation_Selector}(?!\p{Variation_Selector})`,
  String.raw`(?<=[${JOINING_SCRIPTS.map((script) => String.raw`\p{sc=${script}}`).join("")}])[\u200c\u200d]`,
  String.raw`(?<=[\p{sc=Arab}\p{sc=Hebr}])[\u200e\u200f]`,
];

const SCAN = new RegExp(
  String.raw`\n|${ORDINARY.join("|")}|(\p{Default_Ignorable_Code_Point}|[^\P{Cc}\t\n\f\r])`,
  "gu",
);

/** Every hidden character, in order. A leading BOM is none, nor are the joiners that emoji and some scripts need. */
export function hiddenCharacters(text: string): HiddenCharacter[] {
  const found: HiddenCharacter[] = [];
  let line = 1;
  for (const [whole, hidden] of text.matchAll(SCAN)) {
    if (whole === "\n") line += 1;
    if (hidden === undefined) continue;
    const name = NAMES.find(([pattern]) => pattern.test(hidden))?.[1] ?? "invisible character";
    found.push({ line, codePoint: hidden.codePointAt(0)!, name });
  }
  return found;
}

/** As in "U+200B zero-width space". */
export const describeHidden = ({ codePoint, name }: HiddenCharacter) =>
  `U+${codePoint.toString(16).toUpperCase().padStart(4, "0")} ${name}`;
