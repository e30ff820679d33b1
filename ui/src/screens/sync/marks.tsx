import { Badge, Group, Text } from "@mantine/core";
import type { Reply } from "../../api/client.ts";
import { useMachine } from "../../api/machine.ts";
import { ItemName, KindIcon } from "../../parts/names.tsx";
import { useFormat } from "../../words/format.ts";
import { useWords } from "../../words/language.ts";
import { SYNC } from "./words.ts";

export type Change = Reply<"GET /api/sync">["changes"][number];

const COLORS = { create: "green", update: "blue", delete: "red" };

export function ActionMark({ action }: Pick<Change, "action">) {
  return (
    <Badge component="span" color={COLORS[action]} w={64}>
      {useWords(SYNC).actions[action]}
    </Badge>
  );
}

/** A plan also changes things that are no item of the hub, such as the model. */
export function Subject({ item }: { item: string }) {
  const name = useWords(SYNC).ownItems(item);
  if (name === undefined) return <ItemName item={item} />;
  return (
    <Group component="span" gap={8} wrap="nowrap" display="inline-flex">
      <KindIcon kind="" size={22} />
      <Text component="span" size="sm" fw={500} truncate>
        {name}
      </Text>
    </Group>
  );
}

/** In the catalogue's order, and as plain text, since every row has several. */
export function Tools({ ids }: { ids: readonly string[] }) {
  const [format, { tools }] = [useFormat(), useMachine()];
  const names = format.list(tools.flatMap(({ id, name }) => (ids.includes(id) ? name : [])));
  return (
    <Text component="span" size="xs" c="dimmed" maw="50%" truncate title={names}>
      {names}
    </Text>
  );
}
