import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { PARTS } from "./reliability/launch.mjs";

const USAGE =
  "npm run bench -- [--runs N] [--no-peers] [--care] [--search] [--gateway] [--proxy] [--runtime] [--agent] [--ui] [--toole FILE] [--node PROGRAM]\n" +
  `       npm run bench -- --reliability [${PARTS.join("|")}...] [--scale FRACTION] [--seed N]`;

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
    const { values, positionals } = parseArgs({
      allowPositionals: true,
      options: {
        runs: { ...text, default: "5" },
        "no-peers": flag,
        care: flag,
        search: flag,
        gateway: flag,
        proxy: flag,
        runtime: flag,
        agent: flag,
        ui: flag,
        reliability: flag,
        scale: { ...text, default: "1" },
        seed: { ...text, default: "1" },
        toole: text,
        node: text,
      },
    });
    if (!/^[1-9]\d*$/.test(values.runs)) throw new Error(`"${values.runs}" is not a number of runs.`);
    const stray = positionals.find((part) => !values.reliability || !PARTS.includes(part));
    if (stray !== undefined) throw new Error(`"${stray}" is no part of --reliability.`);
    if (!(Number(values.scale) > 0)) throw new Error(`"${values.scale}" is not a scale.`);
    if (!/^\d+$/.test(values.seed)) throw new Error(`"${values.seed}" is not a seed.`);
    const isAll = !["care", "search", "gateway", "proxy", "runtime", "agent", "ui", "reliability"].some(
      (part) => values[part],
    );
    return {
      runs: Number(values.runs),
      withPeers: !values["no-peers"],
      withSyncs: isAll,
      withCare: (isAll && !values["no-peers"]) || values.care,
      withSearch: isAll || values.search,
      withGateway: isAll || values.gateway,
      withProxy: isAll || values.proxy,
      withRuntime: isAll || values.runtime,
      withAgent: isAll || values.agent,
      withApp: isAll || values.ui,
      reliability: positionals.length > 0 ? positionals : isAll || values.reliability ? PARTS : [],
      scale: Number(values.scale),
      seed: Number(values.seed),
      toole: existing(values.toole),
      node: existing(values.node),
    };
  } catch (error) {
    console.error(`${error.message}\nUsage: ${USAGE}`);
    return process.exit(2);
  }
}
