import { Badge, Card, Code, Stack, Text } from "@mantine/core";
import { useState } from "react";
import type { Reply } from "../../api/client.ts";
import { useRead } from "../../api/hooks.ts";
import { Markdown } from "../../parts/Markdown.tsx";
import { Plain } from "../../parts/Plain.tsx";
import { useSome } from "../../parts/Some.tsx";
import { Loaded } from "../../parts/states.tsx";
import { visible } from "../../parts/visible.ts";
import { useWords } from "../../words/language.ts";
import classes from "./Runs.module.css";
import { RUNS } from "./words.ts";

type Messages = Reply<"GET /api/agent/runs/{id}">["messages"];

function Call({ call }: { call: NonNullable<Messages[number]["calls"]>[number] }) {
  const t = useWords(RUNS);
  const [isOpen, setOpen] = useState(false);
  return (
    <details className={classes.call} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <Code>{call.tool}</Code> {call.is_error && <Badge color="red">{t.failed}</Badge>}{" "}
        <Text component="span" size="xs" c="dimmed">
          {visible(call.arguments.slice(0, 200))}
        </Text>
      </summary>
      {isOpen && (
        <Stack gap={6} mt={6}>
          <Plain text={call.arguments} />
          <Plain text={call.result} label={t.result(call.tool)} />
        </Stack>
      )}
    </details>
  );
}

function Turns({ messages }: { messages: Messages }) {
  const t = useWords(RUNS);
  const [shown, more] = useSome(messages, 50);
  return (
    <Stack gap="lg" maw="50rem">
      {shown.map(({ role, text, calls = [] }, at) => (
        <Stack key={at} gap={4}>
          <Text size="xs" fw={600} c={role === "user" ? "var(--mantine-color-brand-text)" : "dimmed"}>
            {t.roles[role]}
          </Text>
          {role === "assistant" ? (
            text && <Markdown text={text} />
          ) : (
            <Text size="sm" style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
              {visible(text)}
            </Text>
          )}
          {calls.map((call, place) => (
            <Call key={place} call={call} />
          ))}
        </Stack>
      ))}
      {more}
    </Stack>
  );
}

export function Conversation({ id }: { id: string }) {
  const t = useWords(RUNS);
  const read = useRead("GET /api/agent/runs/{id}", { name: id }, { topics: ["activity"] });
  return (
    <Card component="section" aria-label={t.tabs.conversation} tabIndex={0} className={classes.scrolls}>
      <Loaded from={read}>{({ messages }) => <Turns messages={messages} />}</Loaded>
    </Card>
  );
}
