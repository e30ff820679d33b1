import { Box, Button, Divider, Group, Stack, Text } from "@mantine/core";
import { CircleCheck, Undo2, WandSparkles } from "lucide-react";
import { Fragment } from "react";
import type { Reply } from "../../api/client.ts";
import { useAct, useRead } from "../../api/hooks.ts";
import { useToolName } from "../../api/machine.ts";
import { Fold } from "../../parts/Fold.tsx";
import { tellOutcome } from "../../parts/notices.tsx";
import { Section } from "../../parts/Page.tsx";
import { Problems } from "../../parts/Problems.tsx";
import { useSome } from "../../parts/Some.tsx";
import { useWords } from "../../words/language.ts";
import { undoOffer } from "../sync/actions.ts";
import { Commands } from "../sync/Changes.tsx";
import { ADVICE } from "./advice-words.ts";
import { AdviceCard, type Applying } from "./AdviceCard.tsx";
import { BeforeAfter } from "./BeforeAfter.tsx";
import type { Cost } from "./bill.ts";

/** It is shown for as long as its run is the latest, which is as long as its Undo holds. */
function Applied({
  outcome: { run, applied, targets, changes, warnings, losses },
}: {
  outcome: Reply<"POST /api/optimize">;
}) {
  const [t, nameOf] = [useWords(ADVICE), useToolName()];
  const latest = useRead("GET /api/history", { query: { limit: 1 } }).data?.runs[0];
  const undo = undoOffer(run);
  if (!undo || latest?.id !== run) return null;
  const lost = losses.map(({ item, target, reason }) => ({ message: `${item} (${nameOf(target)}): ${reason}` }));
  return (
    <>
      <Group component="output" align="start" gap="lg" p="sm" bdrs="md" bg="var(--mantine-color-green-light)">
        <Group flex="1 1 14rem" align="start" gap="sm" wrap="nowrap">
          <CircleCheck size={20} color="var(--mantine-color-green-text)" />
          <Text component="div" size="sm">
            <b>{t.applied(applied.length)}</b>
            <div>{t.measured}</div>
          </Text>
        </Group>
        <BeforeAfter label={t.measured} totals={targets} />
        <Button variant="default" size="xs" leftSection={<Undo2 size={14} />} onClick={undo.run}>
          {undo.label}
        </Button>
      </Group>
      <Commands changes={changes} />
      <Problems of={{ warnings: [...warnings, ...lost] }} />
    </>
  );
}

export function AdviceList({ cost: { advice, recommended, targets }, onStale }: { cost: Cost; onStale: () => void }) {
  const t = useWords(ADVICE);
  const optimize = useAct("POST /api/optimize", {
    onDone: (reply) => tellOutcome(reply, t.applied(reply.applied.length), undoOffer(reply.run)),
  });
  const applying: Applying = {
    bills: targets,
    busy: optimize.isPending ? optimize.variables.body.advice.map(({ id }) => id) : [],
    onApply: (some) =>
      optimize.mutate({ body: { advice: some.map(({ id, stamp }) => ({ id, stamp })) } }, { onError: onStale }),
  };
  const best = advice.filter(({ insteadOf }) => !insteadOf);
  const [shown, more] = useSome(best, 3);
  const safe = advice.filter(({ id }) => recommended.advice.includes(id));
  const action = safe.length > 0 && (
    <Button
      leftSection={<WandSparkles size={16} />}
      loading={optimize.isPending}
      onClick={() => applying.onApply(safe)}
    >
      {t.applyAll(safe.length)}
    </Button>
  );
  return (
    <Section title={t.title} about={advice.length > 0 ? t.about : t.none} actions={action}>
      {optimize.data && <Applied outcome={optimize.data} />}
      {safe.length > 1 && (
        <Group align="start" justify="space-between" p="sm" pr={92} bdrs="md" bg="var(--sunken)">
          <Text size="sm" fw={600}>
            {t.together}
          </Text>
          <BeforeAfter label={t.together} totals={recommended.targets} />
        </Group>
      )}
      {shown.map((piece) => {
        const others = advice.filter(({ insteadOf }) => insteadOf === piece.id);
        return (
          <Fragment key={piece.id}>
            <Divider color="var(--line)" />
            <div>
              <AdviceCard advice={piece} {...applying} />
              {others.length > 0 && (
                <Box pl={32} mb={-8}>
                  <Fold heading={t.alternatives(others.length)}>
                    <Stack>
                      {others.map((other) => (
                        <AdviceCard key={other.id} advice={other} {...applying} />
                      ))}
                    </Stack>
                  </Fold>
                </Box>
              )}
            </div>
          </Fragment>
        );
      })}
      {more}
    </Section>
  );
}
