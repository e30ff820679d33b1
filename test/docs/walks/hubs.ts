import { expect } from "vitest";
import { publish } from "../../sources/support.ts";
import { hub, skill } from "../../support/items.ts";
import { HUB, type Walk } from "../reader.ts";

const machines: Walk = async (reader) => {
  const { m } = reader;
  m.write(hub(HUB, "claude-code", { "skills/pdf/SKILL.md": skill("pdf") }));
  m.git(`init -q --bare ${m.path("~/github/me/hub.git")}`);
  await reader.type("loadout hub init", "branch main");
  await reader.type("loadout hub push", "Pushed 2 files");
  await reader.run("export LOADOUT_HOME=~/second/hub LOADOUT_STATE=~/second/state");
  await reader.type("loadout hub clone", "skill/pdf");
  await reader.type("loadout sync", /Claude Code +1 skill added/);
};

const teams: Walk = async (reader) => {
  const { m } = reader;
  m.write(hub(HUB, "claude-code"));
  publish(m, "acme/team-hub", { "skills/pdf/SKILL.md": skill("pdf") });
  await reader.type("loadout hub extend", "skill/pdf");
  await reader.type("loadout sync", /Claude Code +1 skill added/);
  publish(m, "acme/team-hub", { "loadout.yaml": "policy: { budget: 8000 }\n" });
  await reader.type("loadout update team", "+policy:");
  expect(m.config(`${HUB}/loadout.yaml`).extends).toBe("acme/team-hub");
  await reader.type("loadout check", /budget +ok +\d+ of 8000 tokens/);
};

export const hubs = { "docs/machines.md": machines, "docs/teams.md": teams };
