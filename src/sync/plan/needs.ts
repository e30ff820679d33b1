import { type Hub, isBroken } from "../../hub/load.ts";
import { isOn, skillsByServer } from "../../hub/switches.ts";
import type { Loss } from "../report.ts";
import type { Plan } from "./settle.ts";

/** Where a tool gets a skill without a server that the skill needs. */
export function unmetNeeds({ workspace: { hub }, delivered }: Plan, userHub: Hub | undefined): Loss[] {
  return [...skillsByServer(hub)].flatMap(([server, skills]) => {
    const holder = [hub, userHub].find((one) => one && (one.items.has(server) || isBroken(one, server)));
    const reasonFor = (tool: string) => {
      if (!holder) return `it needs ${server}, which no hub here has`;
      // A project cannot switch on what is the user's.
      if (!isOn(holder, server)) return `it needs ${server}, which is off in your user hub`;
      return (
        holder.settings.items.get(server)?.targets?.includes(tool) === false &&
        `it needs ${server}, whose targets leave this tool out`
      );
    };
    return [...delivered].flatMap(([target, items]) => {
      const reason = reasonFor(target);
      return skills.flatMap(({ id }) =>
        reason && items.has(id) ? { item: id, target, field: "dependencies.mcp", reason } : [],
      );
    });
  });
}
