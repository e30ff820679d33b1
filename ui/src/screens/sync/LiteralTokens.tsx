import { Box, Button, Group, Stack } from "@mantine/core";
import { KeyRound } from "lucide-react";
import type { Reply } from "../../api/client.ts";
import { grouped } from "../../lists.ts";
import { ItemName, Path } from "../../parts/names.tsx";
import { Section } from "../../parts/Page.tsx";
import { useWords } from "../../words/language.ts";
import { useSyncNow } from "./actions.ts";
import { SYNC } from "./words.ts";

export function LiteralTokens({ tokens, plan }: { tokens: Reply<"GET /api/sync">["literalTokens"]; plan: string }) {
  const t = useWords(SYNC);
  const syncNow = useSyncNow();
  return (
    <Section title={t.tokens} about={t.tokensAbout}>
      {grouped(tokens, ({ item }) => item).map(([item, copies]) => (
        <Group key={item} wrap="nowrap">
          <Box w="22%" display="flex">
            <ItemName item={item} />
          </Box>
          <Stack gap={0} flex={1}>
            {copies.map(({ path }, at) => (
              <Path key={at} path={path} />
            ))}
          </Stack>
          <Button
            variant="default"
            size="xs"
            leftSection={<KeyRound size={14} />}
            aria-label={t.moveOutOf(item)}
            disabled={syncNow.isPending}
            onClick={() => syncNow.run({ items: [item], rewrite: true, plan })}
          >
            {t.moveOut}
          </Button>
        </Group>
      ))}
    </Section>
  );
}
