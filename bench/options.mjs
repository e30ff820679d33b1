import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";

const USAGE =
  "npm run bench -- [--runs N] [--no-peers] [--search] [--gateway] [--proxy] [--runtime] [--agent] [--ui] [--toole FILE] [--node PROGRAM]";

function existing(path) {
  if (path === undefined) return undefined;
  // npm runs a script in the package's folder.
  const whole = resolve(process.env.INIT_CWD ?? ".", path);
  if (!existsSync(whole)) throw new Error(`${whole} is not there.`);
  return whole;
}

export function readOptions() {
  try {
    const [flag, text] = [{ type: "boolean" }, { type: "string" }];
    const { values } = parseArgs({
      options: {
        runs: { ...text, default: "5" },
        "no-peers": flag,
        search: flag,
        gateway: flag,
        proxy: flag,
        runtime: flag,
        agent: flag,
        ui: flag,
        toole: text,
        node: text,
      },
    });
    if (!/^[1-9]\d*$/.test(values.runs)) throw new Error(`"${values.runs}" is not a number of runs.`);
    const isAll = !values.search && !values.gateway && !values.proxy && !values.runtime && !values.agent && !values.ui;
    return {
      runs: Number(values.runs),
      withPeers: !values["no-peers"],
      withSyncs: isAll,
      withSearch: isAll || values.search,
      withGateway: isAll || values.gateway,
      withProxy: isAll || values.proxy,
      withRuntime: isAll || values.runtime,
      withAgent: isAll || values.agent,
      withApp: isAll || values.ui,
      toole: existing(values.toole),
      node: existing(values.node),
    };
  } catch (error) {
    console.error(`${error.message}\nUsage: ${USAGE}`);
    return process.exit(2);
  }
}
