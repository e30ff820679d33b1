import { Button, Group, Text, TextInput } from "@mantine/core";
import { Link2, Sparkles, Store } from "lucide-react";
import { useState } from "react";
import { useRead } from "../../api/hooks.ts";
import { Page, Section } from "../../parts/Page.tsx";
import { useWords } from "../../words/language.ts";
import { Add, type Wish } from "./Add.tsx";
import { ChooseArchive } from "./ChooseArchive.tsx";
import { Installed } from "./Installed.tsx";
import { Marketplaces } from "./Marketplaces.tsx";
import { DISCOVER } from "./words.ts";

export default function Discover() {
  const t = useWords(DISCOVER);
  const sources = useRead("GET /api/sources", {}, { topics: ["hub"] });
  const [typed, setTyped] = useState("");
  const [wish, setWish] = useState<Wish>();
  return (
    <Page title={t.title} about={t.about}>
      <Section title={t.fromSource} about={t.sourceHint}>
        <form
          onSubmit={(event) => {
            event.preventDefault();
            setWish({ source: typed.trim() });
          }}
        >
          <Group gap="xs">
            <TextInput
              flex={1}
              aria-label={t.source}
              placeholder="anthropics/skills"
              spellCheck={false}
              leftSection={<Link2 size={16} />}
              value={typed}
              onChange={({ target }) => setTyped(target.value)}
            />
            <Button type="submit" miw={92} disabled={!typed.trim()}>
              {t.open}
            </Button>
          </Group>
        </form>
        <Group gap="xs">
          <Text size="sm" c="dimmed">
            {t.shortcuts}
          </Text>
          <ChooseArchive onKept={(source) => setWish({ source })} />
          <Button
            size="compact-sm"
            variant="light"
            leftSection={<Sparkles size={14} />}
            onClick={() => setWish({ source: "builtin" })}
          >
            {t.builtin}
          </Button>
          {sources.data?.marketplaces.map(({ name, source }) => (
            <Button
              key={name + source}
              size="compact-sm"
              variant="light"
              leftSection={<Store size={14} />}
              onClick={() => setWish({ source })}
            >
              {name}
            </Button>
          ))}
        </Group>
      </Section>
      <Marketplaces onPick={setWish} />
      <Installed from={sources} />
      {wish && <Add wish={wish} onClose={() => setWish(undefined)} />}
    </Page>
  );
}
