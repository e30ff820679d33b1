import { ActionIcon, Group, Kbd, Menu, Text, UnstyledButton, useMantineColorScheme } from "@mantine/core";
import { Check, Languages, Search, SunMoon } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useMachine } from "../api/machine.ts";
import { language, LANGUAGES, useWords } from "../words/language.ts";
import { isPaletteOpen } from "./Palette.tsx";
import { ProjectPicker } from "./ProjectPicker.tsx";
import { SCREEN_NAMES, SCREENS } from "./screens.ts";
import classes from "./Sidebar.module.css";
import { SHELL } from "./words.ts";

interface ChoiceProps<T extends string> {
  label: string;
  icon: ReactNode;
  options: Record<T, string>;
  value: T;
  onChange: (value: T) => void;
}

function Choice<T extends string>({ label, icon, options, value, onChange }: ChoiceProps<T>) {
  return (
    <Menu position="top-end">
      <Menu.Target>
        <ActionIcon variant="subtle" color="gray" aria-label={label} title={label}>
          {icon}
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        {(Object.keys(options) as T[]).map((key) => (
          <Menu.Item
            key={key}
            aria-current={key === value}
            onClick={() => onChange(key)}
            leftSection={<Check size={14} opacity={key === value ? 1 : 0} />}
          >
            {options[key]}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}

export function Sidebar({ current }: { current?: string }) {
  const t = useWords(SHELL);
  const { colorScheme, setColorScheme } = useMantineColorScheme();
  return (
    <header className={classes.sidebar}>
      <Group gap={10} px={8} py={6} wrap="nowrap">
        <img src="/icon.svg" alt="" width={26} height={26} />
        <Text className={classes.wide} fw={650} size="lg" lts="-0.02em">
          Loadout
        </Text>
      </Group>
      <ProjectPicker />
      <UnstyledButton className={classes.entry} title={t.palette} onClick={() => isPaletteOpen.set(true)}>
        <Search size={17} />
        <span className={classes.label}>{t.search}</span>
        <Kbd className={classes.wide} size="xs">
          {navigator.userAgent.includes("Mac") ? "⌘ K" : "Ctrl K"}
        </Kbd>
      </UnstyledButton>
      <nav className={classes.screens} aria-label={t.navigation}>
        {SCREEN_NAMES.map((name) => {
          const { icon: Icon } = SCREENS[name];
          return (
            <Link
              key={name}
              href={`/${name}`}
              className={classes.entry}
              data-screen={name}
              aria-current={name === current ? "page" : undefined}
            >
              <Icon size={17} />
              <span className={classes.label}>{t.screens[name]}</span>
            </Link>
          );
        })}
      </nav>
      <Group gap={2} className={classes.foot}>
        <Text className={classes.wide} size="xs" c="dimmed" flex={1} pl={10}>
          v{useMachine().version}
        </Text>
        <Choice
          label={t.language}
          icon={<Languages size={17} />}
          options={LANGUAGES}
          value={language.use()}
          onChange={language.set}
        />
        <Choice
          label={t.theme}
          icon={<SunMoon size={17} />}
          options={t.themes}
          value={colorScheme}
          onChange={setColorScheme}
        />
      </Group>
    </header>
  );
}
