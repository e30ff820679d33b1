import { Box, Group, Radio, Stack, Table, Text, UnstyledButton } from "@mantine/core";
import type { Reply } from "../../api/client.ts";
import { useAct, useRead } from "../../api/hooks.ts";
import { useToolName } from "../../api/machine.ts";
import { Path } from "../../parts/names.tsx";
import { tellOutcome } from "../../parts/notices.tsx";
import { Sentence } from "../../parts/Sentence.tsx";
import { Loaded } from "../../parts/states.tsx";
import { Status } from "../../parts/Status.tsx";
import { useFormat } from "../../words/format.ts";
import { useWords } from "../../words/language.ts";
import { useSyncNow } from "../sync/actions.ts";
import classes from "./Mcp.module.css";
import { MCP } from "./words.ts";

type Mode = Reply<"GET /api/mcp/servers/{name}/expose">["modes"][number];

/** A button and no radio, whose arrow keys would write to the hub at every step. */
function Choice({ mode, isChosen, onChoose }: { mode: Mode; isChosen: boolean; onChoose: () => void }) {
  const [t, format] = [useWords(MCP), useFormat()];
  const { name, about } = t.modes[mode.expose];
  const tokens = mode.costs.map((cost) => cost.tokens);
  const range = [...new Set([Math.min(...tokens), Math.max(...tokens)])].map(format.count).join("–");
  const isBlocked = mode.conflicts.length > 0 && !isChosen;
  return (
    <UnstyledButton
      className={classes.mode}
      aria-pressed={isChosen}
      aria-disabled={isBlocked}
      onClick={() => isChosen || isBlocked || onChoose()}
    >
      <Group wrap="nowrap" gap="sm" align="start">
        <Radio.Indicator checked={isChosen} disabled={isBlocked} size="xs" mt={2} />
        <Box flex={1} miw={0}>
          <Text size="sm" fw={600}>
            {name}
          </Text>
          <Text size="xs" c="dimmed">
            {about}
          </Text>
          {mode.conflicts.map(({ path, reason, hint }) => (
            <Box key={path + reason} mt={6}>
              <Status tone="warning">{t.blocked}</Status>
              <Sentence text={reason} />
              {hint && <Sentence text={hint} dimmed />}
              <Path path={path} />
            </Box>
          ))}
        </Box>
        {tokens.length > 0 && (
          <Box ta="right">
            <Text size="sm" fw={600}>
              {range}
            </Text>
            <Text size="xs" c="dimmed">
              {t.perTurn}
            </Text>
          </Box>
        )}
      </Group>
    </UnstyledButton>
  );
}

function Costs({ modes }: { modes: readonly Mode[] }) {
  const [t, format, nameOf] = [useWords(MCP), useFormat(), useToolName()];
  const targets = modes[0]!.costs.map(({ target }) => target);
  if (targets.length === 0)
    return (
      <Text size="sm" c="dimmed">
        {t.noCosts}
      </Text>
    );
  return (
    <Table aria-label={t.byTool} mt="xs" verticalSpacing={6}>
      <Table.Thead>
        <Table.Tr>
          <Table.Th>{t.byTool}</Table.Th>
          {modes.map(({ expose }) => (
            <Table.Th key={expose} ta="right">
              {t.modes[expose].name}
            </Table.Th>
          ))}
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {targets.map((target, at) => (
          <Table.Tr key={target}>
            <Table.Td>{nameOf(target)}</Table.Td>
            {modes.map(({ expose, costs }) => (
              <Table.Td key={expose} ta="right">
                {format.count(costs[at]!.tokens)}
              </Table.Td>
            ))}
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}

export function Expose({ name }: { name: string }) {
  const [t, sync] = [useWords(MCP), useSyncNow()];
  const read = useRead("GET /api/mcp/servers/{name}/expose", { name });
  const change = useAct("PUT /api/mcp/servers/{name}/expose", {
    // Not the server alone: the gateway's entry, hooks and permissions follow it.
    onDone: (reply, { body }) => tellOutcome(reply, t.exposed(name, t.modes[body.expose].name), sync.offer()),
  });
  const isUnderWay =
    change.isPending || (change.isSuccess && read.isFetching && read.dataUpdatedAt < change.submittedAt);
  return (
    <Loaded from={read}>
      {({ expose, modes }) => (
        <Stack gap="xs">
          {modes.map((mode) => (
            <Choice
              key={mode.expose}
              mode={mode}
              isChosen={mode.expose === (isUnderWay ? change.variables.body.expose : expose)}
              onChoose={() => change.mutate({ name, body: { expose: mode.expose } })}
            />
          ))}
          <Costs modes={modes} />
        </Stack>
      )}
    </Loaded>
  );
}
