import { useMantineColorScheme } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { Spotlight, type SpotlightActionData } from "@mantine/spotlight";
import { Blocks, Languages, type LucideIcon, Plus, RefreshCw, Search, SunMoon, Undo2, Wrench } from "lucide-react";
import { useState } from "react";
import { navigate } from "wouter/use-hash-location";
import { useRead } from "../api/hooks.ts";
import { KindIcon } from "../parts/names.tsx";
import { editorAt, keyOf } from "../screens/library/addresses.ts";
import { useProfileSwitch } from "../screens/library/Profiles.tsx";
import { dialog } from "../screens/library/Shelf.tsx";
import { LIBRARY } from "../screens/library/words.ts";
import { useSyncNow, useUndoLast } from "../screens/sync/actions.ts";
import { language, type Language, LANGUAGES, useWords } from "../words/language.ts";
import { SCREEN_NAMES, SCREENS } from "./screens.ts";
import { SHELL } from "./words.ts";

const MOST_ITEMS = 8;
const PAUSE_MS = 60;

/** `id` is in English, so that a command is found by that in either language. */
const action = (id: string, label: string, Icon: LucideIcon, onClick: () => void): SpotlightActionData => ({
  id,
  label,
  leftSection: <Icon size={18} />,
  onClick,
});

function useCommands(isOpen: boolean): SpotlightActionData[] {
  const [t, library] = [useWords(SHELL), useWords(LIBRARY)];
  const { setColorScheme } = useMantineColorScheme();
  const [sync, undo, { flip }] = [useSyncNow(), useUndoLast(), useProfileSwitch()];
  const profiles = useRead("GET /api/profiles", {}, { topics: ["hub"], enabled: isOpen }).data?.profiles ?? [];
  const inLibrary = (name: Parameters<typeof dialog.set>[0]) => () => {
    navigate("/library");
    dialog.set(name);
  };
  return [
    action("sync now", library.syncNow, RefreshCw, () => sync.run()),
    action("undo", t.undoLast, Undo2, undo.run),
    action("new item", library.newItem, Plus, inLibrary("new")),
    action("targets", library.toolsTitle, Wrench, inLibrary("targets")),
    ...profiles.map((profile) =>
      action(
        `profile ${profile.scope} ${profile.name}`,
        (profile.inUse ? t.stopProfile : t.useProfile)(profile.name),
        Blocks,
        () => flip(profile, profiles),
      ),
    ),
    ...(["light", "dark", "auto"] as const).map((scheme) =>
      action(`theme ${scheme}`, `${t.theme}: ${t.themes[scheme]}`, SunMoon, () => setColorScheme(scheme)),
    ),
    ...Object.entries(LANGUAGES).map(([id, name]) =>
      action(`language ${id}`, `${t.language}: ${name}`, Languages, () => language.set(id as Language)),
    ),
  ];
}

export function Palette() {
  const t = useWords(SHELL);
  const [isOpen, setOpen] = useState(false);
  const [query, setQuery] = useState("");
  const [text] = useDebouncedValue(query.trim(), PAUSE_MS);
  const found = useRead(
    "GET /api/items",
    { query: { text, limit: MOST_ITEMS } },
    { enabled: isOpen && text !== "", keepsLast: true },
  );
  const typed = query.toLowerCase().split(/\s+/);
  const matching = (all: SpotlightActionData[]) =>
    all.filter(({ id, label }) => typed.every((word) => `${label} ${id}`.toLowerCase().includes(word)));
  const screens = SCREEN_NAMES.map((name) =>
    action(name, t.screens[name], SCREENS[name].icon, () => navigate(`/${name}`)),
  );
  const items = (query.trim() ? (found.data?.items ?? []) : []).map((item) => ({
    id: keyOf(item),
    label: item.name,
    description: item.description.slice(0, 90),
    leftSection: <KindIcon kind={item.kind} size={22} />,
    onClick: () => navigate(editorAt(item)),
  }));
  const groups = [
    { group: t.goTo, actions: matching(screens) },
    { group: t.commands, actions: matching(useCommands(isOpen)) },
    { group: t.items, actions: items },
  ];
  return (
    <Spotlight
      actions={groups.filter(({ actions }) => actions.length > 0)}
      filter={(_, all) => all}
      query={query}
      onQueryChange={setQuery}
      onSpotlightOpen={() => setOpen(true)}
      onSpotlightClose={() => setOpen(false)}
      shortcut={["mod + K", "mod + P"]}
      tagsToIgnore={[]}
      triggerOnContentEditable
      scrollable
      maxHeight={420}
      radius="lg"
      nothingFound={t.nothingFound}
      attributes={{ content: { "aria-label": t.palette } }}
      searchProps={{ leftSection: <Search size={18} />, placeholder: t.paletteHint, "aria-label": t.palette }}
    />
  );
}
