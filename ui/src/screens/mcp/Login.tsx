import { Anchor, Button, CopyButton, Group, Loader, PasswordInput, Text, TextInput } from "@mantine/core";
import { useEffect, useEffectEvent, useState } from "react";
import { type Body, type Reply, request } from "../../api/client.ts";
import { Dialog } from "../../parts/Dialog.tsx";
import { tellDone } from "../../parts/notices.tsx";
import { Failure, Loading } from "../../parts/states.tsx";
import { COMMON } from "../../words/common.ts";
import { useWords } from "../../words/language.ts";
import { MCP } from "./words.ts";

const BEGIN = "POST /api/mcp/servers/{name}/login";

/** The login lasts as long as the dialog: closing it hangs up, and the daemon stops waiting for the browser. */
export function Login({ name, onDone, onClose }: { name: string; onDone: () => void; onClose: () => void }) {
  const [t, common] = [useWords(MCP), useWords(COMMON)];
  const [client, setClient] = useState({ id: "", secret: "" });
  const [body, setBody] = useState<Body<typeof BEGIN>>({ browser: true });
  const [{ begun, error }, setProgress] = useState<{ begun?: Reply<typeof BEGIN>; error?: Error }>({});
  const finish = useEffectEvent(() => {
    tellDone(t.loggedIn(name));
    onDone();
    onClose();
  });
  useEffect(() => {
    const left = new AbortController();
    const logIn = async () => {
      setProgress({ begun: await request(BEGIN, { name, body }, left.signal) });
      await request("GET /api/mcp/servers/{name}/login", { name }, left.signal);
      finish();
    };
    logIn().catch((failure: Error) => left.signal.aborted || setProgress({ error: failure }));
    return () => left.abort();
  }, [name, body]);
  function retry() {
    setProgress({});
    setBody({ browser: true, client_id: client.id.trim() || undefined, client_secret: client.secret || undefined });
  }
  return (
    <Dialog
      title={t.loginTitle(name)}
      onClose={onClose}
      onSubmit={retry}
      submit={error ? { label: common.retry } : undefined}
    >
      {error ? (
        <>
          <Failure error={error} />
          <TextInput
            label={t.clientId}
            description={t.clientAbout}
            value={client.id}
            onChange={({ target }) => setClient({ ...client, id: target.value })}
          />
          <PasswordInput
            label={t.clientSecret}
            autoComplete="off"
            onChange={({ target }) => setClient({ ...client, secret: target.value })}
          />
        </>
      ) : begun ? (
        <>
          <Text size="sm">{begun.opened ? t.opened : t.visit}</Text>
          <Anchor href={begun.address} target="_blank" rel="noreferrer" size="sm" underline="always" truncate>
            {begun.address}
          </Anchor>
          <Group justify="space-between">
            <Group component="output" gap="xs" c="dimmed">
              <Loader size="xs" />
              {t.waiting}
            </Group>
            <CopyButton value={begun.address}>
              {({ copied, copy }) => (
                <Button size="xs" variant="default" onClick={copy}>
                  {copied ? t.copied : t.copy}
                </Button>
              )}
            </CopyButton>
          </Group>
        </>
      ) : (
        <Loading rows={1} />
      )}
    </Dialog>
  );
}
