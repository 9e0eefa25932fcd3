// Explains one answer of a model that reads subgraphs, by answering again without each column and each edge.

import type { Causes } from "../../../spec/explanation.js";
import { sum } from "../../../spec/sums.js";
import type { IndexedChannel, IndexedGraph } from "../../network/subgraph/graph.js";
import type { Query } from "../../network/subgraph/inputs.js";
import type { EdgeRow } from "../../network/subgraph/mirrors.js";
import { withMirror } from "../../network/subgraph/mirrors.js";
import type { Occlusion } from "../../network/subgraph/occlusion.js";
import type { Subgraph } from "../../samplers/subgraph.js";
import { pastOf } from "../../samplers/subgraph.js";
import { causeKey } from "../explanation.js";
import { screened } from "../halving.js";
import type { AskedGraph } from "../predictor.js";
import { edgeName, featureName } from "./cause-names.js";
import type { ServedSubgraphs } from "./served.js";

/** An example's own nodes count edges that their subgraph does not hold. So many of the latest may be named. */
const MOST_COUNTED = 256;
/** So many edges are each tried. Where there are more, the nearest `TRIED_ALONE` still are. */
const MOST_TRIED = 256;
const TRIED_ALONE = 96;
/** Of one batch of occlusions: their number, their subgraphs' edges, and the values of the totals that they may copy. */
const AT_ONCE = { occlusions: 64, edges: 2 ** 16, totals: 2 ** 24 };

export interface Explained {
  /** Of the one example. */
  query: Query;
  /** The explained quantity without each of these. */
  quantities(without: Occlusion[]): number[];
  /** How many such subgraphs the quantity reads. */
  subgraphs?: number;
}

export interface Wanted {
  top: number;
  /** With it, these edges are measured, and no others. */
  only?: Causes;
}

/** One example, once for each occlusion. */
export const repeatedQuery = ({ ends, times, knownBefore, rows }: Query, without: Occlusion[]): Query => ({
  ends: ends.map(([node]) => new Int32Array(without.length).fill(node)),
  times: new Float64Array(without.length).fill(times[0]),
  knownBefore: new Float64Array(without.length).fill(knownBefore[0]),
  rows: rows && new Int32Array(without.length).fill(rows[0]),
  without,
});

/** Each edge that the example reads, with its mirror image, the nearest first. They come from its past alone. */
function edgesRead(graph: IndexedGraph, query: Query, { entries }: Subgraph): EdgeRow[][] {
  const { ends, examples } = graph.layout;
  const seen = new Set<string>();
  const found: EdgeRow[][] = [];
  const note = ({ table, timeline }: IndexedChannel, entry: number): void => {
    const row = timeline.rows[entry];
    if (seen.has(`${row} ${table}`)) return;
    const copies = withMirror(graph, { table, row });
    for (const copy of copies) seen.add(`${copy.row} ${copy.table}`);
    found.push(copies);
  };
  // The input layer comes first, and the last block is the first hop.
  for (const ofHop of entries.toReversed())
    for (const [c, channel] of graph.channels.entries()) for (const entry of ofHop[c]) note(channel, entry);
  const hidesPair = !graph.history.timed && examples !== undefined;
  for (const [end, type] of ends.entries())
    for (const channel of graph.channels.filter(({ dst }) => dst === type)) {
      const { timeline } = channel;
      const { firsts, lasts } = pastOf(timeline, { nodes: query.ends[end], groups: Int32Array.of(0) }, query.times);
      const hidden = hidesPair && channel.src === ends[1 - end] ? query.ends[1 - end][0] : -1;
      for (let entry = Math.max(firsts[0], lasts[0] - MOST_COUNTED); entry < lasts[0]; entry++)
        if (timeline.sources[entry] !== hidden) note(channel, entry);
    }
  return found;
}

function batchSize(graph: IndexedGraph, { query, subgraphs = 1 }: Explained, { rows, entries }: Subgraph): number {
  const indexes = [
    ...graph.channels.map(({ dst, timeline }) => ({ type: dst, timeline })),
    ...graph.summaries.map(({ summary, timeline }) => ({ type: summary.type, timeline })),
  ];
  const totals = indexes.map(({ type, timeline }) => {
    const { firsts, lasts } = pastOf(timeline, rows[type], query.times);
    return (timeline.width + 4) * lasts.reduce((count, last, i) => count + last - firsts[i], 0);
  });
  const edges = subgraphs * sum(entries.flat().map(({ length }) => length));
  return Math.ceil(Math.min(AT_ONCE.occlusions, AT_ONCE.edges / edges, AT_ONCE.totals / sum(totals)));
}

/** Call it while the graph holds the question's additions. */
export function causesOf(served: ServedSubgraphs, asked: AskedGraph, explained: Explained, wanted: Wanted): Causes {
  const { graph, columns } = served;
  const { query } = explained;
  const subgraph = served.maker.draw(query);
  const size = batchSize(graph, explained, subgraph);
  function effectsOf(occlusions: Occlusion[]): number[] {
    const effects: number[] = [];
    for (let from = 0; from < occlusions.length; from += size) {
      // A batch's shape decides the order of its sums, so each has its own whole answer to be set against.
      const [whole, ...others] = explained.quantities([{}, ...occlusions.slice(from, from + size)]);
      effects.push(...others.map((quantity) => whole - quantity));
    }
    return effects;
  }
  const effectsOfEdges = (groups: EdgeRow[][][]): number[] =>
    effectsOf(groups.map((group) => ({ edges: group.flat() })));
  const nameOf = ([edge]: EdgeRow[]): ReturnType<typeof edgeName> => edgeName(graph, asked, edge);
  const read = edgesRead(graph, query, subgraph);
  function listed({ edges = [] }: Causes): { item: EdgeRow[]; effect: number }[] {
    const keys = new Set(edges.map(causeKey));
    const items = read.filter((item) => keys.has(causeKey(nameOf(item))));
    return effectsOfEdges(items.map((item) => [item])).map((effect, i) => ({ item: items[i], effect }));
  }
  const alone = read.length <= MOST_TRIED ? read.length : TRIED_ALONE;
  const measured = wanted.only ? listed(wanted.only) : screened(read, { top: wanted.top, alone }, effectsOfEdges);
  return {
    features: effectsOf(columns.map((column) => ({ columns: column }))).map((effect, c) => ({
      ...featureName(graph, query, columns[c]),
      effect,
    })),
    edges: measured.map(({ item, effect }) => ({ ...nameOf(item), effect })),
  };
}
