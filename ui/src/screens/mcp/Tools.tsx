import { Alert, Button, Group, Stack, Switch, Table, Text, TextInput, VisuallyHidden } from "@mantine/core";
import { Info, Lock, Search, Wrench } from "lucide-react";
import { useState } from "react";
import type { Reply } from "../../api/client.ts";
import { useAct, useRead } from "../../api/hooks.ts";
import { useToolName } from "../../api/machine.ts";
import { tellOutcome } from "../../parts/notices.tsx";
import { useSome } from "../../parts/Some.tsx";
import { Empty, Loaded } from "../../parts/states.tsx";
import { visible } from "../../parts/visible.ts";
import { useFormat } from "../../words/format.ts";
import { useWords } from "../../words/language.ts";
import { undoOffer, useSyncNow } from "../sync/actions.ts";
import type { Server } from "./health.ts";
import { TryCall } from "./TryCall.tsx";
import { MCP } from "./words.ts";

type Listing = Reply<"GET /api/mcp/servers/{name}/tools">;
export type Tool = Listing["tools"][number];

function Row({ tool, onSwitch, onTry }: { tool: Tool; onSwitch: (isOn: boolean) => void; onTry: () => void }) {
  const [t, format, nameOf] = [useWords(MCP), useFormat(), useToolName()];
  const { name, description, tokens, enabled, locked, off_in } = tool;
  const note = locked
    ? t.locks[locked.by](locked.rule ?? "")
    : off_in.length > 0 && t.offIn(format.list(off_in.map(nameOf)));
  return (
    <Table.Tr>
      <Table.Td pl={0}>
        <Switch
          aria-label={name}
          checked={enabled}
          disabled={locked !== undefined}
          onChange={({ target }) => onSwitch(target.checked)}
        />
      </Table.Td>
      <Table.Td style={{ overflowWrap: "anywhere" }}>
        <Text size="sm" fw={500} c={enabled ? undefined : "dimmed"}>
          {visible(name)}
        </Text>
        <Text size="xs" c="dimmed" lineClamp={2}>
          {visible(description)}
        </Text>
        {note && (
          <Group gap={5} wrap="nowrap" c="var(--mantine-color-yellow-text)" fz="xs">
            <Lock size={12} />
            {note}
          </Group>
        )}
      </Table.Td>
      <Table.Td ta="right" c={enabled ? undefined : "dimmed"}>
        {format.count(tokens)}
      </Table.Td>
      <Table.Td ta="right" pr={0}>
        {enabled && (
          <Button size="compact-sm" variant="subtle" aria-label={t.tryTool(name)} onClick={onTry}>
            {t.try}
          </Button>
        )}
      </Table.Td>
    </Table.Tr>
  );
}

interface ListProps {
  server: Server;
  listing: Listing;
  readAgain: () => Promise<unknown>;
}

function List({ server: { name, expose }, listing, readAgain }: ListProps) {
  const [t, format, sync] = [useWords(MCP), useFormat(), useSyncNow()];
  const [filter, setFilter] = useState("");
  const [tried, setTried] = useState<Tool>();
  /** The switches that are on their way to the hub, the latest last. */
  const [wishes, setWishes] = useState<{ tools: string[]; enabled: boolean }[]>([]);
  const change = useAct("PUT /api/mcp/servers/{name}/tools", {
    onDone(reply, { body }) {
      // The gateway follows the hub at once.
      const isLive = expose === "gateway" || expose === "search";
      const next = isLive ? undoOffer(reply.run) : sync.offer([`mcp/${name}`]);
      tellOutcome(reply, t.switched(name, body.tools.length, body.enabled), next);
    },
  });
  async function switchTo(enabled: boolean, among: readonly Tool[]) {
    const body = {
      tools: among.flatMap((tool) => (tool.locked || tool.enabled === enabled ? [] : tool.name)),
      enabled,
    };
    if (body.tools.length === 0) return;
    setWishes((all) => [...all, body]);
    await change.mutateAsync({ name, body }).then(readAgain, () => {});
    setWishes((all) => all.filter((one) => one !== body));
  }
  const tools = listing.tools.map((tool) => ({
    ...tool,
    enabled: wishes.findLast((wish) => wish.tools.includes(tool.name))?.enabled ?? tool.enabled,
  }));
  const on = tools.filter(({ enabled }) => enabled);
  const found = tools.filter((tool) => `${tool.name} ${tool.description}`.toLowerCase().includes(filter.toLowerCase()));
  const [shown, more] = useSome(found, 100);
  return (
    <Stack gap="sm">
      <Group gap="xs">
        <TextInput
          size="xs"
          w="12rem"
          aria-label={t.filter}
          placeholder={t.filter}
          leftSection={<Search size={14} />}
          value={filter}
          onChange={({ target }) => setFilter(target.value)}
        />
        <Text size="xs" c="dimmed" flex="1 0 auto">
          {t.summary(on.length, tools.length, format.count(on.reduce((sum, { tokens }) => sum + tokens, 0)))}
        </Text>
        <Button.Group>
          {[true, false].map((isOn) => (
            <Button key={String(isOn)} size="xs" variant="default" onClick={() => void switchTo(isOn, found)}>
              {isOn ? t.allOn : t.allOff}
            </Button>
          ))}
        </Button.Group>
      </Group>
      <Table layout="fixed">
        <Table.Thead>
          <Table.Tr>
            <Table.Th w="3.25rem" pl={0}>
              {t.on}
            </Table.Th>
            <Table.Th>{t.tool}</Table.Th>
            <Table.Th w="4.5rem" ta="right">
              {t.tokens}
            </Table.Th>
            <Table.Th w="4rem">
              <VisuallyHidden>{t.try}</VisuallyHidden>
            </Table.Th>
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {shown.map((tool) => (
            <Row
              key={tool.name}
              tool={tool}
              onSwitch={(isOn) => void switchTo(isOn, [tool])}
              onTry={() => setTried(tool)}
            />
          ))}
        </Table.Tbody>
      </Table>
      {found.length === 0 && <Empty icon={Search} title={t.noMatch} />}
      {more}
      {tried && <TryCall server={name} tool={tried} onClose={() => setTried(undefined)} />}
    </Stack>
  );
}

export function Tools({ server }: { server: Server }) {
  const [t, format, nameOf] = [useWords(MCP), useFormat(), useToolName()];
  const read = useRead("GET /api/mcp/servers/{name}/tools", { name: server.name });
  return (
    <Loaded from={read}>
      {(listing) =>
        listing.tools.length === 0 ? (
          <Empty
            icon={Wrench}
            title={listing.listed ? t.noTools : t.unlisted}
            about={!listing.listed && t.unlistedAbout}
          />
        ) : (
          <>
            {listing.unfiltered.length > 0 && (
              <Alert color="gray" role="note" icon={<Info size={16} />} py={8} mb="sm">
                {t.unfiltered(format.list(listing.unfiltered.map(nameOf)))}
              </Alert>
            )}
            <List server={server} listing={listing} readAgain={read.refetch} />
          </>
        )
      }
    </Loaded>
  );
}
