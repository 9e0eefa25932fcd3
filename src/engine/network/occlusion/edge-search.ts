// Finds the edges of the largest effects among too many to try. It works outwards from the asked nodes, first behind
// the edges that mattered most. Where a node has many edges, it removes them in groups and splits those that matter.

import { betweenKey, type Connection, type Connections, type TypedNode } from "./connections.js";

export interface EdgeSearch {
  connections: Connections;
  seeds: TypedNode[];
  /** Likely causes, which are tried before the others. */
  first: Connection[];
  /** How many edges away from a seed one can still matter. */
  hops: number;
  /** Removals in a round. The first has twice as many. */
  trials: number;
  top: number;
  /** The effect of removing each group. */
  measure(groups: Connection[][]): number[];
}

export interface MeasuredConnection {
  connection: Connection;
  effect: number;
}

interface Step {
  connection: Connection;
  sender?: TypedNode;
  hop: number;
}

/** Edges to try, and the effect of what led to them: their own group, or the edge that they lie behind. */
interface Lead {
  steps(): Step[];
  promise: number;
  isGroup?: boolean;
}

/** After these, only groups that may hold a leading edge are split further. */
const OUTWARD_ROUNDS = 4;
const MOST_ROUNDS = 8;
const FEWEST_PARTS = 8;
/** An edge seldom has more than this share of the effect of the one that it lies behind. */
const FADING = 0.5;

function split<Item>(items: Item[], most: number): Item[][] {
  const parts = Math.min(most, items.length);
  const startOf = (part: number): number => Math.floor((part * items.length) / parts);
  return Array.from({ length: parts }, (_, part) => items.slice(startOf(part), startOf(part + 1)));
}

/** Every edge that was removed alone. */
export function searchEdges({
  connections,
  seeds,
  first,
  hops,
  trials,
  top,
  measure,
}: EdgeSearch): MeasuredConnection[] {
  const seen = new Set<string>();
  const isNew = (key: string): boolean => !seen.has(key) && Boolean(seen.add(key));
  const untried = (steps: Step[]): Step[] => steps.filter(({ connection }) => isNew(betweenKey(connection)));
  const behind = (node: TypedNode, hop: number): Step[] =>
    hop <= hops && isNew(`${node.row}:${node.type}`) ? connections.into(node).map((step) => ({ ...step, hop })) : [];

  const measured: MeasuredConnection[] = [];
  let leads: Lead[] = [];
  const nearest = seeds.flatMap((seed) => behind(seed, 1));
  const senders = new Map(nearest.map(({ connection, sender }) => [betweenKey(connection), sender]));
  const likely = untried(
    first.map((connection) => ({ connection, sender: senders.get(betweenKey(connection)), hop: 1 })),
  );
  let groups = [...split(likely, 2 * trials), ...split(untried(nearest), 2 * trials)];
  for (let round = 1; groups.length > 0; round++) {
    const effects = measure(groups.map((steps) => steps.map(({ connection }) => connection)));
    for (const [g, steps] of groups.entries()) {
      const size = Math.abs(effects[g]) || 0;
      const [{ connection, sender, hop }] = steps;
      if (steps.length > 1) leads.push({ steps: () => steps, promise: size, isGroup: true });
      else measured.push({ connection, effect: effects[g] });
      if (steps.length === 1 && sender)
        leads.push({ steps: () => untried(behind(sender, hop + 1)), promise: FADING * size });
    }
    if (round === MOST_ROUNDS) break;
    if (round >= OUTWARD_ROUNDS) {
      const bar = measured.map(({ effect }) => Math.abs(effect)).sort((a, b) => b - a)[top - 1];
      if (bar !== undefined) leads = leads.filter(({ isGroup, promise }) => isGroup && promise > bar);
    }
    leads.sort((a, b) => b.promise - a.promise);
    groups = [];
    for (let lead = leads.shift(); lead; lead = groups.length < trials ? leads.shift() : undefined)
      groups.push(...split(lead.steps(), Math.max(FEWEST_PARTS, trials >> 2)));
  }
  return measured;
}
