import { Button, CopyButton, Group, Stack, Text } from "@mantine/core";
import { Plain } from "../../../parts/Plain.tsx";
import { useWords, words } from "../../../words/language.ts";
import { drafts } from "./drafts.ts";

const UNSAVED = words(
  { about: "These edits were not saved. Copy them before you close this page.", copy: "Copy", copied: "Copied" },
  { about: "以下修改尚未保存，请在关闭此页面前复制。", copy: "复制", copied: "已复制" },
);

/** For a page that can no longer save. It asks nothing of the daemon. */
export function Unsaved() {
  const t = useWords(UNSAVED);
  const unsaved = Object.entries(drafts.use()).flatMap(([path, draft]) => (draft ? { path, text: draft.text } : []));
  if (unsaved.length === 0) return null;
  return (
    <Stack gap="sm" w="min(44rem, 90vw)" pb="xl">
      <Text size="sm" fw={500}>
        {t.about}
      </Text>
      {unsaved.map(({ path, text }) => (
        <Stack key={path} gap={6}>
          <Group justify="space-between" wrap="nowrap">
            <Text ff="monospace" size="xs" c="dimmed" style={{ overflowWrap: "anywhere" }}>
              {path}
            </Text>
            <CopyButton value={text}>
              {({ copied, copy }) => (
                <Button size="xs" variant="default" flex="none" onClick={copy}>
                  {copied ? t.copied : t.copy}
                </Button>
              )}
            </CopyButton>
          </Group>
          <Plain text={text} label={path} />
        </Stack>
      ))}
    </Stack>
  );
}
