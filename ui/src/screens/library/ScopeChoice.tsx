import { Input, SegmentedControl } from "@mantine/core";
import type { Scope } from "../../api/client.ts";
import { useMachine } from "../../api/machine.ts";
import { COMMON } from "../../words/common.ts";
import { useWords } from "../../words/language.ts";
import { LIBRARY } from "./words.ts";

/** The hubs that could be written to, whether or not they are there yet. */
export function useScopes(): Scope[] {
  const { hubs, project, isFixed } = useMachine();
  const scopes = hubs.map(({ scope }) => scope);
  return project === undefined || isFixed || scopes.includes("project") ? scopes : [...scopes, "project"];
}

/** It is not shown where there is no choice. */
export function ScopeChoice({
  among,
  value,
  onChange,
}: {
  among: Scope[];
  value: Scope;
  onChange: (scope: Scope) => void;
}) {
  const [t, common] = [useWords(LIBRARY), useWords(COMMON)];
  if (among.length < 2) return null;
  return (
    <Input.Wrapper label={t.scope} labelElement="div" description={t.scopeHints[value]}>
      <SegmentedControl
        fullWidth
        mt={6}
        aria-label={t.scope}
        value={value}
        onChange={onChange}
        data={among.map((scope) => ({ value: scope, label: common.scopes[scope] }))}
      />
    </Input.Wrapper>
  );
}
