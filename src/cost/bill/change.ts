import { join } from "node:path";
import { GATEWAY } from "../../hub/exposure.ts";
import { SKILL_FILE } from "../../hub/skills.ts";
import { GATEWAY_ID } from "../../sync/expose/generated.ts";
import { describeServerSkill } from "../../sync/expose/server-skill.ts";
import { isBehindGateway } from "./load.ts";
import type { Change, Held, HeldServer, Inventory } from "./types.ts";

function changed(held: Held, change: Change, { skillFolders }: Inventory): Held[] {
  const { id, name, scope, origin } = held;
  const folder = skillFolders?.[scope];
  const skillOf = (listedAs: string, description: string) => ({
    listedAs,
    description,
    path: join(folder ?? "", listedAs, SKILL_FILE),
  });
  if (change.to === "removed") return [];
  if (change.to === "skill") return [{ kind: "skill", id, name, scope, origin, ...skillOf(name, change.description) }];
  if (held.kind !== "mcp") return [held];
  if (change.to === "fewer-tools")
    return [{ ...held, tools: held.tools.filter((tool) => !change.drop.includes(tool.name)) }];
  if (change.exposure !== "skill") return [{ ...held, exposure: change.exposure, skill: undefined }];
  const generated = describeServerSkill(held, held.listing && { ...held.listing, tools: held.tools });
  return [{ ...held, exposure: "skill", skill: skillOf(generated.name, change.description ?? generated.description) }];
}

function gatewayFor({ scope, path }: HeldServer): HeldServer {
  return {
    kind: "mcp",
    id: GATEWAY_ID,
    name: GATEWAY,
    scope,
    path,
    origin: "hub",
    exposure: "direct",
    description: "",
    tools: [],
    isGateway: true,
  };
}

/** The inventory as it would be after some changes. An item keeps its id. */
export function withChanges(inventory: Inventory, changes: Change[]): Inventory {
  let { items } = inventory;
  for (const change of changes) {
    const first = items.find(({ id }) => id === change.item);
    // The copies of a rule become one skill.
    const isSpare = (held: Held) => change.to === "skill" && held !== first;
    items = items.flatMap((held) =>
      held.id !== change.item ? held : isSpare(held) ? [] : changed(held, change, inventory),
    );
  }
  const behind = items.find(isBehindGateway);
  const lacksGateway = behind && !items.some(({ id }) => id === GATEWAY_ID);
  return { ...inventory, items: lacksGateway ? [...items, gatewayFor(behind)] : items };
}
