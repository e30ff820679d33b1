import { Alert, Button, Group, Stack, Text } from "@mantine/core";
import { ShieldAlert } from "lucide-react";
import { useState } from "react";
import { ApiError, type Reply } from "../api/client.ts";
import { queries, useAct, useRead } from "../api/hooks.ts";
import { useCoreWords } from "../words/core.ts";
import { plural, useWords, words } from "../words/language.ts";
import { Dialog } from "./Dialog.tsx";
import { ItemName, Path } from "./names.tsx";
import { tellOutcome } from "./notices.tsx";
import { Plain } from "./Plain.tsx";
import { Problems } from "./Problems.tsx";
import { Failure } from "./states.tsx";
import { visible } from "./visible.ts";

const TRUST = words(
  {
    waiting: (count: number) =>
      `This project has ${plural(count, "item")} that Loadout will not use without your trust.`,
    review: "Review",
    title: "Trust this project",
    about: "Loadout may then start or use these, with any of your secrets that they name. A change ends the trust.",
    trust: (count: number) => `Trust ${plural(count, "item")}`,
    again: "Review again",
    trusted: (count: number) => `Trusted ${plural(count, "item")}.`,
  },
  {
    waiting: (count) => `此项目有 ${count} 个条目尚未受信任，Loadout 不会使用它们。`,
    review: "审阅",
    title: "信任此项目",
    about: "信任后，Loadout 可以启动或使用以下条目，并提供它们引用的密钥。条目一旦改动，信任即失效。",
    trust: (count) => `信任 ${count} 个条目`,
    again: "重新审阅",
    trusted: (count) => `已信任 ${count} 个条目。`,
  },
);

/** It keeps what it first showed, so that nothing slips in between the reading and the click. */
function Review({ latest, onClose }: { latest: Reply<"GET /api/trust">; onClose: () => void }) {
  const [t, say] = [useWords(TRUST), useCoreWords("review")];
  // The summary of a server or a hook is its command line.
  const linesOf = (item: string, summary: string, settings: readonly string[]) =>
    [/^(?:mcp|hook)\//.test(item) ? summary : say(summary).text, ...settings.map((one) => say(one).text)].join("\n");
  const [{ items, review, warnings }, setShown] = useState(latest);
  const trust = useAct("POST /api/trust", {
    showsFailure: true,
    onDone(reply) {
      // No change of files repeats a health check.
      void queries.invalidateQueries({ queryKey: ["GET /api/health"] });
      if (tellOutcome(reply, t.trusted(reply.trusted.length))) onClose();
    },
  });
  const hasMoved = trust.error instanceof ApiError && trust.error.status === 409;
  return (
    <Dialog
      title={t.title}
      size="lg"
      onClose={onClose}
      actions={
        hasMoved ? (
          <Button key="again" disabled={latest.review === review} onClick={() => (setShown(latest), trust.reset())}>
            {t.again}
          </Button>
        ) : (
          <Button loading={trust.isPending} onClick={() => trust.mutate({ body: { review } })}>
            {t.trust(items.length)}
          </Button>
        )
      }
    >
      <Text size="sm" c="dimmed">
        {t.about}
      </Text>
      {items.map(({ item, summary, settings, file }, at) => (
        <Stack key={at} gap={6}>
          <Group justify="space-between" gap="xs">
            <ItemName item={visible(item)} />
            <Path path={file} />
          </Group>
          <Plain text={linesOf(item, summary, settings)} />
        </Stack>
      ))}
      <Problems of={{ warnings }} />
      {trust.error && <Failure error={trust.error} />}
    </Dialog>
  );
}

/** Nothing while the project needs no trust. */
export function TrustBanner() {
  const t = useWords(TRUST);
  const { data } = useRead("GET /api/trust", {});
  const [isReviewing, setReviewing] = useState(false);
  if (!data) return null;
  return (
    <>
      {data.items.length > 0 && (
        <Alert color="yellow" py={8} flex="none">
          <Group gap="sm" wrap="nowrap">
            <ShieldAlert size={18} color="var(--mantine-color-yellow-text)" />
            <Text size="sm" flex={1}>
              {t.waiting(data.items.length)}
            </Text>
            <Button size="xs" variant="default" flex="none" onClick={() => setReviewing(true)}>
              {t.review}
            </Button>
          </Group>
        </Alert>
      )}
      {isReviewing && <Review latest={data} onClose={() => setReviewing(false)} />}
    </>
  );
}
