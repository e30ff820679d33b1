import { Badge, Button, Card, Group, Stack, Text } from "@mantine/core";
import { ChevronDown, ChevronRight } from "lucide-react";
import { useState } from "react";
import { grouped } from "../../lists.ts";
import type { Reply } from "../../api/client.ts";
import { Diff } from "../../parts/Diff.tsx";
import { ItemName, Path } from "../../parts/names.tsx";
import { Phrase } from "../../parts/Sentence.tsx";
import { useSome } from "../../parts/Some.tsx";
import { visible } from "../../parts/visible.ts";
import { useWords } from "../../words/language.ts";
import { DISCOVER } from "./words.ts";

type Review = Pick<Reply<"POST /api/updates/review">, "pending" | "review">;
type Finding = Review["review"][number];

const MOST_SCRIPTS = 8;

function Found({ sort, file, line, detail }: Finding) {
  const t = useWords(DISCOVER);
  return (
    <Group gap="xs" wrap="nowrap" align="baseline">
      <Badge color={sort === "hidden-unicode" || sort === "secret" ? "red" : "orange"}>{t.sorts[sort]}</Badge>
      <Text size="sm" style={{ overflowWrap: "anywhere", whiteSpace: "pre-wrap" }}>
        {file && <Path path={visible(file)} line={line} />} <Phrase text={visible(detail)} sort="review" />
      </Text>
    </Group>
  );
}

function Arrival({ change, findings }: { change: Review["pending"][number]; findings: Finding[] }) {
  const t = useWords(DISCOVER);
  const { item, action, source, commit, version, step, kept, texts } = change;
  const [isOpen, setOpen] = useState(action !== "create");
  // Only a long list of scripts is shortened: all else may run, or mislead, without a further question.
  const [scripts, moreScripts] = useSome(
    findings.filter(({ sort }) => sort === "script"),
    MOST_SCRIPTS,
  );
  const [files, moreFiles] = useSome(texts ?? [], 10);
  return (
    <Card padding="sm" radius="md" component="section" aria-label={item}>
      <Stack gap={8}>
        <Group gap="xs">
          <ItemName item={item} />
          <Badge color={action === "create" ? "green" : "blue"}>{t.actions[action]}</Badge>
          {kept && <Badge color="gray">{t.editsKept}</Badge>}
          <Text size="sm" c="dimmed" flex={1}>
            {step ? t.step(step) : version}
          </Text>
          {source && <Path path={commit ? `${source}@${commit.slice(0, 7)}` : source} />}
        </Group>
        {[...findings.filter(({ sort }) => sort !== "script"), ...scripts].map((finding, at) => (
          <Found key={at} {...finding} />
        ))}
        {moreScripts}
        {(findings.length === 0 || !texts) && (
          <Text size="sm" c="dimmed">
            {findings.length === 0 && t.nothingRuns} {!texts && t.tooLarge}
          </Text>
        )}
        {texts && (
          <Button
            size="compact-xs"
            variant="subtle"
            ml={-6}
            style={{ alignSelf: "start" }}
            aria-expanded={isOpen}
            leftSection={isOpen ? <ChevronDown size={14} /> : <ChevronRight size={14} />}
            onClick={() => setOpen(!isOpen)}
          >
            {t.files(texts.length)}
          </Button>
        )}
        {isOpen && files.map((one) => <Diff key={one.to} of={one} />)}
        {isOpen && moreFiles}
      </Stack>
    </Card>
  );
}

/** What is about to come in. An item with a finding stands first, and is never left out. */
export function Arrivals({ of: { pending, review } }: { of: Review }) {
  const byItem = new Map(grouped(review, ({ item }) => item));
  const [plain, more] = useSome(
    pending.filter(({ item }) => !byItem.has(item)),
    20,
  );
  if (pending.length === 0) return null;
  return (
    <Stack gap="xs">
      {[...pending.filter(({ item }) => byItem.has(item)), ...plain].map((change) => (
        <Arrival key={change.scope + change.item} change={change} findings={byItem.get(change.item) ?? []} />
      ))}
      {more}
    </Stack>
  );
}
