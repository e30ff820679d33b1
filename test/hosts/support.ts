import { afterAll } from "vitest";
import { Hosts } from "../../src/runtime/hosts/hosts.ts";
import { Injection } from "../../src/system/injection.ts";
import { Span } from "../../src/system/trace.ts";
import { failureOf } from "../support/failures.ts";
import { hostOf } from "../support/host.ts";
import { type Files, Machine } from "../support/machine.ts";

export const SANDBOXED = ["bwrap", "/usr/bin/python3", "curl"];

/** A Python skill whose `execute` has this body. */
export const python = (body: string, top = "") =>
  `import os, sys\nfrom loadout import *\n${top}\nclass It(Skill):\n    def execute(self, **input):\n${body.replace(/^/gm, "        ")}\n`;

/** Skills that run the code in their input, so that one warm process serves a whole table. */
export const EVALUATING = {
  python: {
    "main.py": python(
      `scope = {**globals(), "self": self}\nexec("def run():\\n " + input["code"].replace("\\n", "\\n "), scope)\nreturn scope["run"]()`,
    ),
  },
  node: {
    "main.mjs": `import * as sdk from "loadout/skill";
      import { createRequire } from "node:module";
      const AsyncFunction = (async () => {}).constructor;
      export class It extends sdk.Skill {
        execute({ code }) {
          return new AsyncFunction("sdk", "require", code).call(this, sdk, createRequire(import.meta.url));
        }
      }`,
  },
};

/** A machine and its hosts, for all the tests of a file. */
export function rig(files: Files = {}, capacity = {}) {
  const m = new Machine(files);
  const hosts = new Hosts(capacity);
  const host = hostOf(m);
  afterAll(async () => {
    await hosts.close(0);
    m.dispose();
  });
  let count = 0;

  /** Its type and module come from its first file, unless it has a `command`. */
  function skill(code: Files, more: any = {}) {
    const name = `s${++count}`;
    const hubDir = m.path("~/.loadout");
    const folder = `${hubDir}/skills/${name}`;
    m.write(
      Object.fromEntries(Object.entries({ "skill.yaml": "", ...code }).map(([at, text]) => [`${folder}/${at}`, text])),
    );
    const [module = ""] = Object.keys(code);
    const spec = {
      item: `skill/${name}`,
      file: `${folder}/skill.yaml`,
      type: more.command ? "subprocess" : module.endsWith(".py") ? "python" : "node",
      folder,
      hubDir,
      roots: [folder, hubDir],
      module,
      env: {},
      project: m.project,
      sandbox: "off",
      concurrency: 1,
      revision: "1",
      ...more,
      permissions: { read: [], write: [], network: [], ...more.permissions },
    };
    const records: any[] = [];
    const begin = (signal = new AbortController().signal): any => ({
      span: new Span((record) => records.push(record), spec.item, "execute"),
      signal,
      injection: new Injection(),
      warnings: [],
    });
    const call = (input = {}, { on = host, ...options }: any = {}): Promise<any> =>
      hosts.execute(on, spec, {
        input,
        config: {},
        timeout: 60_000,
        run: begin(),
        callback: async () => ({}),
        ...options,
      });
    return {
      spec,
      records,
      begin,
      call,
      load: (preparation?: any, on = host) => hosts.load(on, spec, begin(), preparation),
      failure: (input = {}, options = {}) => failureOf(call(input, options)),
      logs: () => records.map(({ message }) => message),
    };
  }
  return { m, hosts, host, skill };
}
