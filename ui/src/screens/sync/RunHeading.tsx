import { Text } from "@mantine/core";
import type { Reply } from "../../api/client.ts";
import { useFormat } from "../../words/format.ts";
import { useWords } from "../../words/language.ts";
import { SYNC } from "./words.ts";

export type Run = Reply<"GET /api/history">["runs"][number];

export function RunHeading({ run: { command, time, changes, items, itemCount } }: { run: Run }) {
  const [t, format] = [useWords(SYNC), useFormat()];
  const names = items.map((item) => t.ownItems(item) ?? item);
  return (
    <>
      <Text component="span" size="sm" flex={1} miw={0}>
        <Text component="span" display="block" inherit fw={500}>
          {t.commandNames(command) ?? command}
        </Text>
        <Text component="span" display="block" size="xs" c="dimmed" truncate>
          {itemCount > items.length ? t.andMore(names, itemCount - items.length) : format.list(names)}
        </Text>
      </Text>
      <Text component="span" size="sm" ta="right" flex="none">
        {t.changeCount(changes)}
        <Text component="time" dateTime={time} display="block" size="xs" c="dimmed">
          {format.moment(time)}
        </Text>
      </Text>
    </>
  );
}
