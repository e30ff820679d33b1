import { Card } from "@mantine/core";
import { Telescope } from "lucide-react";
import { useRead } from "../../api/hooks.ts";
import { useMachine } from "../../api/machine.ts";
import { Page } from "../../parts/Page.tsx";
import { Problems } from "../../parts/Problems.tsx";
import { Empty, Loaded } from "../../parts/states.tsx";
import { useWords } from "../../words/language.ts";
import { Adoption, WayOn } from "./Adoption.tsx";
import { ToolCards } from "./ToolCards.tsx";
import { WELCOME } from "./words.ts";

export default function Welcome() {
  const t = useWords(WELCOME);
  const hasHub = useMachine().hubs.some(({ exists }) => exists);
  const holdings = useRead("GET /api/holdings", {});
  const noTools = (
    <Card>
      <Empty icon={Telescope} color="brand" title={t.noTools} about={t.noToolsAbout}>
        <WayOn />
      </Empty>
    </Card>
  );
  return (
    <Page title={hasHub ? t.title : t.welcome} about={hasHub ? t.about : t.welcomeAbout}>
      <Loaded from={holdings}>
        {({ tools, errors }) => (
          <>
            <Problems of={{ errors }} />
            {tools.length > 0 && <ToolCards tools={tools} />}
            <Adoption whenEmpty={tools.length === 0 ? noTools : undefined} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
