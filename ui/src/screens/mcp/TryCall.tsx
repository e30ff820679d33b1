import { Stack, Text } from "@mantine/core";
import type { Reply } from "../../api/client.ts";
import { useAct } from "../../api/hooks.ts";
import { useArguments } from "../../parts/Arguments.tsx";
import { Dialog } from "../../parts/Dialog.tsx";
import { Plain } from "../../parts/Plain.tsx";
import { Failure } from "../../parts/states.tsx";
import { Status } from "../../parts/Status.tsx";
import { visible } from "../../parts/visible.ts";
import { useFormat } from "../../words/format.ts";
import { useWords } from "../../words/language.ts";
import type { Tool } from "./Tools.tsx";
import { MCP } from "./words.ts";

/** A browser takes seconds to lay out megabytes of text. */
const LONGEST = 200_000;

function textOf({ content, structuredContent }: Reply<"POST /api/mcp/servers/{name}/call">): string {
  const blocks = content.map(({ type, text }) => (type === "text" ? text : `[${type}] ${text}`));
  const whole = [...blocks, JSON.stringify(structuredContent, null, 2)].filter(Boolean).join("\n\n");
  return whole.length > LONGEST ? `${whole.slice(0, LONGEST)}…` : whole;
}

export function TryCall({ server, tool, onClose }: { server: string; tool: Tool; onClose: () => void }) {
  const [t, format] = [useWords(MCP), useFormat()];
  const { form, read } = useArguments(tool.inputSchema);
  const { mutate, data, error, isPending } = useAct("POST /api/mcp/servers/{name}/call", {
    showsFailure: true,
    topics: [],
  });
  function call() {
    const values = read();
    if (values) mutate({ name: server, body: { tool: tool.name, arguments: values } });
  }
  return (
    <Dialog
      title={t.tryTool(visible(tool.name))}
      size="lg"
      onClose={onClose}
      onSubmit={call}
      submit={{ label: t.call, loading: isPending }}
    >
      {tool.description && (
        <Text size="sm" style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
          {visible(tool.description)}
        </Text>
      )}
      {form}
      <Text size="xs" c="dimmed">
        {t.callAbout}
      </Text>
      {error && <Failure error={error} />}
      {data && (
        <Stack component="output" gap={6}>
          <Status tone={data.isError ? "bad" : "good"}>
            {(data.isError ? t.toolFailed : t.answered)(format.duration(data.duration_ms))}
          </Status>
          <Plain label={t.result} text={textOf(data) || t.emptyResult} />
        </Stack>
      )}
    </Dialog>
  );
}
