import { ALL_TOOLS, hub } from "../support/items.ts";
import { type Files, machine } from "../support/machine.ts";

export const CLAUDE = ".claude/settings.json";
export const HOOKS = ".loadout/hooks/hooks.yaml";
export const RULES = ".loadout/permissions.yaml";
export const GUARD = "guard:\n  event: PreToolUse\n  matcher: Bash\n  command: ./guard.sh\n  timeout: 4500\n";

/** A project whose hub lists these tools. */
export const project = (files: Files, targets = ALL_TOOLS) => machine({ ...hub(".loadout", targets), ...files });

export const entry = (matcher: string, ...commands: string[]) => ({
  matcher,
  hooks: commands.map((command) => ({ type: "command", command })),
});

export const commandsIn = (settings: any, event = "PreToolUse"): string[] =>
  (settings.hooks?.[event] ?? []).flatMap((one: any) => one.hooks.map(({ command }: any) => command));

export const lossesOf = (report: any, target?: string): string[] =>
  report.losses
    .filter((loss: any) => (target ?? loss.target) === loss.target)
    .map((loss: any) => `${loss.target} ${loss.field}`);
