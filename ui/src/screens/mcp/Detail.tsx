import { Alert, Badge, Box, Button, Group, Stack, Tabs, Text, Title } from "@mantine/core";
import { CircleX, LogIn, Pencil, RotateCw } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { useAct } from "../../api/hooks.ts";
import { useShortened } from "../../api/machine.ts";
import { tellDone } from "../../parts/notices.tsx";
import { Problems } from "../../parts/Problems.tsx";
import { Explained } from "../../parts/Sentence.tsx";
import { Failure, Loading } from "../../parts/states.tsx";
import { Status } from "../../parts/Status.tsx";
import { visible } from "../../parts/visible.ts";
import { COMMON } from "../../words/common.ts";
import { useFormat } from "../../words/format.ts";
import { useWords } from "../../words/language.ts";
import { Expose } from "./Expose.tsx";
import { type Server, useHealth } from "./health.ts";
import { Login } from "./Login.tsx";
import { Logs } from "./Logs.tsx";
import { Tools } from "./Tools.tsx";
import { MCP } from "./words.ts";

const TABS = ["tools", "expose", "logs"] as const;

export function Detail({ server }: { server: Server }) {
  const [t, common, format, shortened] = [useWords(MCP), useWords(COMMON), useFormat(), useShortened()];
  const { name, scope, description, runs, trusted, takes_login } = server;
  const { health, error, state, tone, checkNow } = useHealth(server);
  const [tab, setTab] = useState<string | null>("tools");
  const [isLoggingIn, setLoggingIn] = useState(false);
  const logOut = useAct("POST /api/mcp/servers/{name}/logout", {
    topics: [],
    onDone: ({ revoked }) => (tellDone(t.loggedOut(revoked)), checkNow(true)),
  });
  const { latency_ms = 0, memory_bytes, problem, warnings = [] } = health ?? {};
  const facts = [format.duration(latency_ms), memory_bytes && t.memory(format.count(memory_bytes / 2 ** 20))];
  const small = { size: "xs", variant: "default" };
  const waiting = state === "checking" && !health && <Loading note={t.starting} />;
  return (
    <Stack gap="md">
      <Group justify="space-between" align="start" gap="sm">
        <Box flex="1 1 14rem" miw={0}>
          <Group gap="xs">
            <Title order={2} fz="lg" style={{ overflowWrap: "anywhere" }}>
              {name}
            </Title>
            <Badge color="gray">{common.scopes[scope]}</Badge>
            <Status tone={tone}>
              {[t.states[state], ...(state === "ready" ? facts : [])].filter(Boolean).join(" · ")}
            </Status>
          </Group>
          {description && (
            <Text size="sm" lineClamp={2}>
              {description}
            </Text>
          )}
        </Box>
        <Group gap="xs">
          {health?.logged_in ? (
            <Button {...small} loading={logOut.isPending} onClick={() => logOut.mutate({ name })}>
              {t.logOut}
            </Button>
          ) : (
            takes_login &&
            state === "ready" && (
              <Button {...small} onClick={() => setLoggingIn(true)}>
                {t.logIn}
              </Button>
            )
          )}
          {trusted && (
            <Button {...small} leftSection={<RotateCw size={14} />} onClick={() => checkNow(true)}>
              {t.restart}
            </Button>
          )}
          <Button
            {...small}
            component={Link}
            to={`~/library/${scope}/mcp/${encodeURIComponent(name)}`}
            leftSection={<Pencil size={14} />}
          >
            {t.edit}
          </Button>
        </Group>
      </Group>
      <Text ff="monospace" size="xs" c="dimmed" mt={-8} lineClamp={2} style={{ overflowWrap: "anywhere" }}>
        {visible(shortened(runs))}
      </Text>
      {error && <Failure error={error} onRetry={() => checkNow()} />}
      {state === "trust" && <Alert color="gray">{t.trustAbout}</Alert>}
      {state === "login" && (
        <Alert color="yellow" py={8}>
          <Group justify="space-between" gap="sm">
            {t.loginAbout}
            <Button size="xs" leftSection={<LogIn size={14} />} onClick={() => setLoggingIn(true)}>
              {t.logIn}
            </Button>
          </Group>
        </Alert>
      )}
      {state === "unavailable" && problem && (
        <Alert color="red" icon={<CircleX size={18} />}>
          <Explained of={problem} />
          <Group gap="xs" mt="xs">
            <Button {...small} onClick={() => checkNow()}>
              {t.check}
            </Button>
            <Button {...small} onClick={() => setTab("logs")}>
              {t.seeLogs}
            </Button>
          </Group>
        </Alert>
      )}
      <Problems of={{ warnings: warnings.map((message) => ({ message })) }} />
      <Tabs value={tab} onChange={setTab} keepMounted={false}>
        <Tabs.List mb="md">
          {TABS.map((one) => (
            <Tabs.Tab key={one} value={one}>
              {t.tabs[one]}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        <Tabs.Panel value="tools">{waiting || <Tools server={server} />}</Tabs.Panel>
        <Tabs.Panel value="expose">{waiting || <Expose name={name} />}</Tabs.Panel>
        <Tabs.Panel value="logs">
          <Logs name={name} />
        </Tabs.Panel>
      </Tabs>
      {isLoggingIn && <Login name={name} onDone={() => checkNow(true)} onClose={() => setLoggingIn(false)} />}
    </Stack>
  );
}
