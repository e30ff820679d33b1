/** One way to put an item before some tools. */
export interface Option {
  /** The tools for which this is a good copy. */
  serves: string[];
  /** Every tool that gets to see it. */
  shows: string[];
  cost: number;
}

export interface Demand {
  wanted: string[];
  /** What it costs when this tool sees the item once more. */
  repeatCost: (tool: string) => number;
}

/** Showing an item to a tool that should not have it is worse than a duplicate, which is worse than any copy count. */
export const COST = { leak: 1000, duplicate: 100, copy: 10, othersPlace: 5, possibleDuplicate: 0.5 };

function costOf(chosen: Option[], { wanted, repeatCost }: Demand): number {
  const seen = new Set<string>();
  let total = 0;
  for (const { cost, shows } of chosen) {
    total += cost;
    for (const tool of shows) {
      if (seen.has(tool)) total += repeatCost(tool);
      else if (!wanted.includes(tool)) total += COST.leak;
      seen.add(tool);
    }
  }
  return total;
}

/** Past this many forks the widest option is simply taken. The built-in catalogue needs far fewer. */
const MOST_FORKS = 5000;

const toolsOf = ({ serves, shows }: Option) => [...serves, ...shows];

/** Splits options into groups that have no tool in common, and so can be decided apart. */
function independentGroups<T extends Option>(options: T[]): T[][] {
  let groups: { tools: Set<string>; members: T[] }[] = [];
  for (const option of options) {
    const touched = groups.filter(({ tools }) => toolsOf(option).some((tool) => tools.has(tool)));
    const tools = new Set([...touched.flatMap((group) => [...group.tools]), ...toolsOf(option)]);
    const members = [...touched.flatMap((group) => group.members), option];
    groups = [...groups.filter((group) => !touched.includes(group)), { tools, members }];
  }
  return groups.map(({ members }) => options.filter((option) => members.includes(option)));
}

/** The cheapest set of options, `pinned` included, that serves every wanted tool that any option can serve. */
export function cheapestCover<T extends Option>(
  options: T[],
  pinned: T[],
  demand: Demand,
): { chosen: T[]; cost: number } {
  let forks = 0;
  const firstOf = (some: T[], others: T[]) =>
    options.findIndex((option) => some.includes(option) && !others.includes(option));

  /** What to add from `open` for the tools that still `lack` the item. */
  const cover = (open: T[], lack: string[], chosen: T[]): T[] => {
    const reach = (option: T) => option.serves.filter((tool) => lack.includes(tool)).length;
    return independentGroups(open.filter(reach)).flatMap((group) => {
      const widest = group.reduce((best, next) => (toolsOf(next).length > toolsOf(best).length ? next : best));
      const rest = group.filter((option) => option !== widest);
      const unserved = lack.filter((tool) => !widest.serves.includes(tool));
      const taking = [widest, ...cover(rest, unserved, [...chosen, widest])];
      const isNeeded = widest.serves.some(
        (tool) => lack.includes(tool) && !rest.some(({ serves }) => serves.includes(tool)),
      );
      if (isNeeded || (forks += 1) > MOST_FORKS) return taking;
      const leaving = cover(rest, lack, chosen);
      const saving = costOf([...chosen, ...taking], demand) - costOf([...chosen, ...leaving], demand);
      // At equal cost the catalogue's order decides.
      return saving > 0 || (saving === 0 && firstOf(leaving, taking) < firstOf(taking, leaving)) ? leaving : taking;
    });
  };

  const lack = demand.wanted.filter((tool) => !pinned.some(({ serves }) => serves.includes(tool)));
  const added = cover(options, lack, pinned);
  const firstServed = ({ serves }: T) => lack.findIndex((tool) => serves.includes(tool));
  const chosen = [...pinned, ...added.sort((a, b) => firstServed(a) - firstServed(b))];
  return { chosen, cost: costOf(chosen, demand) };
}
