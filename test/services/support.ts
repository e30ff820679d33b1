import { fileURLToPath } from "node:url";
import { stringify } from "yaml";
import { runtimeOn } from "../runtime/support.ts";
import { type Files, machine } from "../support/machine.ts";

const SERVER = fileURLToPath(new URL("server.mjs", import.meta.url));

/** A user hub with these servers. One without a `url` is server.mjs, with `extra` for more tools. */
export function hubWith(servers: Record<string, any>, files: Files = {}) {
  const m = machine({ "~/flags/events": "", ...files });
  const entries = Object.entries(servers).map(([name, { extra = [], env, ...keys }]) => {
    const program = {
      command: process.execPath,
      args: [SERVER, name, ...extra],
      env: { FLAGS: m.path("~/flags"), ...env },
    };
    return [name, { ...(!keys.url && program), ...keys }];
  });
  m.write({ "~/.loadout/mcp/servers.yaml": stringify(Object.fromEntries(entries)) });
  const runtime = runtimeOn(m);
  const begin = (options = {}) => runtime.begin("test", options);
  return {
    m,
    runtime,
    begin,
    events: () => m.read("~/flags/events").split("\n").filter(Boolean),
    set: (flag: string) => m.write({ [`~/flags/${flag}`]: "" }),
    clear: (flag: string) => m.remove(`~/flags/${flag}`),
    async ask(name: string, tool = "who", run = begin()) {
      const { content } = (await runtime.servers.call(name, tool, {}, run)) as any;
      return JSON.parse(content[0].text);
    },
  };
}

/** For what comes back by itself. */
export const SOON = { timeout: 15_000, interval: 50 };

const ANSWERS = `require("readline").createInterface({input: process.stdin}).on("line", (line) => {
  const { id } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: { ok: true } }));
})`;
/** The files of a callable skill that answers `{ok: true}`. */
export const skill = (name: string, dependencies: string[]) => ({
  [`~/.loadout/skills/${name}/skill.yaml`]: stringify({
    type: "subprocess",
    command: [process.execPath, "main.cjs"],
    dependencies,
  }),
  [`~/.loadout/skills/${name}/main.cjs`]: ANSWERS,
  "~/.loadout/loadout.yaml": "runtime: {sandbox: off}",
});
