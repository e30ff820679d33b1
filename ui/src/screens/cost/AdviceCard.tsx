import { Badge, Button, Group, Stack, Text, Title } from "@mantine/core";
import { useShortened, useToolName } from "../../api/machine.ts";
import { Fold } from "../../parts/Fold.tsx";
import { KindIcon } from "../../parts/names.tsx";
import { Sentence } from "../../parts/Sentence.tsx";
import { useFormat } from "../../words/format.ts";
import { useWords } from "../../words/language.ts";
import { ADVICE } from "./advice-words.ts";
import { BeforeAfter } from "./BeforeAfter.tsx";
import { type Advice, type Bill, nameIn } from "./bill.ts";

export interface Applying {
  bills: readonly Bill[];
  /** The ids of what is being applied. */
  busy: string[];
  onApply: (advice: Advice[]) => void;
}

function kindOf({ action, item, becomes }: Advice) {
  if (action === "skill") return becomes ? "ruleToSkill" : "serverToSkill";
  if (action === "search") return item ? "serverToSearch" : "skillsToSearch";
  return action === "off" && !item ? "offTogether" : action;
}

function useWording(advice: Advice) {
  const [t, format, nameOf] = [useWords(ADVICE), useFormat(), useToolName()];
  const { items, tools, targets, projects, becomes, subagent, history } = advice;
  const kind = kindOf(advice);
  const { summary, effect } = t.kinds[kind];
  const sentences = [
    history && t.history(history),
    advice.wholeFile && t.wholeFile,
    effect,
    advice.exposure === "gateway" && t.gateway,
    advice.scope === "project" && advice.exposure && t.team,
    advice.where && t.elsewhere,
    advice.adopts.length > 0 && !advice.byHand && t.adopts,
  ];
  return {
    summary: summary({
      name: nameIn(items[0]!),
      count: (tools ?? items).length,
      tools: format.list((targets.length > 0 ? targets : advice.saves.map(({ target }) => target)).map(nameOf)),
      other: projects ? format.list(projects) : nameIn(becomes ?? subagent ?? ""),
    }),
    details: sentences.filter(Boolean).join(t.betweenSentences),
  };
}

export function AdviceCard({ advice, bills, busy, onApply }: { advice: Advice } & Applying) {
  const [t, format, shortened] = [useWords(ADVICE), useFormat(), useShortened()];
  const { id, item, items, tools, saves, recommended, thinHistory, byHand } = advice;
  const { summary, details } = useWording(advice);
  const totals = saves.map(({ target, tokens }) => {
    const before = bills.find((bill) => bill.id === target)!.total;
    return { id: target, before, after: before - tokens };
  });
  const affected = tools ?? (item ? [] : items);
  return (
    <Group component="article" aria-label={summary} align="start" gap="lg">
      <Group flex="1 1 18rem" miw={0} align="start" gap="sm" wrap="nowrap">
        <KindIcon kind={items[0]!.split("/")[0]!} size={28} />
        <Stack gap={4} miw={0}>
          <Group gap={8} mih={28} style={{ rowGap: 2 }}>
            <Title order={3}>{summary}</Title>
            {recommended && <Badge color="green">{t.recommended}</Badge>}
            {byHand && <Badge color="gray">{t.byHand}</Badge>}
            {thinHistory && (
              <Badge color="yellow" title={t.thinAbout}>
                {t.thin}
              </Badge>
            )}
          </Group>
          <Text size="sm" c="dimmed">
            {details}
          </Text>
          {byHand && <Sentence text={shortened(byHand)} />}
          {affected.length > 0 && (
            <Fold heading={tools ? t.whichTools : t.whichItems}>
              <Text size="xs" ff="monospace">
                {format.list(affected)}
              </Text>
            </Fold>
          )}
        </Stack>
      </Group>
      <Group align="start" gap="lg" wrap="nowrap" ml="auto">
        <BeforeAfter label={summary} totals={totals} />
        <Button
          variant="default"
          size="xs"
          w={72}
          aria-label={t.applyOne(summary)}
          disabled={byHand !== undefined || busy.length > 0}
          loading={busy.includes(id)}
          onClick={() => onApply([advice])}
        >
          {t.apply}
        </Button>
      </Group>
    </Group>
  );
}
