// From a timed model's outputs to the score of a pair (u, v):
//
//   [q_u ‖ 1] · [c_v ‖ trend(v)]     the decoder's vectors, and with `recency` how many links v has had lately
//   + habit(u, v)                    with `repeats`, where u had v before: how often, and how lately
//   + weight · √statistic(u, v)      under the `neighbors` decoder, where the two have something in common
//
// Vectors of length 1 cannot say that one destination is a thousand times as popular as another. The trend can.

import type { TrainSpec } from "../../../spec/job-spec.js";
import { readsEdges } from "../../models/create.js";
import { linearSum } from "../../ops/linear-sum.js";
import type { Params } from "../../ops/params.js";
import { concat } from "../../ops/pointwise.js";
import { tensor } from "../../tensor/tensor.js";
import { type Past, POPULAR_SPANS, popularityOver } from "../ranking/history.js";
import { constantRows, createRepeatScores, type RepeatScores } from "../ranking/repeat-scores.js";
import { type NodeVectors, nodeVectors, type TimedNetwork } from "../ranking/timed-vectors.js";
import type { Decoder } from "../ranking/vectors.js";
import { createDecoder } from "./decoder.js";
import { createNeighborWeights, type NeighborWeights } from "./neighbor-weights.js";
import { linkTask } from "./options.js";
import type { PairStatistics } from "./pair-statistics.js";
import { pairStatistics } from "./pair-statistics.js";
import type { LinkPast } from "./timed-past.js";
import { linksKnownIn } from "./timed-past.js";

/** The counts, and the ages of the last link and of the first. */
const TREND_INPUTS = POPULAR_SPANS.length + 2;
/** In windows: the ages that are told apart. A node without links has the oldest last link and the youngest first. */
const AGES = { youngest: 0.03, oldest: 32 };

export interface TimedHead {
  /** `destinations` are the nodes of the catalogue's rows. Without them, only the queries are for scoring. */
  decoderAt(past: Past, destinations?: Int32Array): Decoder;
  repeatBonuses?: RepeatScores;
  neighbors?: NeighborWeights;
  /** What those weigh. With `recency`, a source's latest partners count most. */
  statisticsAt(past: LinkPast): PairStatistics;
}

/** [destinations, TREND_INPUTS], all logarithms. */
function trendInputs(past: Past, destinations: Int32Array): Float32Array {
  const { history, time, window } = past;
  const logAge = (made: number): number =>
    Math.log(Math.min(AGES.oldest, Math.max(0, (time - made) / window)) + AGES.youngest);
  const inputs = new Float32Array(destinations.length * TREND_INPUTS);
  let at = 0;
  for (const node of destinations) {
    for (const span of POPULAR_SPANS) inputs[at++] = Math.log(popularityOver(past, node, span));
    inputs[at++] = logAge(history.lastTime(node, time));
    inputs[at++] = logAge(history.firstTime(node));
  }
  return inputs;
}

/** A model that reads no edge has no habits. The trend starts as the logarithm of a mean popularity. */
export function createTimedHead(spec: TrainSpec, width: number, params: Params): TimedHead {
  const task = linkTask(spec);
  const decode = createDecoder(task, width, params);
  const spans = POPULAR_SPANS.length;
  const ofTrend = task.recency && {
    weight: params.scope("trend").constant([1, TREND_INPUTS], (_, input) => Number(input < spans) / spans),
  };
  const hasHabits = task.repeats && readsEdges(spec.model);
  return {
    decoderAt: (past, destinations) => (outputs) => {
      const decoded = decode(outputs);
      if (!ofTrend) return decoded;
      const [count] = decoded.queries.shape;
      const queries = concat([decoded.queries, tensor(new Float32Array(count).fill(1), [count, 1])]);
      if (!destinations) return { ...decoded, queries };
      const trends = linearSum([[ofTrend, constantRows(trendInputs(past, destinations), TREND_INPUTS)]]);
      return { ...decoded, queries, catalogue: concat([decoded.catalogue, trends]) };
    },
    repeatBonuses: hasHabits
      ? createRepeatScores(width + (ofTrend ? 1 : 0), params.scope("repeats"), "bonus")
      : undefined,
    neighbors: createNeighborWeights(task, params),
    statisticsAt: (past) => pairStatistics(linksKnownIn(past, task.recency)),
  };
}

/** A timed link model, which gives any node's vectors as of any time. */
export interface TimedLinkNetwork extends Omit<TimedNetwork, "decode"> {
  head: TimedHead;
}

export const vectorsAt = (network: TimedLinkNetwork, past: Past, type: string, nodes: Int32Array): NodeVectors => {
  const decode = network.head.decoderAt(past, type === network.ends[1] ? nodes : undefined);
  return nodeVectors({ ...network, decode }, type, nodes, past.time);
};
