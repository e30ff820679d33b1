import { ActionIcon, Button, Card, Menu } from "@mantine/core";
import { Blocks, Ellipsis, FileCog, Layers, Plus, SearchX, ShieldCheck, Wrench } from "lucide-react";
import { useDeferredValue, useState } from "react";
import { Link } from "wouter";
import { useAfterPaint } from "../../after.ts";
import { useRead } from "../../api/hooks.ts";
import { useMachine } from "../../api/machine.ts";
import { Page } from "../../parts/Page.tsx";
import { Empty, Loaded } from "../../parts/states.tsx";
import { store } from "../../store.ts";
import { useWords } from "../../words/language.ts";
import { editorAt, type Item } from "./addresses.ts";
import { BulkBar } from "./BulkBar.tsx";
import { Faults } from "./Faults.tsx";
import { KindTabs, Toolbar } from "./FilterBar.tsx";
import { filters, isFiltered, pageOf } from "./filters.ts";
import { Grid } from "./Grid.tsx";
import { NewItem } from "./NewItem.tsx";
import { Profiles } from "./Profiles.tsx";
import classes from "./Shelf.module.css";
import { useSwitching } from "./switching.ts";
import { SyncBar } from "./SyncBar.tsx";
import { Targets } from "./Targets.tsx";
import { LIBRARY } from "./words.ts";

/** The palette opens these too. */
export const dialog = store<"new" | "profiles" | "targets" | undefined>(undefined);
const NONE: never[] = [];
const closeDialog = () => dialog.set(undefined);

function Actions() {
  const t = useWords(LIBRARY);
  const { hubs } = useMachine();
  const scope = filters.use((all) => all.scope) ?? hubs.find(({ exists }) => exists)?.scope;
  return (
    <>
      {scope && (
        <>
          <Button variant="default" leftSection={<Blocks size={16} />} onClick={() => dialog.set("profiles")}>
            {t.profiles}
          </Button>
          <Button variant="default" leftSection={<Wrench size={16} />} onClick={() => dialog.set("targets")}>
            {t.tools}
          </Button>
          <Menu position="bottom-end">
            <Menu.Target>
              <ActionIcon variant="default" size={36} aria-label={t.more}>
                <Ellipsis size={16} />
              </ActionIcon>
            </Menu.Target>
            <Menu.Dropdown>
              <Menu.Item
                component="a"
                href={`#${editorAt({ scope, kind: "file", name: "permissions.yaml" })}`}
                leftSection={<ShieldCheck size={16} />}
              >
                {t.editPermissions}
              </Menu.Item>
              <Menu.Item
                component="a"
                href={`#${editorAt({ scope, kind: "file", name: hubs.find((hub) => hub.scope === scope)?.settings ?? "loadout.yaml" })}`}
                leftSection={<FileCog size={16} />}
              >
                {t.editSettings}
              </Menu.Item>
            </Menu.Dropdown>
          </Menu>
        </>
      )}
      <Button leftSection={<Plus size={16} />} onClick={() => dialog.set("new")}>
        {t.newItem}
      </Button>
    </>
  );
}

/** One element for good, so that a search does not render it again. */
const ACTIONS = <Actions />;

function Nothing() {
  const t = useWords(LIBRARY);
  if (isFiltered(filters.use()))
    return (
      <Empty icon={SearchX} title={t.noMatch} about={t.noMatchHint}>
        <Button variant="default" onClick={() => filters.set({})}>
          {t.clearFilters}
        </Button>
      </Empty>
    );
  return (
    <Empty icon={Layers} color="brand" title={t.empty} about={t.emptyHint}>
      <Button component={Link} href="~/welcome">
        {t.adopt}
      </Button>
      <Button component={Link} href="~/discover" variant="default">
        {t.discover}
      </Button>
    </Empty>
  );
}

export function Shelf() {
  const t = useWords(LIBRARY);
  const [asked, open] = [filters.use(), dialog.use()];
  const first = useRead("GET /api/items", pageOf(asked, 0), { topics: ["hub", "tools"], keepsLast: true });
  // New results are rendered in slices, between frames.
  const rendered = useDeferredValue(first.data);
  const isPainted = useAfterPaint(first.data !== undefined);
  const overview = useRead("GET /api/tags", {}, { topics: ["hub"], enabled: isPainted }).data;
  const [selected, setSelected] = useState(new Map<string, Item>());
  const switching = useSwitching();
  return (
    <Page title={t.title} about={t.about} actions={ACTIONS} fills>
      <Toolbar tags={overview?.tags ?? NONE} tools={first.data?.tools ?? []} />
      <Faults errors={[...(first.data?.errors ?? []), ...(overview?.errors ?? [])]} />
      <Card padding={0} className={classes.card}>
        <Loaded from={{ ...first, data: rendered ?? first.data }} rows={8}>
          {(page) => (
            <>
              <div className={classes.bar}>
                {selected.size > 0 ? (
                  <BulkBar
                    selected={[...selected.values()]}
                    tools={page.tools}
                    switching={switching}
                    onClear={() => setSelected(new Map())}
                  />
                ) : (
                  <KindTabs counts={page.kinds} />
                )}
              </div>
              {page.total > 0 ? (
                <Grid
                  first={page}
                  isStale={first.isPlaceholderData}
                  selected={selected}
                  onSelect={setSelected}
                  switching={switching}
                />
              ) : (
                <div className={classes.middle}>{page.errors.length === 0 && <Nothing />}</div>
              )}
              <SyncBar total={page.total} />
            </>
          )}
        </Loaded>
      </Card>
      {open === "new" && <NewItem onClose={closeDialog} />}
      {open === "profiles" && <Profiles onClose={closeDialog} />}
      {open === "targets" && first.data && <Targets current={first.data.targets} onClose={closeDialog} />}
    </Page>
  );
}
