import { ActionIcon, Autocomplete, Badge, Card, Group, Pill, Stack, Switch, Text } from "@mantine/core";
import { Blocks, Trash2 } from "lucide-react";
import { useState } from "react";
import { distinct } from "../../lists.ts";
import type { Reply } from "../../api/client.ts";
import { useAct, useRead } from "../../api/hooks.ts";
import { Dialog } from "../../parts/Dialog.tsx";
import { tellAttention, tellOutcome } from "../../parts/notices.tsx";
import { useSome } from "../../parts/Some.tsx";
import { Empty, Loaded } from "../../parts/states.tsx";
import { COMMON } from "../../words/common.ts";
import { coreWords } from "../../words/core.ts";
import { useWords } from "../../words/language.ts";
import { undoOffer } from "../sync/actions.ts";
import type { Subject } from "./addresses.ts";
import { byScope } from "./switching.ts";
import { LIBRARY } from "./words.ts";

export type Profile = Reply<"GET /api/profiles">["profiles"][number];

/** Puts one profile in or out of use, and leaves the others of its hub as they are. */
export function useProfileSwitch() {
  const use = useAct("POST /api/profiles", {
    onDone: (reply) =>
      void (tellOutcome(reply) && reply.warnings[0] && tellAttention(coreWords(reply.warnings[0].message))),
  });
  const flip = (profile: Profile, all: readonly Profile[]) => {
    const staying = all.filter((one) => one.scope === profile.scope && one.inUse !== (one === profile));
    use.mutate({ scope: profile.scope, body: { use: staying.map(({ name }) => name) } });
  };
  return { flip, isPending: use.isPending };
}

function ProfileCard({ profile, onFlip }: { profile: Profile; onFlip: () => void }) {
  const [t, common] = [useWords(LIBRARY), useWords(COMMON)];
  const { name, scope, inUse, members, items } = profile;
  const [shown, more] = useSome(members, 12);
  const edit = useAct("PUT /api/profiles/{name}", {
    onDone: (reply, { body }) =>
      void (body?.delete ? tellOutcome(reply, t.profileDeleted(name), undoOffer(reply.run)) : tellOutcome(reply)),
  });
  return (
    <Card padding="sm" radius="md">
      <Group gap="xs" wrap="nowrap">
        <Switch checked={inUse} onChange={onFlip} label={name} fw={550} />
        {scope === "project" && <Badge color="gray">{common.scopes.project}</Badge>}
        <Text size="xs" c="dimmed" ml="auto">
          {t.count(items.length)}
        </Text>
        <ActionIcon
          variant="subtle"
          color="gray"
          aria-label={t.deleteProfile(name)}
          title={t.deleteProfile(name)}
          onClick={() => edit.mutate({ name, scope, body: { delete: true } })}
        >
          <Trash2 size={15} />
        </ActionIcon>
      </Group>
      {members.length > 0 && (
        <Group gap={6} mt="xs">
          {shown.map((member) => (
            <Pill
              key={member}
              withRemoveButton
              bg="var(--sunken)"
              removeButtonProps={{ "aria-label": t.takeOut(member), "aria-hidden": false, tabIndex: 0 }}
              onRemove={() => edit.mutate({ name, scope, body: { remove: [member] } })}
            >
              {member}
            </Pill>
          ))}
          {more}
        </Group>
      )}
    </Card>
  );
}

export function Profiles({ onClose }: { onClose: () => void }) {
  const t = useWords(LIBRARY);
  const all = useRead("GET /api/profiles", {}, { topics: ["hub"] });
  const { flip, isPending } = useProfileSwitch();
  return (
    <Dialog title={t.profiles} size="lg" onClose={onClose}>
      <Loaded from={all} rows={2}>
        {({ profiles }) =>
          profiles.length === 0 ? (
            <Empty icon={Blocks} title={t.noProfiles} about={t.profilesHint} />
          ) : (
            <Stack gap="xs">
              <Text size="sm" c="dimmed" mb={4}>
                {t.profilesHint}
              </Text>
              {profiles.map((profile) => (
                <ProfileCard
                  key={profile.scope + profile.name}
                  profile={profile}
                  onFlip={() => isPending || flip(profile, profiles)}
                />
              ))}
            </Stack>
          )
        }
      </Loaded>
    </Dialog>
  );
}

export function AddToProfile({
  items,
  onClose,
  onDone,
}: {
  items: Subject[];
  onClose: () => void;
  onDone: () => void;
}) {
  const t = useWords(LIBRARY);
  const known = useRead("GET /api/profiles", {}, { topics: ["hub"] }).data?.profiles ?? [];
  const [name, setName] = useState("");
  const edit = useAct("PUT /api/profiles/{name}", {
    onDone: (reply, asked) => void tellOutcome(reply, t.addedToProfile(asked.name), undoOffer(reply.run)),
  });
  const addAll = async () => {
    for (const { scope, items: add } of byScope(items))
      await edit.mutateAsync({ name: name.trim(), scope, body: { add } });
    onDone();
  };
  return (
    <Dialog
      title={t.addToProfile}
      onClose={onClose}
      onSubmit={() => void addAll().catch(() => {})}
      submit={{ label: t.add, loading: edit.isPending, disabled: !name.trim() }}
    >
      <Autocomplete
        data-autofocus
        label={t.profile}
        description={t.profileNameHint}
        value={name}
        onChange={setName}
        data={distinct(known.map((one) => one.name))}
      />
      <Text size="sm" c="dimmed">
        {t.profileEffect}
      </Text>
    </Dialog>
  );
}
