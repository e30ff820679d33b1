import { Button, Tabs } from "@mantine/core";
import { CircleCheck, Layers, RefreshCw } from "lucide-react";
import { Link, useLocation } from "wouter";
import type { Reply } from "../../api/client.ts";
import { useRead } from "../../api/hooks.ts";
import { Page } from "../../parts/Page.tsx";
import { Problems } from "../../parts/Problems.tsx";
import { Empty, Loaded } from "../../parts/states.tsx";
import { useWords } from "../../words/language.ts";
import { useSyncNow } from "./actions.ts";
import { Changes, Commands } from "./Changes.tsx";
import { Conflicts } from "./Conflicts.tsx";
import { History } from "./History.tsx";
import { LiteralTokens } from "./LiteralTokens.tsx";
import { Losses } from "./Losses.tsx";
import { SYNC } from "./words.ts";

function Plan({ plan }: { plan: Reply<"GET /api/sync"> }) {
  const t = useWords(SYNC);
  const { id, hasHub, changes, conflicts, losses, errors } = plan;
  if (!hasHub)
    return (
      <Empty icon={Layers} title={t.noHub} about={t.noHubAbout}>
        <Button component={Link} href="~/welcome">
          {t.toWelcome}
        </Button>
      </Empty>
    );
  return (
    <>
      <Problems of={{ errors }} />
      {changes.length + conflicts.length + errors.length === 0 && (
        <Empty icon={CircleCheck} color="green" title={t.inSync} about={t.inSyncAbout} />
      )}
      {conflicts.length > 0 && <Conflicts conflicts={conflicts} />}
      <Commands changes={changes} />
      {changes.length > 0 && <Changes changes={changes} plan={id} />}
      {plan.literalTokens.length > 0 && <LiteralTokens tokens={plan.literalTokens} plan={id} />}
      {losses.length > 0 && <Losses losses={losses} />}
      <Problems of={{ warnings: plan.warnings }} />
    </>
  );
}

export default function Sync() {
  const t = useWords(SYNC);
  const [location, navigate] = useLocation();
  const tab = location.startsWith("/history") ? "history" : "plan";
  const plan = useRead("GET /api/sync", {});
  const syncNow = useSyncNow();
  const action = tab === "plan" && plan.data?.hasHub && (
    <Button
      variant={plan.data.changes.length > 0 ? "filled" : "default"}
      leftSection={<RefreshCw size={16} />}
      loading={syncNow.isPending}
      onClick={() => syncNow.run({ plan: plan.data.id })}
    >
      {t.syncAll(plan.data.changes.length)}
    </Button>
  );
  const panel = { display: "flex", pt: "md", style: { flexDirection: "column", gap: "1rem" } } as const;
  return (
    <Page title={t.title} about={t.about} actions={action}>
      <Tabs value={tab} onChange={(to) => navigate(to === "history" ? "/history" : "/")}>
        <Tabs.List>
          <Tabs.Tab value="plan">{t.plan}</Tabs.Tab>
          <Tabs.Tab value="history">{t.history}</Tabs.Tab>
        </Tabs.List>
        <Tabs.Panel value={tab} {...panel}>
          {tab === "history" ? <History /> : <Loaded from={plan}>{(data) => <Plan plan={data} />}</Loaded>}
        </Tabs.Panel>
      </Tabs>
    </Page>
  );
}
