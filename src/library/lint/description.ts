import { activationOf } from "../../hub/prose.ts";
import { asText } from "../../system/values.ts";
import type { Remark } from "./finding.ts";
import type { PageSubject } from "./subject.ts";
import { termsOf } from "./words.ts";

const FEWEST_TERMS = 3;
/** With this many words of its own, a description can be matched to a request even though it names no occasion. */
const TERMS_THAT_SUFFICE = 12;
/** People also pick a subagent by its name, so a job title with a field is enough. */
const TERMS_FOR_A_SUBAGENT = 5;
const LONGEST_READ = 2000;

const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join("|"), "gi");

const WHEN = anyOf(
  /\b(?:when(?:ever)?|proactively|trigger(?:s|ed)?|if (?:the |a )?(?:user|you|asked))\b/,
  /\b(?:use[ds]?|useful|invoked?|activated?|appl(?:y|ies)|ideal|best|run)\b(?: (?:this|it|the|skill|agent|rule|only)\b){0,3} (?:for|to|if|on|in|with|while|during|after|before|any ?time)\b/,
  /[当當在][^。；]{1,80}[时時]|[时時](?:候)?[，,]?\s*(?:请|請)?(?:使用|调用|調用|启用|啟用|用)|[适適]用|[适適]合|用[于於]|用[来來]|触发|觸發|场景|場景|如果/,
);

/** Each runs to the end of its clause, so that "do not use when" is not taken for an occasion. */
const WHEN_NOT = new RegExp(
  `(?:${
    anyOf(
      /\b(?:do(?:es)? not|don['’]t|doesn['’]t|never|should not|shouldn['’]t) (?:be )?(?:use|trigger|invoke|activate|appl|cover|handle)/,
      /\bnot (?:for|when|if|to|intended|meant|suit|needed|a substitute)|\b(?:skip|avoid) (?:this|it|for|when|if|using)\b|\bskip:/,
      /\b(?:unless|except|instead|out of scope|only (?:use|when|for|if))\b/,
      /不[适適][用合]|不用[于於]|不要|不[应應]|[请請]勿|勿用|不[负負][责責]|不[处處]理|不包[括含]|不涉及|不支持|除非|[无無]需|[仅僅](?:用|限|在|[当當适適])|改用/,
    ).source
  })[^.;。；]*`,
  "gi",
);

/** The cues above are English and Chinese, so a description in another language is judged only by its length. */
function isInKnownLanguage(text: string): boolean {
  if (/\p{sc=Han}/u.test(text)) return !/[\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/u.test(text);
  const foreign = /(?![a-z])\p{L}|\b(?:und|wenn|der|les|pour|quand|cuando|para|quando|een)\b/giu;
  return (text.match(foreign) ?? []).length < 2;
}

/** Whether a model picks the item by its description. The rest load always, by path or by name. */
export function isChosenByModel({ item, typed }: PageSubject): boolean {
  if (item.kind === "rule") return activationOf(item.fields) === "auto";
  return (item.kind === "skill" || item.kind === "agent") && asText(typed["disable-model-invocation"]) !== "true";
}

type Fault = Omit<Remark, "line">;

const MODEL = 'Say what it does, then "Use when …" and "Not for …", in the words that a request would have.';

function faultOf(subject: PageSubject): Fault | undefined {
  const { item, typed } = subject;
  const vague = (message: string, severity: Fault["severity"] = "warning"): Fault => {
    return { severity, rule: "vague-description", message, hint: MODEL };
  };
  const line = subject.source.split("\n")[(subject.lineOf("description") ?? 0) - 1] ?? "";
  const rest = /^description:[ \t]+[^\s"'|>].*?[ \t](#\S+)/i.exec(line.slice(0, LONGEST_READ))?.[1];
  if (rest && !item.description.includes(rest)) {
    const message = "YAML takes the # for a comment, so the description ends there";
    return { severity: "warning", rule: "cut-description", message, hint: "Put the value in quotes." };
  }
  if (/\bTODO:|^(?:TODO|TBD|FIXME)\b(?![ -]\w)/.test(item.description))
    return { severity: "warning", rule: "placeholder", message: "the description is still a placeholder", hint: MODEL };
  if (!isChosenByModel(subject)) return undefined;
  // A skill without one breaks the specification, and is reported for that.
  if (item.description === "")
    return item.kind === "skill" ? undefined : vague("there is no description to choose it by");

  const occasions = [typed.when_to_use, ...(item.kind === "skill" ? item.triggers : [])].filter(
    (one) => typeof one === "string",
  );
  const text = [item.description, ...occasions].join(". ").slice(0, LONGEST_READ).replace(/\s+/g, " ");
  const terms = termsOf(text).size;
  if (terms < FEWEST_TERMS) return vague("the description is too vague for a model to know when to use it");
  if (!isInKnownLanguage(text)) return undefined;
  const positive = text.replace(WHEN_NOT, (clause) => (/^(?:only|[仅僅])/i.test(clause) ? "when" : ""));
  const enough = item.kind === "agent" ? TERMS_FOR_A_SUBAGENT : TERMS_THAT_SUFFICE;
  if (occasions.length === 0 && positive.search(WHEN) < 0)
    return vague("the description does not say when to use it", terms < enough ? "warning" : "info");
  if (positive !== text) return undefined;
  const hint = 'Add a sentence such as "Not for …", naming the nearest task that it should leave alone.';
  return { severity: "info", rule: "no-boundary", message: "the description does not say when not to use it", hint };
}

export function checkDescription(subject: PageSubject): Remark[] {
  const fault = faultOf(subject);
  return fault ? [{ ...fault, line: subject.lineOf("description") }] : [];
}
