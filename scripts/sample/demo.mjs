// The desktop app's demo: the sample machine, with a daemon, two scripted providers and a few real runs.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { CLI } from "../root.mjs";
import { demoFiles } from "./demo-files.mjs";
import { startProvider } from "./demo-provider.mjs";
import { createSampleMachine } from "./machine.mjs";
import { transcripts } from "./transcripts.mjs";

/** The machine's keychain and the default addresses are no part of the sample. */
const CLOSED_OFF = { LOADOUT_KEYCHAIN: "off", LOADOUT_COLLECTIONS: "", LOADOUT_MCP_REGISTRY: "" };

const report = (harbour) => ["skill", "call", "tide-report", "--harbour", harbour];
const RUNS = [
  { args: report("BRS") },
  { args: ["skill", "call", "read-levels", "--harbour", "DVR"] },
  { args: report("Atlantis"), code: 1 },
  { args: ["agent", "run", "How are the tides at BRS?", "--model", "steady", "--yes"] },
  { args: report("DVR") },
];

/**
 * Needs a build. The providers run in this process, so a command that calls one has to be awaited: use `run`.
 * `link(route)` gives a new one-time link, and `close()` ends everything and removes the machine.
 */
export async function startDemo() {
  const providers = await Promise.all([["pilot-large", "pilot-small"], ["pilot-small"]].map(startProvider));
  const [scripted, standby] = providers.map(({ url }) => url);
  const machine = createSampleMachine((project) => ({
    ...transcripts(project, true),
    ...demoFiles({ scripted, standby }),
  }));
  Object.assign(machine.env, CLOSED_OFF);

  const running = new Map();
  function start(args, { env, stdio = ["ignore", "pipe", "pipe"] } = {}) {
    const child = spawn(process.execPath, [CLI, ...args], {
      cwd: machine.project,
      env: { ...machine.env, ...env },
      stdio,
    });
    running.set(
      child,
      once(child, "exit").finally(() => running.delete(child)),
    );
    return child;
  }

  async function run(args, expected = 0) {
    const child = start([...args, "--json"]);
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), running.get(child)]);
    if (code !== expected) throw new Error(`loadout ${args.join(" ")} ended with ${code}:\n${stdout}${stderr}`);
    return JSON.parse(stdout);
  }

  async function close() {
    for (const child of running.keys()) child.kill();
    await Promise.all(running.values());
    // An open page or a command may have had another daemon start since.
    await run(["stop"]).catch(() => {});
    for (const provider of providers) provider.close();
    machine.remove();
  }

  try {
    const daemon = start(["start", "--port", "0", "--json"], { stdio: ["ignore", "pipe", "ignore"] });
    await Promise.race([once(daemon.stdout, "data"), running.get(daemon)]);
    for (const { args, code } of RUNS) await run(args, code);
  } catch (error) {
    await close();
    throw error;
  }
  const link = async (route = "#/welcome") => (await run(["ui"])).url + route;
  return { machine, start, run, link, close };
}
