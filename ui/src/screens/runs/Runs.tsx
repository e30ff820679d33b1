import { Button } from "@mantine/core";
import { Play } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { Page } from "../../parts/Page.tsx";
import { TrustBanner } from "../../parts/Trust.tsx";
import { useWords } from "../../words/language.ts";
import { Dependencies } from "./Dependencies.tsx";
import { Recent } from "./Recent.tsx";
import { RunSkill } from "./RunSkill.tsx";
import { Trace } from "./Trace.tsx";
import { RUNS } from "./words.ts";

function Overview() {
  const t = useWords(RUNS);
  const [running, setRunning] = useState<{ name?: string }>();
  return (
    <Page
      title={t.title}
      about={t.about}
      actions={
        <Button leftSection={<Play size={16} />} onClick={() => setRunning({})}>
          {t.runSkill}
        </Button>
      }
    >
      <TrustBanner />
      <Dependencies onRun={(name) => setRunning({ name })} />
      <Recent />
      {running && <RunSkill {...running} onClose={() => setRunning(undefined)} />}
    </Page>
  );
}

export default function Runs() {
  const id = useLocation()[0].slice(1);
  return id ? <Trace key={id} id={id} /> : <Overview />;
}
