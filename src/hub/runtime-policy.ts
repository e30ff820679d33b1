import * as v from "valibot";
import { Disk } from "../system/disk.ts";
import { lineOfKey } from "../system/edit/config.ts";
import { readYaml } from "../system/edit/yaml.ts";
import { blaming, type Problem } from "../system/errors.ts";
import { LOG_LEVELS, type LogLevel } from "../system/trace.ts";
import { append, isFields, valueAt } from "../system/values.ts";
import { share } from "./canary.ts";
import type { Site } from "./locate.ts";
import { check, FieldError, flag, type KeyPath, oneOf, ours, seconds, text, tokenCount, withLine } from "./schema.ts";
import { CC_SWITCH_SECTIONS, isCcSwitchFile, settingsPath, withoutForeignKeys } from "./settings-file.ts";

/** From loose to strict. */
const SANDBOX_MODES = ["off", "auto", "required"] as const;
export type SandboxMode = (typeof SANDBOX_MODES)[number];

/** `runtime` in loadout.yaml, under the file's own keys. */
export interface RuntimePolicy {
  log_level: LogLevel;
  /** Caps every model's window. */
  context_window_limit?: number;
  auto_compaction: boolean;
  /** The share of the window at which values are compacted. */
  compaction_threshold: number;
  /** A model, or `mcp://NAME` for a server or a capability. */
  summarizer?: string;
  fallback_prompt?: string;
  enable_cache: boolean;
  /** Seconds. */
  cache_ttl: number;
  sandbox: SandboxMode;
}

const DEFAULTS: RuntimePolicy = {
  log_level: "info",
  auto_compaction: true,
  compaction_threshold: 0.8,
  enable_cache: true,
  cache_ttl: 3600,
  sandbox: "auto",
};

const renamed = (names: Record<string, string>) =>
  v.pipe(
    text,
    v.transform((value) => names[value.toLowerCase()] ?? value),
  );

const KEYS = {
  log_level: v.pipe(renamed({ warn: "warning" }), oneOf(LOG_LEVELS)),
  context_window_limit: tokenCount,
  auto_compaction: flag,
  compaction_threshold: v.pipe(share, v.minValue(0.01, "a share of the window, such as 0.8")),
  summarizer: text,
  fallback_prompt: text,
  enable_cache: flag,
  cache_ttl: seconds,
  sandbox: v.pipe(renamed({ false: "off" }), oneOf(SANDBOX_MODES)),
};
const schema = ours(KEYS);

export interface StatedPolicy {
  policy: Partial<RuntimePolicy>;
  path: string;
  /** Keys in the sections of a cc-switch.yaml that are not ours. */
  ignored: Problem[];
  lineOf(key: keyof RuntimePolicy): number | undefined;
}

/** What one hub says. It is checked here and not with the other settings, since a slip in it must not stop a sync. */
export function readPolicy(site: Site): StatedPolicy {
  const path = settingsPath(site);
  const source = blaming(path, () => new Disk(site.root).text(path) ?? "");
  const lineOf = (at: KeyPath) => lineOfKey("yaml", source, at);
  const places = new Map<string, KeyPath>();
  const stated: StatedPolicy = { policy: {}, path, ignored: [], lineOf: (key) => lineOf(places.get(key) ?? []) };
  const sections = ["runtime", ...(isCcSwitchFile(path) ? CC_SWITCH_SECTIONS : [])];

  function take(section: string, raw: unknown): void {
    const { own, ignored } =
      section.toLowerCase() !== "runtime" && isFields(raw)
        ? withoutForeignKeys(raw, Object.keys(KEYS), path, (at) => lineOf([section, ...at]))
        : { own: raw, ignored: [] };
    append(stated.ignored, ignored);
    for (const [key, value] of Object.entries(check(schema, own, [section]))) {
      const other = places.get(key);
      if (other && valueAt(stated.policy, [key]) !== value)
        throw new FieldError([section, key], `${key} has another value under ${other[0]}`, "Keep one of them.");
      places.set(key, [section, key]);
      Object.assign(stated.policy, { [key]: value });
    }
  }

  blaming(path, () => {
    for (const [key, raw] of Object.entries(readYaml(source).value))
      if (sections.includes(key.toLowerCase())) withLine(lineOf, () => take(key, raw));
  });
  return stated;
}

/** A project's keys win over the user's, but it can only tighten the sandbox. With `--config` there is just one hub. */
export function runtimePolicy(sites: Site[]): RuntimePolicy {
  const [first = {}, project = {}] = sites.map((site) => readPolicy(site).policy);
  const own = { ...DEFAULTS, ...first };
  const strictness = Math.max(...[own.sandbox, project.sandbox ?? "off"].map((mode) => SANDBOX_MODES.indexOf(mode)));
  return { ...own, ...project, sandbox: SANDBOX_MODES[strictness]! };
}
