import { startTransition, useMemo, useState } from "react";
import { request } from "../../api/client.ts";
import { outdate, queries } from "../../api/hooks.ts";
import { tellAttention, tellFailure, tellOutcome } from "../../parts/notices.tsx";
import { coreWords } from "../../words/core.ts";
import { idOf, keyOf, type Subject } from "./addresses.ts";

export const byScope = (items: readonly Subject[]) =>
  (["user", "project"] as const)
    .map((scope) => ({ scope, items: items.filter((item) => item.scope === scope).map(idOf) }))
    .filter((group) => group.items.length > 0);

export interface Switching {
  /** Where a switch was just put, until the hub says how it stands. Without a tool, it is the item's own. */
  wished(item: Subject, tool?: string): boolean | undefined;
  set(items: readonly Subject[], enabled: boolean, tool?: string): Promise<void>;
}

export function useSwitching(): Switching {
  const [wishes, setWishes] = useState<{ keys: Set<string>; tool?: string; enabled: boolean }[]>([]);
  return useMemo(
    () => ({
      wished: (item, tool) => wishes.findLast((wish) => wish.tool === tool && wish.keys.has(keyOf(item)))?.enabled,
      async set(subjects, enabled, tool) {
        const wish = { keys: new Set(subjects.map(keyOf)), tool, enabled };
        setWishes((others) => [...others, wish]);
        try {
          for (const { scope, items } of byScope(subjects)) {
            const reply = await request("POST /api/switches", {
              scope,
              body: { items, enabled, targets: tool ? [tool] : undefined },
            });
            if (tellOutcome(reply) && reply.warnings[0]) tellAttention(coreWords(reply.warnings[0].message));
          }
        } catch (error) {
          tellFailure(error as Error);
        }
        void outdate(["hub", "tools"]);
        await queries.refetchQueries({ queryKey: ["GET /api/items"], type: "active" }, { cancelRefetch: false });
        // Not before the new page, which is rendered in slices too.
        startTransition(() => setWishes((all) => all.filter((one) => one !== wish)));
      },
    }),
    [wishes],
  );
}
