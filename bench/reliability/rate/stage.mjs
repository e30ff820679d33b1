import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { Agent, createServer, request } from "node:http";
import { text } from "node:stream/consumers";
import { environmentOf, FailedRun, makeSandbox } from "../../measure.mjs";
import { loadout } from "../../programs.mjs";
import { startRedis } from "../../redis-server.mjs";
import { writeFiles } from "../../skills.mjs";

export const RPM = 1200;
const TOKEN = "a-token-for-the-benchmark";
const REPLY = JSON.stringify({
  choices: [{ message: { role: "assistant", content: "Hello" }, finish_reason: "stop" }],
  usage: { prompt_tokens: 1, completion_tokens: 1 },
});

/** A Redis, a provider that counts what reaches it, and pairs of daemons with homes of their own, while `use` runs. */
export async function onStage(use) {
  const redis = await startRedis();
  const agent = new Agent({ keepAlive: true });
  const started = [];
  let heard = 0;
  const provider = createServer({ keepAliveTimeout: 600_000 }, (incoming, response) => {
    heard += 1;
    incoming.resume().on("end", () => response.writeHead(200, { "content-type": "application/json" }).end(REPLY));
  });
  await once(provider.listen(0, "127.0.0.1"), "listening");
  const free = { type: "openai-compatible", base_url: `http://127.0.0.1:${provider.address().port}`, max_retries: 0 };
  const providers = {
    free,
    limited: { ...free, rate_limit: { rpm: RPM } },
    ample: { ...free, rate_limit: { rpm: 6e6 } },
  };

  /** Gives the function that sends one request, and resolves to its status and milliseconds. */
  async function daemon(more) {
    const { root, home } = makeSandbox();
    writeFiles(home, [{ path: ".loadout/api/bench.yaml", body: JSON.stringify(providers) }]);
    const args = [loadout().script, "start", "--port", "0", "--no-health", "--json"];
    const env = { ...environmentOf(home), LOADOUT_TOKEN: TOKEN, ...more };
    const child = spawn(process.execPath, args, { cwd: home, env, stdio: ["ignore", "pipe", "ignore"] });
    started.push({ child, root });
    const { url } = await new Promise((done, fail) => {
      let said = "";
      child.stdout.on("data", (chunk) => (said += chunk).endsWith("\n}\n") && done(JSON.parse(said)));
      child.on("exit", () => fail(new FailedRun(`a daemon ended: ${said}`)));
    });
    const options = { agent, method: "POST", headers: { authorization: `Bearer ${TOKEN}` } };
    return async (name) => {
      const body = JSON.stringify({ model: `${name}/m`, messages: [{ role: "user", content: "Hi" }] });
      const startedAt = performance.now();
      const [response] = await once(request(`${url}/v1/chat/completions`, options).end(body), "response");
      await text(response);
      return { status: response.statusCode, ms: performance.now() - startedAt };
    };
  }

  try {
    const pair = (more) => Promise.all([daemon(more), daemon(more)]);
    const [apart, sharing] = await Promise.all([pair(), pair({ LOADOUT_REDIS_URL: redis.url })]);
    return await use({ apart, sharing, redis, heard: () => heard });
  } finally {
    agent.destroy();
    for (const { child, root } of started) {
      if (child.kill()) await once(child, "exit");
      rmSync(root, { recursive: true, force: true });
    }
    provider.close().closeAllConnections();
    await redis.remove();
  }
}
