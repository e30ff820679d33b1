import { Box, Button, Card, Group, Stack, Switch, Text, TextInput } from "@mantine/core";
import { Network, RefreshCw, Search } from "lucide-react";
import { Fragment, useDeferredValue, useState } from "react";
import { Link } from "wouter";
import { useRead } from "../../api/hooks.ts";
import { ItemName } from "../../parts/names.tsx";
import { Section } from "../../parts/Page.tsx";
import { Problems } from "../../parts/Problems.tsx";
import { Explained } from "../../parts/Sentence.tsx";
import { useSome } from "../../parts/Some.tsx";
import { Empty, Failure, Loaded } from "../../parts/states.tsx";
import { useCoreWords } from "../../words/core.ts";
import { useFormat } from "../../words/format.ts";
import { useWords } from "../../words/language.ts";
import { type Choosing, Drawing, NodeButton } from "./Drawing.tsx";
import { around, isDown, type Node, nodesOf } from "./graph.ts";
import classes from "./Runs.module.css";
import { RUNS } from "./words.ts";

/** Laying out more takes seconds, and nobody could read it. */
const MOST_DRAWN = 80;
const FEW = 12;

function Chosen({ node, onRun }: { node: Node; onRun: (skill: string) => void }) {
  const [t, format, say] = [useWords(RUNS), useFormat(), useCoreWords()];
  const { item, role, dependencies, health } = node;
  const { error, warnings = [], detail } = health ?? {};
  const [kind, name] = [item.split("/")[0], item.slice(item.indexOf("/") + 1)];
  const chain = (error?.data?.chain ?? []) as string[];
  const address = kind === "mcp" ? `~/mcp/${encodeURIComponent(name)}` : kind === "api" && "~/providers";
  const row = (label: string, items: readonly string[], between?: string) =>
    items.length > 0 && (
      <Group gap="xs">
        <Text size="xs" c="dimmed">
          {label}
        </Text>
        {items.map((one, at) => (
          <Fragment key={at}>
            {at > 0 && between}
            <ItemName item={one} />
          </Fragment>
        ))}
      </Group>
    );
  return (
    <Card component="section" aria-label={item} padding="sm" radius="md">
      <Stack gap="xs">
        <Group gap="sm">
          <ItemName item={item} />
          <Text size="xs" c="dimmed" flex={1}>
            {format.list(detail?.split(", ").map((part) => say(part).text) ?? [])}
          </Text>
          {role === "item" && address && (
            <Button size="xs" variant="default" component={Link} to={address}>
              {t.open}
            </Button>
          )}
          {role === "item" && kind === "skill" && (
            <Button size="xs" variant="default" onClick={() => onRun(name)}>
              {t.run}
            </Button>
          )}
        </Group>
        {chain.length > 1 ? row(t.chain, chain, "→") : row(t.needs, dependencies)}
        {error && (
          <Box>
            <Explained of={error} />
          </Box>
        )}
        <Problems of={{ warnings: warnings.map((message) => ({ message })) }} />
      </Stack>
    </Card>
  );
}

function Nodes({ nodes, onRun, isChecking }: { nodes: Node[]; onRun: (skill: string) => void; isChecking: boolean }) {
  const t = useWords(RUNS);
  const [chosen, onChoose] = useState<string>();
  const [typed, setTyped] = useState("");
  const [isOnlyDown, setOnlyDown] = useState(false);
  const sought = useDeferredValue(typed).trim().toLowerCase();
  const choosing: Choosing = { chosen, onChoose, isChecking };
  const needed = new Set(nodes.flatMap(({ dependencies }) => dependencies));
  const isConnected = ({ item, dependencies }: Node) => dependencies.length > 0 || needed.has(item);
  const found = nodes
    .filter((node) => node.item.toLowerCase().includes(sought) && (!isOnlyDown || isDown(node)))
    .sort((a, b) => Number(isDown(b)) - Number(isDown(a)));
  const connected = (isOnlyDown ? nodes.filter(isDown) : nodes).filter(isConnected);
  const drawn = around(connected, found.filter(isConnected), MOST_DRAWN);
  const [alone, more] = useSome(
    found.filter((node) => !isConnected(node)),
    2 * FEW,
  );
  const node = nodes.find(({ item }) => item === chosen);
  const details = node && <Chosen node={node} onRun={onRun} />;
  const note = (text: string) => (
    <Text size="xs" c="dimmed">
      {text}
    </Text>
  );
  return (
    <Stack gap="sm">
      {nodes.length > FEW && (
        <Group>
          <TextInput
            size="xs"
            aria-label={t.find}
            placeholder={t.find}
            leftSection={<Search size={14} />}
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
          />
          <Switch size="xs" label={t.onlyDown} checked={isOnlyDown} onChange={() => setOnlyDown(!isOnlyDown)} />
        </Group>
      )}
      {found.length === 0 && note(t.noMatch)}
      {drawn.length > 0 && <Drawing nodes={drawn} lead={found.find(isConnected)?.item} {...choosing} />}
      {drawn.length === MOST_DRAWN && connected.length > MOST_DRAWN && note(t.tooMany(MOST_DRAWN, connected.length))}
      {node && isConnected(node) && details}
      {alone.length > 0 && (
        <>
          {drawn.length > 0 && note(t.alone)}
          <div className={classes.alone}>
            {alone.map((one) => (
              <NodeButton key={one.item} node={one} {...choosing} />
            ))}
          </div>
          {more}
        </>
      )}
      {node && !isConnected(node) && details}
    </Stack>
  );
}

export function Dependencies({ onRun }: { onRun: (skill: string) => void }) {
  const [t, format] = [useWords(RUNS), useFormat()];
  const outline = useRead("GET /api/graph", {}, { topics: ["hub"] });
  // A check starts everything and writes a trace, so no change of files repeats it.
  const { data: report, error, isFetching, dataUpdatedAt, refetch } = useRead("GET /api/health", {}, { topics: [] });
  const down = report?.items.filter(({ status }) => status !== "ready").length ?? 0;
  return (
    <Section
      title={t.graph}
      about={report?.items.length ? t.checked(down, report.items.length, format.moment(dataUpdatedAt)) : t.graphAbout}
      actions={
        <Button
          size="xs"
          variant="default"
          leftSection={<RefreshCw size={14} />}
          loading={isFetching}
          onClick={() => void refetch()}
        >
          {t.checkNow}
        </Button>
      }
    >
      {error && <Failure error={error} />}
      <Problems of={{ errors: report?.errors }} />
      <Loaded from={outline} rows={2}>
        {(found) => {
          const nodes = nodesOf(found.nodes, report?.items);
          if (nodes.length === 0) return <Empty icon={Network} title={t.noGraph} about={t.noGraphAbout} />;
          return <Nodes nodes={nodes} onRun={onRun} isChecking={isFetching} />;
        }}
      </Loaded>
    </Section>
  );
}
