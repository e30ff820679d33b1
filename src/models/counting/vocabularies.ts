import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import type { RawBytePairRanks } from "gpt-tokenizer/BytePairEncodingCore";
import { escapeRegExp } from "../../system/text.ts";
import { cached, sumBy } from "../../system/values.ts";

export type VocabularyName = "o200k_base" | "cl100k_base" | "deepseek_v3" | "qwen3";

/** The tokens of a short text. */
export type Vocabulary = (text: string) => number;

/** The library's cache of words holds on to the slices that they were cut from. */
const CACHED_WORDS = 10_000;

// The makers' own patterns. Their `\s` is Unicode's White_Space, and JavaScript's is not.
const pattern = (source: string) =>
  new RegExp(source.replaceAll("\\s", "\\p{White_Space}").replaceAll("\\S", "\\P{White_Space}"), "gu");
const WORD = String.raw`'(?:[sSſtTmMdD]|[rRvV][eE]|[lL][lL])|[^\r\n\p{L}\p{N}]?\p{L}+`;
const SIGNS = String.raw` ?[^\s\p{L}\p{N}]+[\r\n]*`;
const SPACE = String.raw`\s*[\r\n]+|\s+(?!\S)|\s+`;
const DEEPSEEK = String.raw`[!-\/:-@\[-\x60\{-~][A-Za-z]+|[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+| ?[\p{P}\p{S}]+[\r\n]*|${SPACE}`;
const DEEPSEEK_SETS_APART = /(\p{N}{1,3}|[\u4e00-\u9fa5\u3040-\u30ff]+)/u;

async function unpack({ packed }: { packed: string }, split: string, parts = (text: string) => [text]) {
  const { BytePairEncodingCore } = await import("gpt-tokenizer/BytePairEncodingCore");
  const json = await promisify(gunzip)(Buffer.from(packed, "base64"));
  const { ranks, added } = JSON.parse(json.toString()) as { ranks: RawBytePairRanks; added: string[] };
  const encoding = new BytePairEncodingCore({
    bytePairRankDecoder: ranks,
    tokenSplitRegex: pattern(split),
    mergeCacheSize: CACHED_WORDS,
  });
  const addedToken = new RegExp(added.map(escapeRegExp).join("|") || "(?!)");
  return (text: string) => {
    const between = text.split(addedToken);
    return between.length - 1 + sumBy(between.flatMap(parts), (part) => encoding.countNative(part));
  };
}

const LOADERS: Record<VocabularyName, () => Promise<Vocabulary>> = {
  async o200k_base() {
    const { countTokens, setMergeCacheSize } = await import("../tokens.ts");
    setMergeCacheSize(CACHED_WORDS);
    return countTokens;
  },
  cl100k_base: async () =>
    unpack(await import("#vocabularies/cl100k_base"), String.raw`${WORD}|\p{N}{1,3}|${SIGNS}|\s+$|${SPACE}`),
  // What its pattern passes over is a piece too.
  deepseek_v3: async () =>
    unpack(await import("#vocabularies/deepseek_v3"), `${DEEPSEEK}|(?:(?!${DEEPSEEK})[^])+`, (text) =>
      text.split(DEEPSEEK_SETS_APART),
    ),
  qwen3: async () =>
    unpack(await import("#vocabularies/qwen3"), String.raw`${WORD}|\p{N}|${SIGNS}|${SPACE}`, (text) => [
      text.normalize(),
    ]),
};

const loaded = new Map<VocabularyName, Promise<Vocabulary>>();

export const vocabularyOf = (name: VocabularyName) => cached(loaded, name, LOADERS[name]);
