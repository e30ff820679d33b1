import { join } from "node:path";
import { ROOT } from "../root.mjs";
import { ensureInstalled } from "./install.mjs";

export const PEERS = join(ROOT, "bench", "peers");
export const GATEWAY_PACKAGES = join(ROOT, "bench", "gateway", "packages");
const PROXY_PACKAGES = join(ROOT, "bench", "proxy", "packages");

export const ensureTools = () => ensureInstalled("the build and test tools", ROOT);

export const ensurePeers = () => ensureInstalled("ruler, rulesync and skills", PEERS);

export const ensureGatewayPackages = () => ensureInstalled("six MCP servers, mcp-hub and mcporter", GATEWAY_PACKAGES);

export const ensureProxyPackages = () => ensureInstalled("@musistudio/llms", PROXY_PACKAGES);

/**
 * The clients have no lock file, because npm would leave out the binaries of any platform that the registry at hand
 * does not carry. Two of them put their binary in place in an install script.
 */
export const ensureClients = () =>
  ensureInstalled("the real clients, a large download", join(ROOT, "test", "clients"), [
    "@anthropic-ai/claude-code",
    "opencode-ai",
  ]);

/** The command for a program in `node_modules`, run by this Node whatever `PATH` says. */
export const tool = (path, ...args) => [process.execPath, join(ROOT, "node_modules", path), ...args];
