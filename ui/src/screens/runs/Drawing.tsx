import { Box, Text, UnstyledButton } from "@mantine/core";
import { type CSSProperties, useEffect, useMemo, useRef } from "react";
import { KindIcon } from "../../parts/names.tsx";
import { Status } from "../../parts/Status.tsx";
import { useFormat } from "../../words/format.ts";
import { useWords } from "../../words/language.ts";
import { isDown, layOut, NODE, type Node } from "./graph.ts";
import classes from "./Runs.module.css";
import { RUNS } from "./words.ts";

export interface Choosing {
  chosen: string | undefined;
  onChoose: (item: string | undefined) => void;
  isChecking: boolean;
}

export function NodeButton({
  node,
  style,
  chosen,
  onChoose,
  isChecking,
}: Choosing & { node: Node; style?: CSSProperties }) {
  const [t, format] = [useWords(RUNS), useFormat()];
  const { item, role, state, health } = node;
  const [kind = "", ...name] = item.split("/");
  const tone = isDown(node) ? "bad" : state !== "ready" ? "unknown" : health?.warnings.length ? "warning" : "good";
  const note = role === "capability" ? t.anyOf : health?.latency_ms ? format.duration(health.latency_ms) : false;
  return (
    <UnstyledButton
      className={classes.node}
      style={style}
      data-down={isDown(node)}
      aria-pressed={item === chosen}
      onClick={() => onChoose(item === chosen ? undefined : item)}
    >
      <KindIcon kind={kind} size={28} />
      <Box miw={0}>
        <Text size="sm" fw={500} lh={1.3} truncate>
          {name.join("/")}
        </Text>
        <Status tone={tone} size="xs">
          {[t.states[state === "unchecked" && isChecking ? "checking" : state], note].filter(Boolean).join(" · ")}
        </Status>
      </Box>
    </UnstyledButton>
  );
}

/** It takes the arguments of `layOut` as text, so that a new report on the same items lays nothing out again. */
const useLayout = (structure: string) =>
  useMemo(() => layOut(...(JSON.parse(structure) as Parameters<typeof layOut>)), [structure]);

/** It opens with `lead` in view. */
export function Drawing({ nodes, lead, ...choosing }: Choosing & { nodes: Node[]; lead?: string }) {
  const byItem = new Map(nodes.map((node) => [node.item, node]));
  const edges = nodes.flatMap(({ item, dependencies }) =>
    dependencies.flatMap((to) => (byItem.has(to) ? [[item, to]] : [])),
  );
  const { width, height, lines, places } = useLayout(JSON.stringify([[...byItem.keys()], edges]));
  const canvas = useRef<HTMLDivElement>(null);
  // The corner of a large drawing is often empty.
  const { left, top } = places.find(({ item }) => item === lead) ?? places[0]!;
  useEffect(() => {
    const { clientWidth, clientHeight } = canvas.current!;
    canvas.current!.scrollTo(left + (NODE.width - clientWidth) / 2, top + (NODE.height - clientHeight) / 2);
  }, [left, top]);
  return (
    <div ref={canvas} className={classes.canvas}>
      <div className={classes.drawing} style={{ width, height }}>
        <svg width={width} height={height} aria-hidden>
          {["dimmed", "red-text"].map((color) => (
            <marker
              key={color}
              id={`arrow-${color}`}
              markerUnits="userSpaceOnUse"
              markerWidth={7}
              markerHeight={8}
              refX={7}
              refY={4}
              orient="auto"
            >
              <path d="M0,0 L7,4 L0,8 z" fill={`var(--mantine-color-${color})`} />
            </marker>
          ))}
          {lines.map(({ from, to, path }) => {
            const isFailing = [from, to].every((item) => isDown(byItem.get(item)!));
            const markerEnd = `url(#arrow-${isFailing ? "red-text" : "dimmed"})`;
            return (
              <path
                key={`${from} ${to}`}
                className={classes.edge}
                d={path}
                data-failing={isFailing}
                markerEnd={markerEnd}
              />
            );
          })}
        </svg>
        {places.map(({ item, ...place }) => (
          <NodeButton key={item} node={byItem.get(item)!} style={{ ...place, ...NODE }} {...choosing} />
        ))}
      </div>
    </div>
  );
}
