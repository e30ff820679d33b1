import { Graph, layout } from "@dagrejs/dagre";
import type { Reply } from "../../api/client.ts";

type Outline = Reply<"GET /api/graph">["nodes"];
type Health = Reply<"GET /api/health">["items"][number];

export interface Node {
  item: string;
  role: Outline[number]["role"];
  dependencies: readonly string[];
  state: "ready" | "unavailable" | "missing" | "unchecked";
  health?: Health;
}

export const NODE = { width: 196, height: 50 };

export const isDown = ({ state }: Node) => state === "unavailable" || state === "missing";

/** The outline is as the hubs are now, and the report as they were at the last check. Only that has the prompts. */
export function nodesOf(outline: Outline, report: readonly Health[] = []): Node[] {
  const byItem = new Map(report.map((line) => [line.item, line]));
  const prompts = report.flatMap(({ item }) =>
    item.startsWith("prompt/") ? { item, role: "item" as const, dependencies: [] } : [],
  );
  return [...outline, ...prompts].map((node) => {
    const deciding = node.role === "capability" ? node.dependencies : [node.item];
    const found = deciding.map((item) => byItem.get(item)?.status ?? "unchecked");
    const best = (["ready", "unchecked"] as const).find((state) => found.includes(state)) ?? "unavailable";
    return { ...node, health: byItem.get(node.item), state: node.role === "missing" ? "missing" : best };
  });
}

/** Up to `most` nodes: each of `starts` in turn, with all that it needs and all that needs it. */
export function around(nodes: Node[], starts: Node[], most: number): Node[] {
  const below = new Map(nodes.map(({ item, dependencies }) => [item, dependencies]));
  const above = new Map<string, string[]>(nodes.map(({ item }) => [item, []]));
  for (const { item, dependencies } of nodes) for (const one of dependencies) above.get(one)?.push(item);
  const kept = new Set<string>();
  for (const { item } of starts) {
    for (const next of [below, above]) {
      const reached = new Set([item]);
      for (const one of reached) {
        if (kept.size >= most) break;
        kept.add(one);
        for (const other of next.get(one) ?? []) reached.add(other);
      }
    }
  }
  return nodes.filter(({ item }) => kept.has(item));
}

/** `edges` are from an item to what it needs. The places come in reading order, which is also that of the Tab key. */
export function layOut(items: string[], edges: [from: string, to: string][]) {
  const graph = new Graph().setGraph({ rankdir: "LR", nodesep: 14, edgesep: 8, ranksep: 56, marginx: 4, marginy: 4 });
  for (const item of items) graph.setNode(item, { ...NODE });
  for (const [from, to] of edges) graph.setEdge(from, to, {});
  layout(graph);
  const at = (item: string) => graph.node(item) as { x: number; y: number };
  const lines = edges.map(([from, to]) => {
    const { points } = graph.edge(from, to) as { points: { x: number; y: number }[] };
    const [start, end] = [at(from), at(to)];
    const side = end.x > start.x ? NODE.width / 2 : -NODE.width / 2;
    // Those in between keep a long edge clear of the nodes that it passes.
    const between = points.length > 3 ? points.slice(1, -1) : [];
    const stops = [{ x: start.x + side, y: start.y }, ...between, { x: end.x - side, y: end.y }];
    const curves = stops.slice(1).map(({ x, y }, before) => {
      const middle = (stops[before]!.x + x) / 2;
      return `C${middle},${stops[before]!.y} ${middle},${y} ${x},${y}`;
    });
    return { from, to, path: `M${stops[0]!.x},${stops[0]!.y} ${curves.join(" ")}` };
  });
  const places = items.map((item) => ({ item, left: at(item).x - NODE.width / 2, top: at(item).y - NODE.height / 2 }));
  const { width, height } = graph.graph() as { width: number; height: number };
  return { width, height, lines, places: places.sort((a, b) => a.left - b.left || a.top - b.top) };
}
