import { nameKey } from "../hub/callables/types.ts";
import type { Skill } from "../hub/items.ts";
import { didYouMean } from "../hub/schema.ts";
import { objectIn } from "../models/wire/cursor.ts";
import { callsIn } from "../models/wire/media.ts";
import { traced } from "../runtime/outcome.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { inParallel } from "../system/parallel.ts";
import { RunError } from "../system/run-errors.ts";
import type { Run } from "../system/run.ts";
import { unique } from "../system/values.ts";
import { modelFor, noModel, openLead } from "./lead.ts";
import type { Step } from "./steps.ts";
import { RunFolder } from "./store/run-folder.ts";
import { bareName } from "./tools/skills.ts";
import type { Agent } from "./types.ts";

const AT_ONCE = 4;
/** Of other skills' triggers. */
const MOST_BORROWED = 10;
const UNRELATED = ["What is 17 times 23?", "Good morning!", "Name the longest river in Africa."];

interface EvalRequest {
  name: string;
  model?: string;
  /** Beside the skill's own triggers. */
  phrases?: string[];
  /** Phrases that should not trigger it. With these, no others are borrowed. */
  not?: string[];
  signal?: AbortSignal;
}

/** Most skills have no `trigger`, and many quote such phrases in their description. */
const triggersOf = ({ triggers, description }: Skill) =>
  triggers.length > 0
    ? triggers
    : [...description.matchAll(/["“「]([^"”」]{2,100})["”」]/g)].map(([, phrase]) => phrase!.replace(/[,.]$/, ""));

/** The skills that the model's first reply reaches for. Nothing is run. */
async function chosenFor({ model, context }: Agent, phrase: string, run: Run): Promise<string[]> {
  const steps: Step[] = [{ kind: "prompt", text: phrase }];
  const tokens = context.fixed + (await context.tokensOf(steps));
  const answer = await model.ask(
    { ...context.requestFor(steps), tokens, left: Math.max(1, context.window - tokens) },
    "eval",
    run,
  );
  if (answer.failure) throw model.errorOf(answer.failure);
  return callsIn(answer.reply.parts).flatMap(({ name, input }) => {
    const loaded = name === "load_skill" ? objectIn(input)?.name : /^skill__(.+)/.exec(name)?.[1];
    return typeof loaded === "string" ? bareName(loaded) : [];
  });
}

/** Puts each phrase to the model with the prompt and the tools of a real run, so the skill has its real rivals. */
export function evalSkill(runtime: Runtime, { name: typed, phrases = [], not = [], ...options }: EvalRequest) {
  const model = modelFor(runtime, options.model);
  if (model === undefined) throw noModel();
  return traced(runtime, `skill eval ${typed}`, options, async (run) => {
    const lead = await openLead(runtime, { model }, new RunFolder(runtime.host), run);
    const { skills } = lead.session.outfit;
    const skill = skills.find((one) => nameKey(one.name) === nameKey(bareName(typed)));
    if (!skill?.isListed) {
      const hint = didYouMean(
        typed,
        skill ? [] : skills.map(({ name }) => name),
        "It may be off, manual or behind a search.",
      );
      throw new RunError("NotFoundError", `the model is offered no skill named ${typed}`, { hint });
    }
    const should = unique([...triggersOf(skill), ...phrases]).filter((phrase) => !not.includes(phrase));
    if (should.length === 0)
      throw new RunError("ConfigError", `${skill.id} has no trigger phrases`, {
        path: skill.file,
        hint: "List them under `trigger`, or pass `--phrase`.",
      });
    const borrowed = skills
      .flatMap((other) => (other === skill ? [] : triggersOf(other).slice(0, 2)))
      .slice(0, MOST_BORROWED);
    const shouldNot = unique(not.length > 0 ? not : [...borrowed, ...UNRELATED]).filter(
      (phrase) => !should.includes(phrase),
    );
    const cases = await inParallel(
      [...should, ...shouldNot],
      async (phrase) => {
        const chosen = await chosenFor(lead, phrase, run);
        const [expected, triggered] = [
          should.includes(phrase),
          chosen.some((name) => nameKey(name) === nameKey(skill.name)),
        ];
        return { phrase, expected, triggered, hit: expected === triggered, chosen };
      },
      AT_ONCE,
    );
    const hits = cases.filter(({ hit }) => hit).length;
    return { skill: skill.name, model, hits, misses: cases.length - hits, cases };
  });
}
