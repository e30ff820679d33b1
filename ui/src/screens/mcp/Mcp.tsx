import { Button, Card, Group, Stack, Text } from "@mantine/core";
import { Plug, Plus, PowerOff, SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link, useLocation } from "wouter";
import type { Reply } from "../../api/client.ts";
import { useRead } from "../../api/hooks.ts";
import { Page } from "../../parts/Page.tsx";
import { Problems } from "../../parts/Problems.tsx";
import { Sentence } from "../../parts/Sentence.tsx";
import { useSome } from "../../parts/Some.tsx";
import { Empty, Loaded } from "../../parts/states.tsx";
import { Status } from "../../parts/Status.tsx";
import { TrustBanner } from "../../parts/Trust.tsx";
import { useFormat } from "../../words/format.ts";
import { useWords } from "../../words/language.ts";
import { AddServer } from "./AddServer.tsx";
import { Detail } from "./Detail.tsx";
import { type Server, useHealth } from "./health.ts";
import classes from "./Mcp.module.css";
import { MCP } from "./words.ts";

const addressOf = (name: string) => `/${encodeURIComponent(name)}`;

function Entry({ name, chosen, children }: { name: string; chosen: string; children: ReactNode }) {
  return (
    <Link to={addressOf(name)} className={classes.server} aria-current={name === chosen ? "page" : undefined}>
      <Text size="sm" fw={500} truncate>
        {name}
      </Text>
      {children}
    </Link>
  );
}

function Vitals({ server }: { server: Server }) {
  const [t, format] = [useWords(MCP), useFormat()];
  const { health, state, tone } = useHealth(server);
  return (
    <Group justify="space-between" gap="xs" wrap="nowrap">
      <Status tone={tone} size="xs">
        {t.states[state]}
      </Status>
      {state === "ready" && (
        <Text size="xs" c="dimmed" flex="none">
          {format.duration(health!.latency_ms ?? 0)}
        </Text>
      )}
    </Group>
  );
}

function Servers({ servers, withheld }: Reply<"GET /api/mcp/servers">) {
  const t = useWords(MCP);
  const typed = useLocation()[0].slice(1);
  const [shown, more] = useSome(servers, 30);
  const names = [...servers, ...withheld].map(({ name }) => name);
  // The router has decoded part of the address already.
  const chosen = names.find((name) => decodeURI(encodeURIComponent(name)) === typed) ?? (typed || names[0]!);
  const [server, off] = [servers.find(({ name }) => name === chosen), withheld.find(({ name }) => name === chosen)];
  return (
    <div className={classes.split}>
      <Card component="nav" aria-label={t.servers} padding={6} className={classes.pane}>
        <Stack gap={2}>
          {shown.map((one) => (
            <Entry key={one.name} name={one.name} chosen={chosen}>
              <Vitals server={one} />
            </Entry>
          ))}
          {more}
          {withheld.map(({ name }) => (
            <Entry key={name} name={name} chosen={chosen}>
              <Status tone="unknown" size="xs">
                {t.off}
              </Status>
            </Entry>
          ))}
        </Stack>
      </Card>
      <Card key={chosen} component="section" aria-label={chosen} className={classes.pane}>
        {server ? (
          <Detail server={server} />
        ) : off ? (
          <Empty icon={PowerOff} title={t.offAbout(chosen)} about={<Sentence text={`it ${off.reason}.`} dimmed />}>
            <Button component={Link} to="~/library" variant="default">
              {t.openLibrary}
            </Button>
          </Empty>
        ) : (
          <Empty icon={SearchX} title={t.unknown(chosen)} />
        )}
      </Card>
    </div>
  );
}

export default function Mcp() {
  const t = useWords(MCP);
  const [, navigate] = useLocation();
  const listing = useRead("GET /api/mcp/servers", {});
  const [isAdding, setAdding] = useState(false);
  const add = (
    <Button leftSection={<Plus size={16} />} onClick={() => setAdding(true)}>
      {t.add}
    </Button>
  );
  return (
    <Page title={t.title} about={t.about} actions={add} fills>
      <TrustBanner />
      <Loaded from={listing}>
        {(found) => (
          <>
            <Problems of={found} />
            {found.servers.length + found.withheld.length > 0 ? (
              <Servers {...found} />
            ) : (
              <Card>
                <Empty icon={Plug} title={t.none} about={t.noneAbout}>
                  <Button component={Link} to="~/welcome" variant="default">
                    {t.adopt}
                  </Button>
                </Empty>
              </Card>
            )}
          </>
        )}
      </Loaded>
      {isAdding && <AddServer onAdded={(name) => navigate(addressOf(name))} onClose={() => setAdding(false)} />}
    </Page>
  );
}
