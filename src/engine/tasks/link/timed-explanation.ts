// A timed link model's score of one pair, without parts of the graph.

import type { EmbeddingRow } from "../../network/subgraph/network.js";
import type { Occlusion } from "../../network/subgraph/occlusion.js";
import { rowsIn } from "../../network/subgraph/occlusion.js";
import { readRows } from "../../ops/rows.js";
import { tensor, tidy } from "../../tensor/tensor.js";
import { queryAt } from "../ranking/timed-vectors.js";
import type { Explained } from "../subgraph/causes.js";
import { repeatedQuery } from "../subgraph/causes.js";
import type { ServedSubgraphs } from "../subgraph/served.js";
import type { PairStatistics } from "./pair-statistics.js";
import type { TimedLinkNetwork } from "./timed-head.js";
import type { LinkPast } from "./timed-past.js";
import { timedScorers } from "./timed-scorer.js";

export interface AskedPair {
  source: number;
  destination: number;
  /** The model's key for the predicted relation, whose rows the `past` has. */
  table: string;
  past: LinkPast;
  statistics: PairStatistics;
  shown: EmbeddingRow;
}

/** A link that is taken away also leaves the habits, the trend and what the two nodes have in common. */
export function explainedPair(
  served: ServedSubgraphs,
  { ends, width, head }: Omit<TimedLinkNetwork, "infer">,
  { source, destination, table, past, statistics, shown }: AskedPair,
): Explained {
  const query = queryAt([Int32Array.of(source), Int32Array.of(destination)], past.time);

  /** `outputs` has the source's row, and then the destination's. */
  const scoreOf = (outputs: Float32Array, common: PairStatistics): number =>
    tidy(() => {
      const rows = tensor(outputs, [2, width]);
      const decode = head.decoderAt(past, Int32Array.of(destination, destination));
      const { queries, catalogue } = decode({ [ends[0]]: rows, [ends[1]]: rows });
      const scorer = timedScorers(head, past, common, {
        asked: { nodes: query.ends[0], vectors: queries, rows: Int32Array.of(0) },
        offered: { vectors: catalogue, rowOf: (node) => (node === destination ? 1 : -1) },
      })();
      return scorer.scores({ sources: Int32Array.of(0), destinations: Int32Array.of(1) })[0];
    });

  function scoreWithout(outputs: Float32Array, { edges = [] }: Occlusion): number {
    const rows = rowsIn(edges, table);
    if (rows.length === 0) return scoreOf(outputs, statistics);
    const links = served.graph.edgeRows(table);
    const nodes = {
      entities: rows.map((row) => links.sourceOf(row)),
      items: rows.map((row) => links.destinationOf(row)),
    };
    const cut = new Set(rows);
    return past.history.withoutRows(
      nodes,
      (row) => cut.has(row),
      () => scoreOf(outputs, head.statisticsAt(past)),
    );
  }

  function quantities(without: Occlusion[]): number[] {
    const ofEnds = served.infer(
      repeatedQuery(query, without),
      ({ outputs }, { seedRows }) => ends.map((type, end) => readRows(outputs[type], seedRows[end])),
      shown,
    );
    return without.map((occlusion, i) => {
      const outputs = new Float32Array(2 * width);
      for (const [end, values] of ofEnds.entries())
        outputs.set(values.subarray(i * width, (i + 1) * width), end * width);
      return scoreWithout(outputs, occlusion);
    });
  }

  return { query, quantities };
}
