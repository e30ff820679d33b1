const CJK = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}`;
const WORD = new RegExp(String.raw`[${CJK}]|(?:(?![${CJK}])[\p{L}\p{N}][+#]{0,2})+`, "gu");
const RUN = new RegExp(String.raw`([${CJK}]+)|(?:(?![${CJK}])[\p{L}\p{N}][+#]{0,2})+`, "gu");

/** Words that fit any item, and so tell a model nothing about this one. */
const FILLER = new Set(
  `a about after agent ai all also always an and any anything are as ask assist assistance assistant at be before by can
  claude common different do does doe etc everything for from general generic good great handle has have help helper helpful
  if in including is it its kind lot many misc miscellaneous more must need needed necessary appropriate never not of on or other proactively provide purpose
  relevant related should skill some something stuff subagent such support task that the their them these thing this those
  to tool use used useful user using utility variety various want when whenever where which will with work working you your`.split(
    /\s+/,
  ),
);
const CHINESE_FILLER =
  /帮助|帮忙|协助|用户|处理|各种|各类|一些|一个|相关|任务|工具|技能|助手|事情|东西|通用|有用|实用|功能|进行|提供|使用|适用于?|用于|需要|可以|这个|问题|工作|时候|任何|所有|[的了和与及或在是当时等你我请]/g;

const folded = (text: string) => text.normalize("NFKC").toLowerCase();
const singular = (word: string) => word.replace(/(?<=..)ies$/, "y").replace(/(?<=..[^s])s$/, "");

/** The words of a phrase, for comparing. Chinese has no spaces, so there each character is one. */
export const wordsOf = (phrase: string) => (folded(phrase).match(WORD) ?? []).map(singular);

/** What sets a description apart: its words but for filler, and in Chinese each pair of characters. */
export function termsOf(text: string): Set<string> {
  const terms = new Set<string>();
  for (const [word, run] of folded(text).replace(CHINESE_FILLER, " ").matchAll(RUN)) {
    const letters = Array.from(run ?? "");
    for (let at = 1; at < letters.length; at += 1) terms.add(letters[at - 1]! + letters[at]!);
    if (run === undefined && !FILLER.has(word) && !FILLER.has(singular(word))) terms.add(singular(word));
  }
  return terms;
}
