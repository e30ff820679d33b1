import { useMantineColorScheme } from "@mantine/core";
import { Blocks, Languages, type LucideIcon, Plus, RefreshCw, SunMoon, Undo2, Wrench } from "lucide-react";
import type { ReactNode } from "react";
import { navigate } from "wouter/use-hash-location";
import { useRead } from "../api/hooks.ts";
import { useProfileSwitch } from "../screens/library/Profiles.tsx";
import { dialog } from "../screens/library/Shelf.tsx";
import { LIBRARY } from "../screens/library/words.ts";
import { askToUndoLast, useSyncNow } from "../screens/sync/actions.ts";
import { COMMON } from "../words/common.ts";
import { language, type Language, LANGUAGES, useWords } from "../words/language.ts";
import { SHELL } from "./words.ts";

export interface Action {
  /** In English, so that it is found by that in either language. */
  id: string;
  label: string;
  note?: string;
  icon: ReactNode;
  run: () => void;
}

export const action = (id: string, label: string, Icon: LucideIcon, run: () => void): Action => ({
  id,
  label,
  icon: <Icon size={17} />,
  run,
});

export function useCommands(): Action[] {
  const [t, common, library] = [useWords(SHELL), useWords(COMMON), useWords(LIBRARY)];
  const { setColorScheme } = useMantineColorScheme();
  const [sync, { flip }] = [useSyncNow(), useProfileSwitch()];
  const profiles = useRead("GET /api/profiles", {}, { topics: ["hub"] }).data?.profiles ?? [];
  const inLibrary = (name: Parameters<typeof dialog.set>[0]) => () => {
    navigate("/library");
    dialog.set(name);
  };
  return [
    action("sync now", common.syncNow, RefreshCw, () => sync.run()),
    action("undo", t.undoLast, Undo2, askToUndoLast),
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
