import { Accordion, Alert, Badge, Code, Group, Stack, Text } from "@mantine/core";
import { PackageOpen } from "lucide-react";
import type { Reply } from "../../../api/client.ts";
import { useToolName } from "../../../api/machine.ts";
import { Path } from "../../../parts/names.tsx";
import { Plain } from "../../../parts/Plain.tsx";
import { Sentence } from "../../../parts/Sentence.tsx";
import { Empty } from "../../../parts/states.tsx";
import { useWords } from "../../../words/language.ts";
import { EDITOR } from "./words.ts";

type Delivery = Reply<"POST /api/drafts">["deliveries"][number];

function Verdict({ state, losses }: Delivery) {
  const t = useWords(EDITOR);
  if (state === "held") return <Badge color="red">{t.held}</Badge>;
  if (state === "none") return <Badge color={losses.length > 0 ? "orange" : "gray"}>{t.none}</Badge>;
  return losses.length > 0 ? (
    <Badge color="orange">{t.losses(losses.length)}</Badge>
  ) : (
    <Badge color="green">{t.whole}</Badge>
  );
}

function Details({ state, expose, copies, losses }: Delivery) {
  const t = useWords(EDITOR);
  const note =
    state === "held"
      ? t.heldHint
      : state === "none"
        ? losses.length === 0 && t.noneHint
        : expose && expose !== "direct" && t.through[expose];
  return (
    <Stack gap="xs">
      {note && (
        <Text size="sm" c="dimmed">
          {note}
        </Text>
      )}
      {losses.map(({ field, reason }, at) => (
        <Alert key={at} color="orange" role="note" px="sm" py={6}>
          <Group gap="xs" wrap="nowrap" align="baseline">
            <Code flex="none">{field}</Code>
            <Sentence text={reason} />
          </Group>
        </Alert>
      ))}
      {copies.map(({ path, text }, at) => (
        <Stack key={at} gap={4}>
          <Path path={path} />
          <Plain text={text} />
        </Stack>
      ))}
    </Stack>
  );
}

export function Deliveries({ deliveries }: { deliveries: readonly Delivery[] }) {
  const [t, nameOf] = [useWords(EDITOR), useToolName()];
  if (deliveries.length === 0) return <Empty icon={PackageOpen} title={t.noDeliveries} about={t.noDeliveriesHint} />;
  const first = deliveries.find(({ losses }) => losses.length > 0) ?? deliveries[0]!;
  return (
    <Accordion
      multiple
      defaultValue={[first.target]}
      order={2}
      m="-md"
      styles={{ item: { borderColor: "var(--line)" } }}
    >
      {deliveries.map((delivery) => (
        <Accordion.Item key={delivery.target} value={delivery.target}>
          <Accordion.Control>
            <Group component="span" justify="space-between" pr="sm" wrap="nowrap">
              <Text component="span" size="sm" fw={550}>
                {nameOf(delivery.target)}
              </Text>
              <Verdict {...delivery} />
            </Group>
          </Accordion.Control>
          <Accordion.Panel>
            <Details {...delivery} />
          </Accordion.Panel>
        </Accordion.Item>
      ))}
    </Accordion>
  );
}
