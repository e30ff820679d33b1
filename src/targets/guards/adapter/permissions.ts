import { readFileSync } from "node:fs";
import { callsOf } from "./calls.ts";
import { thisTool } from "./header.ts";
import { besideAdapter, spellingsOf } from "./paths.ts";
import { readShell } from "./shell.ts";
import type { Call, Check, Checks, Payload, ShellUse, Verdict } from "./types.ts";

export const whole = (source: string) => new RegExp(`^(?:${source})$`, "s");

export const readChecks = () => JSON.parse(readFileSync(besideAdapter(thisTool.checksFile), "utf8")) as Checks;

/** Where a shell call asks to be run, in the words of Codex and OpenCode, Gemini CLI and Qwen Code. */
const folderOf = ({ input }: Call) =>
  [input.workdir, input.dir_path, input.directory].find((folder) => typeof folder === "string") ?? "";

function pathsIn({ name, input }: Call, shell: ShellUse | undefined, tools: RegExp): string[] {
  if (shell) return [...(tools.test("Read") ? shell.Read : []), ...(tools.test("Write") ? shell.Write : [])];
  const named = tools.test(name) ? [input.file_path, input.notebook_path, input.path, input.paths] : [];
  return named.flat().filter((path) => typeof path === "string");
}

function covers(check: Check, call: Call, shell: ShellUse | undefined, payload: Payload): boolean {
  const tools = whole(check.tool);
  if (check.path) {
    const pattern = whole(check.path);
    const looksAbove = check.path.startsWith(String.raw`\.\./`);
    const isCovered = (path: string) => (looksAbove || !/^\.\.(?:\/|$)/.test(path)) && pattern.test(path);
    return pathsIn(call, shell, tools).some((path) => spellingsOf(path, check.from, payload).some(isCovered));
  }
  if (![call, call.through].some((one) => one && tools.test(one.name))) return false;
  const { command = "", url = "" } = call.input;
  if (check.command) {
    const pattern = whole(check.command);
    return [command, ...(shell?.commands ?? [])].some((one) => pattern.test(one));
  }
  if (check.host) return URL.canParse(url) && whole(check.host).test(new URL(url).hostname.replace(/\.$/, ""));
  return true;
}

/** Tests a call against the hub's denies and asks. */
export function checkPermissions(payload: Payload): Verdict {
  const { deny, ask } = readChecks();
  const hints = [...deny, ...ask].map(({ rule }) => rule).join(" ");
  const calls = callsOf(payload, hints).map((call) => ({
    call,
    shell: call.name === "Bash" ? readShell(String(call.input.command), folderOf(call)) : undefined,
  }));
  const applies = (check: Check) => calls.some(({ call, shell }) => covers(check, call, shell, payload));
  const denied = deny.find(applies);
  if (denied) return { block: `Denied by the permission rule ${denied.rule}.` };
  const asked = ask.find(applies);
  return asked ? { ask: `The permission rule ${asked.rule} needs the user's approval.` } : {};
}
