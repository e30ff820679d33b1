import { isFields } from "../../system/values.ts";
import type { Strategy } from "../types.ts";

// A classifier reads the start and the middle of a text, so its cost does not depend on the size.

const WINDOW = 2000;
const LONGEST_LINE = 200;

const LOG =
  /^\W?(?:\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:|\d\d:\d\d:\d\d|[A-Z][a-z]{2} [ \d]\d \d\d:|(?:\d{1,3}\.){3}\d{1,3} )|\b(?:TRACE|DEBUG|INFO|WARN(?:ING)?|ERROR|FATAL)\b|^\s+(?:at \S.*\d\)?$|File ")|\blevel=/;
const SPEAKER = /^[#*>[ ]{0,4}(\p{L}[\p{L}\d ._-]{0,23})[*\]]{0,2}(?::\*{0,2}(?: |$)|：)/u;
const ROLE = /^(?:user|assistant|human|ai|system|customer|agent|q|a|用户|助手)$/i;
const MOST_SPEAKERS = 6;
const BULLET = /^\s*(?:[-*+•]|\d+[.)])\s/;
const CODE =
  /[;{}]$|^\s*(?:import|from|def|class|function|const|let|fn|func|package|return|#include)\b|^\s+\S.*[=(:]|^\s*<\/?\w/;
/** Prose puts a space after its commas. */
const DELIMITERS = [/\t/g, /\|/g, /,(?! )/g, /;(?! |$)/g];

export const speakerOf = (line: string) => SPEAKER.exec(line.slice(0, 40))?.[1];

export const looksLikeJson = (text: string) => /^\s*(?:\{\s*"|\[\s*[[{"\d-])/.test(text.slice(0, LONGEST_LINE));

function isTable(lines: string[]): boolean {
  return DELIMITERS.some((delimiter) => {
    const counts = lines.map((line) => line.match(delimiter)?.length ?? 0);
    return counts[0]! > 0 && counts.filter((count) => count === counts[0]).length >= lines.length * 0.7;
  });
}

function isConversation(lines: string[]): boolean {
  const speakers = lines.flatMap((line) => speakerOf(line) ?? []);
  const distinct = new Set(speakers);
  if ([...distinct].filter((speaker) => ROLE.test(speaker)).length >= 2) return true;
  const isFew = distinct.size >= 2 && distinct.size <= Math.min(MOST_SPEAKERS, speakers.length / 2);
  return isFew && speakers.length >= lines.length * 0.6;
}

function isProse(sample: string): boolean {
  const share = (pattern: RegExp) => (sample.match(pattern)?.length ?? 0) / sample.length;
  return share(/[\p{L}\p{M}]/gu) > 0.55 && share(/[ 。，、]/g) > 0.015;
}

export function classifyText(text: string): Strategy {
  const middle = Math.max(WINDOW, text.length >> 1);
  const [head, inner] = [text.slice(0, WINDOW), text.slice(middle, middle + WINDOW)];
  const lines = [...head.split("\n"), ...inner.split("\n").slice(1, -1)]
    .map((line) => line.slice(0, LONGEST_LINE).trimEnd())
    .filter(Boolean);
  const share = (pattern: RegExp) => lines.filter((line) => pattern.test(line)).length / lines.length;
  if (looksLikeJson(text) && !LOG.test(head.slice(0, 12))) return "extract";
  if (lines.length >= 3) {
    if (!LOG.test(lines[0]!) && isTable(lines)) return "extract";
    if (share(LOG) >= 0.4) return "truncate";
    if (isConversation(lines)) return "sample";
    if (share(BULLET) >= 0.6 || share(CODE) >= 0.35) return "extract";
  }
  return isProse(head + inner) ? "summarize" : "truncate";
}

const SPEAKER_KEYS = ["role", "speaker", "sender", "from", "assistant"];

const isTurn = (item: unknown) =>
  typeof item === "string"
    ? ROLE.test(speakerOf(item) ?? "")
    : isFields(item) && SPEAKER_KEYS.some((key) => typeof item[key] === "string");

export const classifyList = (list: unknown[]): Strategy => (list.slice(0, 5).every(isTurn) ? "sample" : "extract");
