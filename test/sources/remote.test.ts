import { expect, test } from "vitest";
import { searchRemote } from "../../src/library/remote/search.ts";
import { readServerJson } from "../../src/library/remote/server-json.ts";
import type { Host } from "../../src/system/host.ts";
import { hub, json, skill } from "../support/items.ts";
import type { Machine } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";
import { HUB, lockOf, messages, offline, publish, serve, served } from "./support.ts";

const NAME = "io.example.acme/invoice-server";
const VERSIONS = `/v0.1/servers/${encodeURIComponent(NAME)}/versions`;

const release = (version: string) => ({
  server: {
    name: NAME,
    description: "Reads invoices.",
    version,
    packages: [
      {
        registryType: "npm",
        identifier: "@acme/invoices",
        version,
        transport: { type: "stdio" },
        environmentVariables: [{ name: "ACME_KEY", isRequired: true, isSecret: true }, { name: "OPTIONAL" }],
      },
    ],
  },
});

const hostOf = (m: Machine): Host => ({
  home: m.home,
  cwd: m.project,
  platform: "linux",
  env: m.env,
  program: ["", ""],
});

test("a server from the registry is added, synced, restored at its version and updated", async () => {
  const pages = { [`${VERSIONS}/latest`]: json(release("1.0.0")), [`${VERSIONS}/1.0.0`]: json(release("1.0.0")) };
  const m = offline(hub(HUB, "claude-code"));
  m.env.LOADOUT_MCP_REGISTRY = (await serve(pages)).url;
  await served(m, `add mcp:${NAME} --yes`);
  pages[`${VERSIONS}/latest`] = json(release("1.0.1"));
  m.remove(`${HUB}/mcp`);
  await served(m, "install --frozen");
  m.json("sync");
  expect(m.config("~/.claude.json").mcpServers).toEqual({
    "invoice-server": { command: "npx", args: ["-y", "@acme/invoices@1.0.0"], env: { ACME_KEY: "${ACME_KEY}" } },
  });
  expect((await served(m, "update --yes")).updated).toMatchObject([{ step: "1.0.0 to 1.0.1, patch" }]);
  expect(lockOf(m).items["mcp/invoice-server"]).toMatchObject({ type: "registry", source: NAME, version: "1.0.1" });
  expect(messages((await served(m, "add mcp:io.example/absent --yes", 1)).errors)).toContain("404");
});

test.each([
  [
    {
      packages: [
        {
          registryType: "pypi",
          identifier: "p",
          version: "2",
          packageArguments: [
            { type: "named", name: "--dir", isRequired: true },
            { type: "named", name: "--port" },
          ],
        },
      ],
    },
    { command: "uvx", args: ["p@2", "--dir", "${ACME_DIR}"] },
  ],
  [
    {
      packages: [
        { registryType: "mcpb", identifier: "x" },
        { registryType: "oci", identifier: "acme/p:2", environmentVariables: [{ name: "LEVEL", default: "info" }] },
      ],
    },
    { command: "docker", args: ["run", "-i", "--rm", "-e", "LEVEL", "acme/p:2"], env: { LEVEL: "info" } },
  ],
  [
    {
      remotes: [
        { type: "sse", url: "https://example.com/sse" },
        {
          type: "streamable-http",
          url: "https://example.com/{region}",
          variables: { region: { default: "eu" } },
          headers: [{ name: "Authorization", value: "Bearer {key}" }],
        },
      ],
    },
    { url: "https://example.com/eu", headers: { Authorization: "Bearer ${ACME_KEY}" } },
  ],
])("a registry's entry becomes a server: %#", (entry, fields) => {
  expect(readServerJson({ name: "com.acme/mcp", ...entry })).toEqual({ name: "acme", fields });
});

describeWith(["git"], "search --remote", () => {
  test("looks everywhere, warns of what it cannot reach, keeps a cache, and gives commands that work", async () => {
    const m = offline(hub(HUB, "claude-code"));
    const { url, asked } = await serve({
      "/v0.1/servers": json({ servers: [release("1.0.0")], metadata: { count: 1 } }),
    });
    publish(m, "acme/skills", { "skills/invoice/SKILL.md": skill("invoice"), "skills/other/SKILL.md": skill("other") });
    const far = { name: "far", description: "Sends an invoice.", source: { source: "github", repo: "acme/skills" } };
    publish(m, "acme/shop", {
      ".claude-plugin/marketplace.json": json({ name: "shop", plugins: [{ name: "near", source: "./near" }, far] }),
      "near/commands/pay.md": "---\ndescription: Pay an invoice.\n---\n\nPay.\n",
      "near/commands/go.md": "Go.\n",
    });
    m.json("add acme/shop command/go --yes");
    Object.assign(m.env, { LOADOUT_MCP_REGISTRY: url, LOADOUT_COLLECTIONS: "acme/skills,acme/absent" });
    const { hits, warnings } = await searchRemote(hostOf(m), {}, "invoice");
    expect(hits[0]).toEqual({
      kind: "skill",
      name: "invoice",
      description: "Use to invoice.",
      source: "acme/skills",
      add: "loadout add acme/skills skill/invoice",
    });
    expect(
      hits
        .slice(1)
        .map(({ add }) => add)
        .sort(),
    ).toEqual(["loadout add acme/shop command/pay", "loadout add acme/shop plugin/far", `loadout add mcp:${NAME}`]);
    expect(warnings).toMatchObject([{ path: "acme/absent", message: expect.stringContaining("not searched") }]);
    expect(m.json("add acme/shop plugin/far --yes").added).toHaveLength(2);

    m.remove("~/github");
    expect((await searchRemote(hostOf(m), {}, "invoice")).hits).toEqual(hits);
    expect(asked).toEqual(["/v0.1/servers?search=invoice&version=latest&limit=100"]);
    m.json("remove marketplace/shop");
    expect(lockOf(m).marketplaces).toBeUndefined();
  });
});
