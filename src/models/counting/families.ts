import { bareName } from "../wire/quirks.ts";
import { byOverheads, deepSeek, type Framing, openAi, qwen } from "./framing.ts";
import type { VocabularyName } from "./vocabularies.ts";

export interface Family {
  vocabulary: VocabularyName;
  /** Whether that is the model's own. */
  isOwn: boolean;
  framing: Framing;
  /** The model's tokens for each of the vocabulary's. */
  scale: number;
}

const own = (vocabulary: VocabularyName, framing: Framing): Family => ({ vocabulary, framing, isOwn: true, scale: 1 });

/** The overheads and scales are ai-tokenizer's constants, not the vendors'. */
const judged = (scale: number, request: number, message: number, tools: number, tool: number): Family => ({
  vocabulary: "o200k_base",
  isOwn: false,
  framing: byOverheads({ request, message, tools, tool }),
  scale,
});

const USUAL = judged(1, 5, 4, 24, 6);

/** By the model's name in lower case, without its maker's in front. The first row that fits holds. */
const FAMILIES: [RegExp, Family][] = [
  [/^(?:ft:)?(?:(?:chat)?gpt-(?:4o|4\.[15]|5|oss)|o[134](?:[-:]|$)|codex-mini)/, own("o200k_base", openAi)],
  [/^(?:ft:)?(?:gpt-(?:4(?:[-:]|$)|3\.?5)|text-embedding-(?:3|ada-002))/, own("cl100k_base", openAi)],
  // Qwen3.5 brought a larger vocabulary.
  [/^qwen-?(?:3\.[5-9]|[4-9](?![\d.]*b))/, { ...own("qwen3", qwen), isOwn: false }],
  [/^(?:qwen|qwq|qvq)/, own("qwen3", qwen)],
  // These are older, or are other makers' models that DeepSeek has tuned.
  [
    /^deepseek-(?:v2|coder|llm|math|vl|.*(?:distill|qwen)|r1:(?!671b))/,
    { ...own("deepseek_v3", deepSeek), isOwn: false },
  ],
  [/^deepseek/, own("deepseek_v3", deepSeek)],
  // Anthropic says that the tokenizer of Opus 4.7 and later gives about 30% more.
  [/^claude-[a-z]+-(?:4[-.][7-9]|[5-9])(?!\d)/, judged(1.43, 6, 2, 549, 53)],
  [/^claude-/, judged(1.1, 6, 2, 549, 53)],
  [/^gemini-/, judged(1.08, 0, 0, 0, 0)],
];

export const familyOf = (model = ""): Family =>
  FAMILIES.find(([name]) => name.test(bareName(model.trim())))?.[1] ?? USUAL;
