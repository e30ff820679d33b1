import { Checkbox, Group, Stack, Text, TextInput } from "@mantine/core";
import { Search } from "lucide-react";
import { useState } from "react";
import type { Reply } from "../../api/client.ts";
import { ItemName } from "../../parts/names.tsx";
import { useSome } from "../../parts/Some.tsx";
import { useWords } from "../../words/language.ts";
import { DISCOVER } from "./words.ts";

interface OffersProps {
  available: Reply<"POST /api/sources/offers">["available"];
  chosen: string[];
  onChange: (chosen: string[]) => void;
}

export function Offers({ available, chosen, onChange }: OffersProps) {
  const t = useWords(DISCOVER);
  const [typed, setTyped] = useState("");
  const matching = available.filter(({ item, description, plugins }) =>
    [item, description, ...plugins].join(" ").toLowerCase().includes(typed.trim().toLowerCase()),
  );
  const [shown, more] = useSome(matching, 50);
  const picked = new Set(chosen);
  const set = (offers: typeof available, isOn: boolean) => {
    for (const { item } of offers) picked[isOn ? "add" : "delete"](item);
    onChange([...picked]);
  };
  const count = matching.filter(({ item }) => picked.has(item)).length;
  if (available.length === 0) return null;
  return (
    <>
      <Group justify="space-between">
        <Checkbox
          label={t.selectAll(matching.length)}
          checked={count > 0}
          indeterminate={count > 0 && count < matching.length}
          onChange={() => set(matching, count < matching.length)}
        />
        <TextInput
          size="xs"
          type="search"
          aria-label={t.filter}
          placeholder={t.filter}
          leftSection={<Search size={14} />}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
      </Group>
      <Stack gap="sm">
        {shown.map((offer) => (
          <Checkbox
            key={offer.item}
            checked={picked.has(offer.item)}
            onChange={({ target }) => set([offer], target.checked)}
            label={<ItemName item={offer.item} />}
            description={
              <Text component="span" size="xs" lineClamp={2} pl={30}>
                {offer.description}
              </Text>
            }
          />
        ))}
        {more}
      </Stack>
    </>
  );
}
