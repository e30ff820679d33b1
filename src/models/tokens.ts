import { countTokens as count } from "gpt-tokenizer/encoding/o200k_base";
import { familyOf } from "./counting/families.ts";

export { setMergeCacheSize } from "gpt-tokenizer/encoding/o200k_base";

export const TOKENIZER = "o200k_base";

// Text such as `<|endoftext|>` in a description is only text, and the library would throw on it.
const AS_TEXT = { disallowedSpecial: new Set<string>() };

/** Tokens under o200k. Its vocabulary takes 200 ms to load, which the build puts off until the first call. */
export const countTokens = (text: string): number => count(text, AS_TEXT);

/** Whether o200k is the model's own tokenizer. For any other model a count is an estimate. */
export const isOwnTokenizer = (model: string) => familyOf(model).isOwn && familyOf(model).vocabulary === TOKENIZER;
