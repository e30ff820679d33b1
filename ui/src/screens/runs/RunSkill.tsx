import { Anchor, Button, Select, Stack } from "@mantine/core";
import { Sparkles } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { ApiError } from "../../api/client.ts";
import { useAct, useRead } from "../../api/hooks.ts";
import { useArguments } from "../../parts/Arguments.tsx";
import { Dialog } from "../../parts/Dialog.tsx";
import { Plain } from "../../parts/Plain.tsx";
import { Problems } from "../../parts/Problems.tsx";
import { Empty, Failure, Loaded } from "../../parts/states.tsx";
import { Status } from "../../parts/Status.tsx";
import { useWords } from "../../words/language.ts";
import { RUNS } from "./words.ts";

export function RunSkill({ name, onClose }: { name?: string; onClose: () => void }) {
  const t = useWords(RUNS);
  const read = useRead("GET /api/skills", {}, { topics: ["hub"] });
  const [chosen, setChosen] = useState(name);
  const skills = read.data?.skills ?? [];
  const skill = chosen === undefined ? skills[0] : skills.find((one) => one.name === chosen);
  const input = useArguments(skill?.input ?? {});
  const call = useAct("POST /api/skills/{name}/call", { showsFailure: true, topics: ["activity"] });
  const { data, error } = call;
  const traceId = data?.trace_id ?? (error instanceof ApiError ? error.traceId : undefined);
  function run() {
    const values = input.read();
    if (skill && values) call.mutate({ name: skill.name, body: { input: values } });
  }
  function choose(next: string | null) {
    setChosen(next ?? undefined);
    input.clear();
    call.reset();
  }
  return (
    <Dialog
      title={t.runSkill}
      size="lg"
      onClose={onClose}
      onSubmit={run}
      submit={skill ? { label: t.run, loading: call.isPending } : undefined}
    >
      <Loaded from={read} rows={2}>
        {({ errors }) => (
          <>
            <Problems of={{ errors }} />
            {skills.length === 0 ? (
              <Empty icon={Sparkles} title={t.noSkills} about={t.noSkillsAbout}>
                <Button component={Link} to="~/discover" variant="default">
                  {t.discover}
                </Button>
              </Empty>
            ) : (
              <Select
                label={t.skill}
                description={skill?.description}
                inputWrapperOrder={["label", "input", "description"]}
                searchable
                limit={100}
                allowDeselect={false}
                data={skills.map((one) => one.name)}
                value={skill?.name ?? null}
                onChange={choose}
              />
            )}
          </>
        )}
      </Loaded>
      {skill && input.form}
      {error && <Failure error={error} />}
      {data && (
        <Stack component="output" gap={6}>
          <Status tone="good">{t.succeeded}</Status>
          <Plain
            label={t.output}
            text={typeof data.result === "string" ? data.result : JSON.stringify(data.result ?? null, null, 2)}
          />
          <Problems of={{ warnings: data.warnings.map((message) => ({ message })) }} />
        </Stack>
      )}
      {traceId && (
        <Anchor component={Link} to={`/${traceId}`} size="sm" fw={500} style={{ alignSelf: "start" }}>
          {t.seeTrace}
        </Anchor>
      )}
    </Dialog>
  );
}
