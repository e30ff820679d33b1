import { ActionIcon, Alert, Badge, Box, Button, Card, Group, Menu, Stack, Text, Title } from "@mantine/core";
import { Ellipsis, KeyRound, Trash2 } from "lucide-react";
import { useRef, useState } from "react";
import { useAct } from "../../api/hooks.ts";
import { Dialog } from "../../parts/Dialog.tsx";
import { tellOutcome } from "../../parts/notices.tsx";
import { Sentence } from "../../parts/Sentence.tsx";
import { Failure } from "../../parts/states.tsx";
import { Status } from "../../parts/Status.tsx";
import { COMMON } from "../../words/common.ts";
import { useFormat } from "../../words/format.ts";
import { useWords } from "../../words/language.ts";
import { undoOffer, useSyncNow } from "../sync/actions.ts";
import { Initial } from "./Initial.tsx";
import { KeyInput } from "./KeyInput.tsx";
import { type Provider, testNow, useProbe } from "./probes.ts";
import classes from "./Providers.module.css";
import type { Wish } from "./SwitchModel.tsx";
import { FORMATS, PROVIDERS } from "./words.ts";

interface DialogProps {
  provider: Provider;
  onClose: () => void;
}

function ReplaceKey({ provider: { name, in_use }, onClose }: DialogProps) {
  const [t, sync] = [useWords(PROVIDERS), useSyncNow()];
  const field = useRef<HTMLInputElement>(null);
  const replace = useAct("PUT /api/providers/{name}/key", {
    showsFailure: true,
    onDone(reply) {
      const next = in_use.length > 0 ? sync.offer(["model"]) : undefined;
      if (!tellOutcome(reply, t.keyStored, next)) return;
      testNow(name);
      onClose();
    },
  });
  return (
    <Dialog
      title={t.keyFor(name)}
      onClose={onClose}
      onSubmit={() => replace.mutate({ name, body: { api_key: field.current!.value } })}
      submit={{ label: t.save, loading: replace.isPending }}
    >
      <KeyInput ref={field} about={t.keyAbout} />
      {replace.error && <Failure error={replace.error} />}
    </Dialog>
  );
}

function Remove({ provider, onClose }: DialogProps) {
  const t = useWords(PROVIDERS);
  const [{ name, revision, in_use }] = useState(provider);
  const remove = useAct("POST /api/providers/{name}/remove", {
    showsFailure: true,
    onDone: (reply) => tellOutcome(reply, t.removed(name), undoOffer(reply.run)) && onClose(),
  });
  return (
    <Dialog
      title={t.removeTitle(name)}
      onClose={onClose}
      actions={
        <Button color="red" loading={remove.isPending} onClick={() => remove.mutate({ name, body: { revision } })}>
          {t.remove}
        </Button>
      }
    >
      <Text size="sm">{t.removeAbout}</Text>
      {in_use.length > 0 && <Alert color="yellow">{t.removeInUse}</Alert>}
      {remove.error && <Failure error={remove.error} />}
    </Dialog>
  );
}

function Key({ provider: { key } }: { provider: Provider }) {
  const t = useWords(PROVIDERS);
  const { source, name = "", missing } = key;
  if (missing || source === "literal")
    return (
      <Status tone="warning" size="xs">
        {(missing ? t.missing[source === "env" ? "env" : "secret"] : t.keys.literal)(name)}
      </Status>
    );
  return (
    <Group gap={5} wrap="nowrap" c="dimmed">
      <KeyRound size={13} />
      <Text size="xs" truncate>
        {t.keys[source](name)}
      </Text>
    </Group>
  );
}

export function ProviderCard({ provider, onUse }: { provider: Provider; onUse: (wish: Wish) => void }) {
  const [t, common, format] = [useWords(PROVIDERS), useWords(COMMON), useFormat()];
  const { name, type, base_url, scope, trusted, in_use } = provider;
  const { data: probe, error, isFetching } = useProbe(name);
  const [asking, setAsking] = useState<"key" | "remove">();
  const onClose = () => setAsking(undefined);
  const reason = error?.message ?? probe?.problem?.message;
  return (
    <Card component="section" aria-label={name} padding="md" className={classes.card} data-used={in_use.length > 0}>
      <Group gap="sm" wrap="nowrap">
        <Initial name={name} />
        <Box flex={1} miw={0}>
          <Title order={2} fz="md" lineClamp={1}>
            {name}
          </Title>
          <Text size="xs" c="dimmed" truncate>
            {[FORMATS[type], ...(scope === "project" ? [common.scopes.project] : [])].join(" · ")}
          </Text>
        </Box>
        {!trusted ? <Badge color="yellow">{t.untrusted}</Badge> : in_use.length > 0 && <Badge>{t.inUse}</Badge>}
      </Group>
      <Stack gap={5} my="sm" flex={1}>
        <Text size="xs" ff="monospace" c="dimmed" truncate title={base_url}>
          {base_url}
        </Text>
        <Key provider={provider} />
        <output>
          <Status size="xs" tone={reason ? "bad" : probe ? "good" : "unknown"}>
            {reason
              ? t.failed(probe?.status ?? null)
              : probe
                ? t.reached(format.duration(probe.latency_ms ?? 0), probe.models?.length)
                : t.untested}
          </Status>
          {reason && <Sentence text={reason} dimmed />}
          {!reason && probe?.models && (
            <Text component="span" size="xs" c="dimmed" lineClamp={1} ml={18}>
              {format.list(probe.models.slice(0, 12))}
            </Text>
          )}
        </output>
      </Stack>
      <Group gap="xs">
        {type !== "http" && scope === "user" && (
          <Button size="xs" variant="light" onClick={() => onUse({ model: `${name}/${in_use[0] ?? ""}` })}>
            {t.use}
          </Button>
        )}
        <Button size="xs" variant="default" disabled={!trusted} loading={isFetching} onClick={() => testNow(name)}>
          {t.test}
        </Button>
        <Menu position="bottom-end">
          <Menu.Target>
            <ActionIcon variant="subtle" color="gray" ml="auto" aria-label={t.more(name)}>
              <Ellipsis size={16} />
            </ActionIcon>
          </Menu.Target>
          <Menu.Dropdown>
            <Menu.Item leftSection={<KeyRound size={15} />} disabled={!trusted} onClick={() => setAsking("key")}>
              {t.replaceKey}
            </Menu.Item>
            <Menu.Item
              c="var(--mantine-color-red-text)"
              leftSection={<Trash2 size={15} />}
              onClick={() => setAsking("remove")}
            >
              {t.remove}
            </Menu.Item>
          </Menu.Dropdown>
        </Menu>
      </Group>
      {asking === "key" && <ReplaceKey provider={provider} onClose={onClose} />}
      {asking === "remove" && <Remove provider={provider} onClose={onClose} />}
    </Card>
  );
}
