import picomatch from "picomatch";
import { splitList } from "../../hub/schema.ts";

/** Brackets are a part of a name, as in Next.js's `app/(auth)`, unless they are an extended glob's. */
const withPlainBrackets = (pattern: string) => pattern.replace(/(?<![\\@!?+*])\(([^()|]*)\)/g, "\\($1\\)");
export const matcherFor = (pattern: string) => picomatch(withPlainBrackets(pattern), { dot: true });

/** As ripgrep takes its globs: a lone name counts in every folder, and `!` leaves out. */
export function filterFor(list: string): (spellings: string[]) => boolean {
  const globs = splitList(list).map((typed) => {
    const pattern = typed.replace(/^!(?!\()/, "");
    return { isNegated: pattern !== typed, matches: matcherFor(pattern.includes("/") ? pattern : `**/${pattern}`) };
  });
  const [out, only] = [true, false].map((wanted) => globs.filter(({ isNegated }) => isNegated === wanted));
  const fits = (spellings: string[]) => (one: (typeof globs)[number]) => spellings.some((path) => one.matches(path));
  return (spellings) => (only!.length === 0 || only!.some(fits(spellings))) && !out!.some(fits(spellings));
}

/** The pattern's leading folders, which are what the gate judges, and the rest of it. */
export function splitGlob(pattern: string): { base: string; rest: string } {
  const steps = pattern.split("/");
  const wild = steps.findIndex((step) => /[*?[{!\\|]|[@+]\(/.test(step));
  if (wild < 0) return { base: pattern, rest: "**" };
  return {
    base: steps.slice(0, wild).join("/") || (pattern.startsWith("/") ? "/" : ""),
    rest: steps.slice(wild).join("/"),
  };
}
