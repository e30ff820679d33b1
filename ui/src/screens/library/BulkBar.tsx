import { Button, Menu, Text } from "@mantine/core";
import { Blocks, ChevronDown, Trash2 } from "lucide-react";
import { useState } from "react";
import { useToolName } from "../../api/machine.ts";
import { useWords } from "../../words/language.ts";
import type { Item } from "./addresses.ts";
import { AddToProfile } from "./Profiles.tsx";
import { Remove } from "./Remove.tsx";
import type { Switching } from "./switching.ts";
import { LIBRARY } from "./words.ts";

interface BulkProps {
  selected: Item[];
  tools: readonly string[];
  switching: Switching;
  onClear: () => void;
}

export function BulkBar({ selected, tools, switching, onClear }: BulkProps) {
  const [t, nameOf] = [useWords(LIBRARY), useToolName()];
  const [open, setOpen] = useState<"profile" | "remove">();
  const switchable = selected.filter(({ kind, problem }) => kind !== "api" && kind !== "prompt" && !problem);
  const common = { size: "xs", variant: "default", disabled: switchable.length === 0 };
  const takenBy = (tool: string) => switchable.filter((item) => tool in item.tools);
  return (
    <>
      <Text component="output" size="sm" fw={550} mr="xs" ml={4}>
        {t.selected(selected.length)}
      </Text>
      {[true, false].map((enabled) => (
        <Menu key={String(enabled)} position="bottom-start">
          <Menu.Target>
            <Button {...common} rightSection={<ChevronDown size={14} />}>
              {enabled ? t.turnOn : t.turnOff}
            </Button>
          </Menu.Target>
          <Menu.Dropdown>
            <Menu.Item onClick={() => void switching.set(switchable, enabled)}>{t.everywhere}</Menu.Item>
            <Menu.Divider />
            {tools.map((tool) => (
              <Menu.Item
                key={tool}
                disabled={takenBy(tool).length === 0}
                onClick={() => void switching.set(takenBy(tool), enabled, tool)}
              >
                {t.inTool(nameOf(tool))}
              </Menu.Item>
            ))}
          </Menu.Dropdown>
        </Menu>
      ))}
      <Button {...common} leftSection={<Blocks size={14} />} onClick={() => setOpen("profile")}>
        {t.addToProfile}
      </Button>
      <Button size="xs" variant="default" c="red" leftSection={<Trash2 size={14} />} onClick={() => setOpen("remove")}>
        {t.remove}
      </Button>
      <Button size="xs" variant="subtle" color="gray" ml="auto" onClick={onClear}>
        {t.clearSelection}
      </Button>
      {open === "profile" && <AddToProfile items={switchable} onClose={() => setOpen(undefined)} onDone={onClear} />}
      {open === "remove" && <Remove items={selected} onClose={() => setOpen(undefined)} onDone={onClear} />}
    </>
  );
}
