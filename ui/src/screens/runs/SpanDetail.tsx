import { Alert, Card, Stack, Text, Title } from "@mantine/core";
import { Fragment } from "react";
import type { TraceNode } from "../../../../src/runtime/traces/read.ts";
import { Path } from "../../parts/names.tsx";
import { Plain } from "../../parts/Plain.tsx";
import { Explained } from "../../parts/Sentence.tsx";
import { useSome } from "../../parts/Some.tsx";
import { visible } from "../../parts/visible.ts";
import { useFormat } from "../../words/format.ts";
import { useWords } from "../../words/language.ts";
import classes from "./Runs.module.css";
import { labelOf } from "./spans.ts";
import { RUNS } from "./words.ts";

const textOf = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));

/** `start` is that of the whole trace. */
export function SpanDetail({ span, start }: { span: TraceNode; start: number }) {
  const [t, format] = [useWords(RUNS), useFormat()];
  const { time, duration_ms, fields = {}, error } = span;
  const [logs, more] = useSome(span.logs, 100);
  const facts = [
    [t.start, `+${format.duration(time - start)}`],
    [t.duration, span.unfinished ? t.unfinished : format.duration(duration_ms)],
    ...Object.entries(fields).map(([key, value]) => [key, visible(textOf(value))]),
  ];
  const lines = logs.map((log) =>
    [`+${format.duration(log.time - start)}`, log.level, log.message, textOf(log.fields)].filter(Boolean).join(" "),
  );
  return (
    <Card component="section" aria-label={t.span} tabIndex={0} padding="md" className={classes.scrolls}>
      <Stack gap="sm">
        <Title order={2} fz="sm" style={{ overflowWrap: "anywhere" }}>
          {labelOf(span).join(" ")}
        </Title>
        {error && (
          <Alert color="red" role="note" title={error.type} p="sm">
            <Explained of={error} />
            {error.path && <Path path={error.path} line={error.line} />}
          </Alert>
        )}
        <dl className={classes.fields}>
          {facts.map(([key, value], at) => (
            <Fragment key={at}>
              <dt>{key}</dt>
              <dd>{value}</dd>
            </Fragment>
          ))}
        </dl>
        {lines.length > 0 && (
          <>
            <Text size="xs" fw={600}>
              {t.logs}
            </Text>
            <Plain text={lines.join("\n")} />
            {more}
          </>
        )}
      </Stack>
    </Card>
  );
}
