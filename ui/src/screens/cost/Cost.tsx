import "@mantine/charts/styles.layer.css";
import { Button, Loader } from "@mantine/core";
import { ChartColumn, RotateCw } from "lucide-react";
import { Link } from "wouter";
import { useAct } from "../../api/hooks.ts";
import { Page } from "../../parts/Page.tsx";
import { Problems } from "../../parts/Problems.tsx";
import { Empty, Loaded } from "../../parts/states.tsx";
import { useWords } from "../../words/language.ts";
import { AdviceList } from "./AdviceList.tsx";
import { useCost } from "./bill.ts";
import { BillChart } from "./BillChart.tsx";
import { Overflows, unknownIn } from "./Overflows.tsx";
import { ToolBill } from "./ToolBill.tsx";
import { COST } from "./words.ts";

export default function Cost() {
  const t = useWords(COST);
  const cost = useCost();
  const refresh = useAct("GET /api/cost", { topics: [], onDone: () => void cost.refetch() });
  const action = (
    <Button
      variant="default"
      leftSection={<RotateCw size={16} />}
      loading={refresh.isPending}
      onClick={() => refresh.mutate({ query: { refresh: true } })}
    >
      {t.refresh}
    </Button>
  );
  return (
    <Page
      title={t.title}
      about={t.about}
      actions={
        <>
          {cost.isRefetching && <Loader size="xs" component="output" aria-label={t.recounting} aria-busy />}
          {action}
        </>
      }
    >
      <Loaded from={cost} note={t.counting}>
        {(data) => (
          <>
            <Problems of={{ errors: data.errors }} />
            {data.targets.length === 0 ? (
              <Empty icon={ChartColumn} title={t.noTools} about={t.noToolsAbout}>
                <Button component={Link} href="~/welcome" variant="default">
                  {t.toWelcome}
                </Button>
              </Empty>
            ) : (
              <>
                <BillChart bills={data.targets} />
                <Overflows bills={data.targets} />
                <Problems of={{ warnings: unknownIn(data.targets, t.unknown) }} />
                <AdviceList cost={data} onStale={() => void cost.refetch()} />
                <ToolBill bills={data.targets} />
              </>
            )}
            <Problems of={{ warnings: data.warnings }} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
