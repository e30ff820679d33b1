import { Button, Card, Stack, Tabs } from "@mantine/core";
import { Cloud, Plus } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import { useLocation } from "wouter";
import { useRead } from "../../api/hooks.ts";
import { Page } from "../../parts/Page.tsx";
import { Problems } from "../../parts/Problems.tsx";
import { Empty, Loaded, Loading } from "../../parts/states.tsx";
import { TrustBanner } from "../../parts/Trust.tsx";
import { useWords } from "../../words/language.ts";
import { AddProvider } from "./AddProvider.tsx";
import { Chains } from "./Chains.tsx";
import { InUse } from "./InUse.tsx";
import { ProviderCard } from "./ProviderCard.tsx";
import classes from "./Providers.module.css";
import { SwitchModel, type Wish } from "./SwitchModel.tsx";
import { PROVIDERS } from "./words.ts";

/** The library of charts is large, and most visits are for a switch. */
const Spend = lazy(() => import("./Spend.tsx"));
const TABS = ["providers", "failover", "spend"] as const;

export default function Providers() {
  const t = useWords(PROVIDERS);
  const [address, navigate] = useLocation();
  const read = useRead("GET /api/providers", {});
  const inUse = useRead("GET /api/model", {});
  const [isAdding, setAdding] = useState(false);
  const [wish, setWish] = useState<Wish>();
  return (
    <Page
      title={t.title}
      about={t.about}
      actions={
        <Button leftSection={<Plus size={16} />} onClick={() => setAdding(true)}>
          {t.add}
        </Button>
      }
    >
      <TrustBanner />
      <Tabs
        keepMounted={false}
        value={TABS.find((tab) => address === `/${tab}`) ?? TABS[0]}
        onChange={(tab) => navigate(tab === TABS[0] ? "/" : `/${tab}`)}
      >
        <Tabs.List mb="md">
          {TABS.map((tab) => (
            <Tabs.Tab key={tab} value={tab}>
              {t.tabs[tab]}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        <Tabs.Panel value="providers">
          <Stack gap="md">
            <Loaded from={read}>
              {(listing) => (
                <>
                  <Problems of={listing} />
                  {listing.providers.length === 0 ? (
                    <Card>
                      <Empty icon={Cloud} title={t.none} about={t.noneAbout} />
                    </Card>
                  ) : (
                    <div className={classes.cards}>
                      {listing.providers.map((provider) => (
                        <ProviderCard key={provider.name} provider={provider} onUse={setWish} />
                      ))}
                    </div>
                  )}
                  <Loaded from={inUse} rows={2}>
                    {(found) => <InUse found={found} canSwitch={listing.providers.length > 0} onSwitch={setWish} />}
                  </Loaded>
                </>
              )}
            </Loaded>
          </Stack>
        </Tabs.Panel>
        <Tabs.Panel value="failover">
          <Loaded from={read}>
            {(listing) => <Chains listing={listing} readAgain={read.refetch} onUse={setWish} />}
          </Loaded>
        </Tabs.Panel>
        <Tabs.Panel value="spend">
          <Suspense fallback={<Loading />}>
            <Spend />
          </Suspense>
        </Tabs.Panel>
      </Tabs>
      {isAdding && <AddProvider onAdded={() => navigate("/")} onClose={() => setAdding(false)} />}
      {wish && read.data && inUse.data && (
        <SwitchModel wish={wish} listing={read.data} routes={inUse.data.routes} onClose={() => setWish(undefined)} />
      )}
    </Page>
  );
}
