import fc from "fast-check";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { type Effect, EFFECTS, parseRule, type Permissions, type Rule } from "../../src/hub/permissions.ts";
import { adapterText } from "../../src/targets/guards/adapter-text.ts";
import { GUARDED } from "../../src/targets/guards/tools.ts";
import { translate } from "../../src/targets/guards/translate.ts";
import { CLI, machine } from "../support/machine.ts";

type Lists = Record<Effect, string[]>;
type Decision = Effect | undefined;

const program: [string, string] = [process.execPath, CLI];

const glob = (pattern: string, text: string) =>
  new RegExp(`^${pattern.replace(/[.?+|]/g, "\\$&").replaceAll("*", ".*")}$`).test(text);
const wordsThenAny = (pattern: string, text: string) =>
  glob(pattern, text) || (pattern.endsWith(" *") && glob(pattern.slice(0, -2), text));
const strongest = (lists: Lists, covers: (words: string) => boolean) =>
  EFFECTS.find((effect) => lists[effect].some(covers));
const lastMatch = (map: Record<string, Effect>, command: string) =>
  Object.entries(map).findLast(([pattern]) => wordsThenAny(pattern.replaceAll("?", "*"), command))?.[1];

const claudeCovers = ({ pattern = "*" }: Rule, command: string) => wordsThenAny(pattern.replace(/:\*$/, " *"), command);

/** How each tool matches a simple command against its own rules, as seen in the real clients. */
const MODELS: Record<string, (lists: Lists, command: string) => Decision> = {
  "qwen-code": (lists, command) =>
    strongest(lists, (words) => {
      const { pattern = "*" } = parseRule(words);
      if (!pattern.includes("*")) return wordsThenAny(`${pattern} *`, command);
      return new RegExp(
        `^${pattern.replace(/[.?]/g, "\\$&").replace(/ ?\*/g, (star) => (star === "*" ? ".*" : "( .*)?"))}$`,
      ).test(command);
    }),
  "gemini-cli": (lists, command) =>
    strongest(lists, (words) => {
      const [{ commandRegex = "" }] = parse(words).rule as [{ commandRegex?: string }];
      expect(commandRegex, "it skips a rule that repeats a group").not.toMatch(/\)[*+?]/);
      return new RegExp(`^"(?:${commandRegex})`).test(JSON.stringify(command));
    }),
  codex: (lists, command) =>
    strongest(lists, (words) => wordsThenAny(`${JSON.parse(/\[.*\]/.exec(words)![0]).join(" ")} *`, command)),
};

const words = fc.array(fc.constantFrom("git", "gitk", "push", "-f", "a.b", "a=b", "a?b"), { maxLength: 2 });
const commands = fc.tuple(fc.constantFrom("git", "gitk", "rm"), words).map((parts) => parts.flat().join(" "));
const patterns = fc
  .tuple(commands, fc.constantFrom("", " *", " *", ":*", "*", " * -f", " *.b", "* -f *"))
  .map((parts) => parts.join(""));
const rules = fc
  .array(fc.oneof({ weight: 12, arbitrary: patterns.map((one) => `Bash(${one})`) }, fc.constant("Bash")), {
    maxLength: 3,
  })
  .map((texts) => texts.map((text) => parseRule(text)));
const hubs: fc.Arbitrary<Permissions> = fc.record({ allow: rules, ask: rules, deny: rules });
const ownMaps = fc
  .tuple(
    fc.constantFrom<Effect>(...EFFECTS),
    fc.array(fc.tuple(patterns, fc.constantFrom<Effect>(...EFFECTS)), { maxLength: 2 }),
  )
  .map(([rest, entries]) => Object.fromEntries([["*", rest], ...entries]) as Record<string, Effect>);

test.for(GUARDED.filter(({ adapter }) => adapter))(
  "$id allows nothing more than the hub, and reports each deny or ask that it lacks",
  async (tool) => {
    // The adapter is the real one. Its tests of a rule are the same for every tool, so these two stand for all.
    const hosts = GUARDED.filter(({ form }) => form === "plugin");
    const m = machine(
      Object.fromEntries(hosts.map((host) => [`${host.id}.mjs`, adapterText({ program }, host, "user")])),
    );
    const [opencode, pi] = await Promise.all(hosts.map(({ id }) => import(m.path(`${id}.mjs`))));
    let beforeCall!: (event: object, session: object) => Promise<{ reason: string } | undefined>;
    pi.plugin("permissions")({ on: (_: string, handler: typeof beforeCall) => (beforeCall = handler) });
    const session = { cwd: m.project, sessionManager: { getSessionId: () => "id" } };
    const seen = new Set<Decision>();

    const property = fc.asyncProperty(
      hubs,
      fc.constantFrom("user", "project"),
      ownMaps,
      fc.array(commands, { minLength: 12, maxLength: 12 }),
      async (hub, scope, own, lines) => {
        const { said, checks, losses } = translate(hub, tool, scope);
        const lists = Object.fromEntries(
          EFFECTS.map((effect) => [effect, said.flatMap((one) => (one.effect === effect ? one.words : []))]),
        ) as Lists;
        m.write({ "loadout.permissions": JSON.stringify({ ...checks, bash: lists }) });
        const config = { permission: { bash: own } };
        if (tool.id === "opencode") await (await opencode.plugin("permissions")({})).config(config);

        for (const command of lines) {
          const refusal = await beforeCall({ toolName: "bash", input: { command } }, session);
          const checked: Decision = refusal && (refusal.reason.startsWith("Denied") ? "deny" : "ask");
          const theirs = tool.id === "opencode" ? lastMatch(own, command) : undefined;
          const native =
            tool.id === "opencode" ? lastMatch(config.permission.bash, command) : MODELS[tool.id]?.(lists, command);
          const actual = EFFECTS.find((effect) => effect === checked || effect === native);
          const wanted = EFFECTS.find((effect) => hub[effect].some((rule) => claudeCovers(rule, command)));
          seen.add(actual);
          if (theirs === "deny") expect(actual, command).toBe("deny");
          if (actual === "allow" && theirs !== "allow") expect(wanted, command).toBe("allow");
          // After a deny of the user's own in OpenCode, their later rules still win over an ask.
          if (!wanted || wanted === "allow" || (wanted === "ask" && theirs && Object.values(own).includes("deny")))
            continue;
          const isReported = losses.some(
            ({ effect, rule, reason }) =>
              effect === wanted && claudeCovers(rule, command) && reason.endsWith("not written"),
          );
          if (!isReported) expect(["deny", wanted], command).toContain(actual);
        }
      },
    );
    await fc.assert(property, { seed: 7, numRuns: 300 });
    expect(seen.has("allow")).toBe(["qwen-code", "gemini-cli", "opencode"].includes(tool.id));
  },
);
