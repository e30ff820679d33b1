// Preloaded into each Node process of a skill with network permissions. Later Nodes read the proxy's variables themselves.
import http from "node:http";
import https from "node:https";
import { isMainThread } from "node:worker_threads";

const proxy = process.env.HTTPS_PROXY;
if (proxy && isMainThread && !process.allowedNodeEnvironmentFlags.has("--use-env-proxy")) {
  const { ProxyAgent, setGlobalDispatcher } = require("undici") as typeof import("undici");
  const { HttpProxyAgent } = require("http-proxy-agent") as typeof import("http-proxy-agent");
  const { HttpsProxyAgent } = require("https-proxy-agent") as typeof import("https-proxy-agent");
  setGlobalDispatcher(new ProxyAgent(proxy));
  http.globalAgent = new HttpProxyAgent(proxy);
  Object.assign(https, { globalAgent: new HttpsProxyAgent(proxy) });
}
