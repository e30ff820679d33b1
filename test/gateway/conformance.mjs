import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parse } from "yaml";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const SUITE = here("../clients/node_modules/@modelcontextprotocol/conformance");
const TOKEN = "conformance-token";
export const REVISIONS = ["2025-11-25", "2026-07-28"];

/** The suite cannot send a token. This adds it, and passes everything else on as it came, `Host` included. */
async function withToken(url) {
  const proxy = createServer((incoming, outgoing) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${TOKEN}` };
    const onward = request(url + incoming.url, { method: incoming.method, headers, agent: false }, (reply) => {
      outgoing.writeHead(reply.statusCode, reply.headers).flushHeaders();
      reply.pipe(outgoing);
    });
    onward.on("error", () => outgoing.destroy());
    outgoing.on("close", () => onward.destroy());
    incoming.pipe(onward);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  return proxy;
}

function tally(revision, results) {
  const required = parse(readFileSync(join(SUITE, "requirements", `${revision}.yaml`), "utf8")).server;
  const faultsOf = (scenario) => {
    const folder = readdirSync(results).find((name) => name.replace(/^server-|-\d{4}-\d\d-\d\dT.*$/g, "") === scenario);
    const checks = folder ? JSON.parse(readFileSync(join(results, folder, "checks.json"), "utf8")) : [];
    const faults = checks.filter(({ status }) => status === "FAILURE" || status === "WARNING");
    return checks.some(({ status }) => status === "SUCCESS") || faults.length > 0
      ? faults.map(({ errorMessage }) => errorMessage)
      : ["no check ran"];
  };
  const failed = required.flatMap((scenario) =>
    faultsOf(scenario).length > 0 ? `${scenario}: ${faultsOf(scenario).join("; ")}` : [],
  );
  return { passed: required.length - failed.length, total: required.length, failed };
}

async function runRevision(revision, node, upstreamEra) {
  const home = mkdtempSync(join(tmpdir(), "loadout-conformance-"));
  const options = { cwd: home, env: { HOME: home, PATH: dirname(process.execPath), LOADOUT_TOKEN: TOKEN } };
  const server = { command: process.execPath, args: [here("servers/conformance.mjs"), upstreamEra], share: "user" };
  mkdirSync(join(home, ".loadout/mcp"), { recursive: true });
  writeFileSync(join(home, ".loadout/mcp/servers.yaml"), JSON.stringify({ upstream: server }));
  const daemon = spawn(process.execPath, [here("../../dist/loadout.cjs"), "start", "--port", "0", "--json"], options);
  const exited = once(daemon, "exit");
  let [log, proxy] = [""];
  daemon.stderr.on("data", (chunk) => (log += chunk));
  try {
    proxy = await withToken(JSON.parse(await once(daemon.stdout, "data")).url);
    const url = `http://127.0.0.1:${proxy.address().port}/mcp/upstream`;
    const args = ["server", "--url", url, "--requirements", revision, "--output-dir", join(home, "results")];
    await once(spawn(node, [join(SUITE, "dist/index.js"), ...args], { ...options, stdio: "ignore" }), "exit");
    return { ...tally(revision, join(home, "results")), upstreams: log.match(/\] started, with/g)?.length };
  } finally {
    proxy?.close().closeAllConnections();
    daemon.kill();
    await exited;
    rmSync(home, { recursive: true, force: true });
  }
}

/**
 * Runs the official suite through the gateway, with a daemon for each revision and one upstream process for all of its
 * scenarios. A warning counts as a failure. `node` has to be 22 or later. `upstreamEra` is legacy, modern or both.
 */
export async function runConformance({ node = process.execPath, upstreamEra = "both", revisions = REVISIONS } = {}) {
  const results = {};
  for (const revision of revisions) results[revision] = await runRevision(revision, node, upstreamEra);
  return results;
}
