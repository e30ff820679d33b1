import { ActionIcon, Badge, Button, Card, Group, Stack, Text, TextInput } from "@mantine/core";
import { ArrowDown, ArrowUp, ListOrdered, type LucideIcon, Plus, X } from "lucide-react";
import { useRef, useState } from "react";
import { useAct } from "../../api/hooks.ts";
import { Dialog } from "../../parts/Dialog.tsx";
import { tellOutcome } from "../../parts/notices.tsx";
import { Section } from "../../parts/Page.tsx";
import { Empty, Failure } from "../../parts/states.tsx";
import { useWords } from "../../words/language.ts";
import { undoOffer, useSyncNow } from "../sync/actions.ts";
import { Initial } from "./Initial.tsx";
import { isModel, ModelInput } from "./ModelInput.tsx";
import type { Listing } from "./probes.ts";
import classes from "./Providers.module.css";
import type { Wish } from "./SwitchModel.tsx";
import { PROVIDERS } from "./words.ts";

interface ChainsProps {
  listing: Listing;
  readAgain: () => Promise<unknown>;
  onUse: (wish: Wish) => void;
}

function NewChain({ listing, onClose }: { listing: Listing; onClose: () => void }) {
  const t = useWords(PROVIDERS);
  const [name, setName] = useState("");
  const [model, setModel] = useState("");
  const create = useAct("PUT /api/aliases/{name}", {
    showsFailure: true,
    onDone: (reply, input) => tellOutcome(reply, t.chainSaved(input.name), undoOffer(reply.run)) && onClose(),
  });
  return (
    <Dialog
      title={t.newChain}
      onClose={onClose}
      onSubmit={() => create.mutate({ name: name.trim(), body: { models: [model.trim()], was: [] } })}
      submit={{ label: t.create, loading: create.isPending, disabled: !name.trim() || !isModel(model) }}
    >
      <TextInput
        data-autofocus
        label={t.name}
        description={t.chainName}
        value={name}
        onChange={({ target }) => setName(target.value)}
      />
      <ModelInput label={t.firstModel} providers={listing.providers} value={model} onChange={setModel} />
      {create.error && <Failure error={create.error} />}
    </Dialog>
  );
}

function Chain({ alias, listing, readAgain, onUse }: ChainsProps & { alias: Listing["aliases"][number] }) {
  const [t, sync] = [useWords(PROVIDERS), useSyncNow()];
  const { name, in_use } = alias;
  const [typed, setTyped] = useState("");
  /** The order that is on its way to the hub. Each change waits for the one before, since it names what it replaces. */
  const [wished, setWished] = useState<string[]>();
  const saving = useRef<Promise<unknown>>(Promise.resolve());
  const models = wished ?? [...alias.models];
  const save = useAct("PUT /api/aliases/{name}", {
    onDone(reply, { body }) {
      // The proxy follows the hub at once, but a chain of one model may go direct.
      const needsSync = in_use && Math.min(body.models.length, body.was.length) === 1;
      const next = needsSync ? sync.offer(["model"]) : undoOffer(reply.run);
      tellOutcome(reply, (body.models.length > 0 ? t.chainSaved : t.chainDeleted)(name), next);
    },
  });
  async function change(next: string[]): Promise<boolean> {
    const saved = saving.current
      .then(() => save.mutateAsync({ name, body: { models: next, was: models } }))
      .catch(() => {});
    saving.current = saved;
    if (next.length > 0) setWished(next);
    const isSaved = (await saved) !== undefined;
    await readAgain();
    setWished((latest) => (latest === next ? undefined : latest));
    return isSaved;
  }
  const swapped = (at: number) => models.toSpliced(at, 2, models[at + 1]!, models[at]!);
  /** One that is merely `disabled` would lose the focus as its row reaches an end. */
  const button = (Icon: LucideIcon, label: string, next: string[] | false) => (
    <ActionIcon
      variant="subtle"
      color="gray"
      aria-label={label}
      aria-disabled={!next}
      onClick={() => next && void change(next)}
    >
      <Icon size={15} />
    </ActionIcon>
  );
  const canAdd = isModel(typed) && !models.includes(typed.trim());
  return (
    <Section
      title={name}
      actions={
        <>
          {in_use ? (
            <Badge>{t.inUse}</Badge>
          ) : (
            <Button size="xs" variant="default" onClick={() => void change([])}>
              {t.deleteChain}
            </Button>
          )}
          <Button size="xs" variant={in_use ? "default" : "light"} onClick={() => onUse({ model: name })}>
            {t.use}
          </Button>
        </>
      }
    >
      <ol className={classes.chain}>
        {models.map((model, at) => (
          <li key={model}>
            <Text size="sm" c="dimmed" w="1rem">
              {at + 1}
            </Text>
            <Initial name={model.split("/")[0]!} size={24} />
            <Text size="sm" fw={500} truncate>
              {model}
            </Text>
            <Text size="xs" c="dimmed" flex="1 0 auto">
              {at === 0 && t.first}
            </Text>
            {button(ArrowUp, t.up(model), at > 0 && swapped(at - 1))}
            {button(ArrowDown, t.down(model), at < models.length - 1 && swapped(at))}
            {button(X, t.drop(model), models.length > 1 && models.toSpliced(at, 1))}
          </li>
        ))}
      </ol>
      <Group
        component="form"
        gap="xs"
        mt={-6}
        onSubmit={(event) => {
          event.preventDefault();
          void change([...models, typed.trim()]).then((isSaved) => isSaved && setTyped(""));
        }}
      >
        <ModelInput
          size="xs"
          w="20rem"
          aria-label={t.addModel}
          providers={listing.providers}
          value={typed}
          onChange={setTyped}
        />
        <Button type="submit" size="xs" variant="default" disabled={!canAdd}>
          {t.addModel}
        </Button>
      </Group>
    </Section>
  );
}

export function Chains(props: ChainsProps) {
  const t = useWords(PROVIDERS);
  const [isCreating, setCreating] = useState(false);
  const { aliases } = props.listing;
  const create = (
    <Button size="xs" variant="default" leftSection={<Plus size={14} />} onClick={() => setCreating(true)}>
      {t.newChain}
    </Button>
  );
  return (
    <Stack gap="md">
      {aliases.length === 0 ? (
        <Card>
          <Empty icon={ListOrdered} title={t.noChains} about={t.chainsAbout}>
            {create}
          </Empty>
        </Card>
      ) : (
        <Group justify="space-between" gap="sm">
          <Text size="sm" c="dimmed">
            {t.chainsAbout}
          </Text>
          {create}
        </Group>
      )}
      {aliases.map((alias) => (
        <Chain key={alias.name} alias={alias} {...props} />
      ))}
      {isCreating && <NewChain listing={props.listing} onClose={() => setCreating(false)} />}
    </Stack>
  );
}
