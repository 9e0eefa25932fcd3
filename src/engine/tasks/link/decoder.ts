// From nodes' outputs to the scores of pairs.
import type { Tensor } from "@tensorflow/tfjs-core";
import type { Pairs } from "../../graph/pairs.js";
import { dotRows, pickRows } from "../../ops/pairs.js";

/** [source nodes, width] and [destination nodes, width]. A pair's score is its two rows' dot product. */
export interface LinkVectors {
  queries: Tensor;
  catalogue: Tensor;
}

/** [pairs, 1] */
export const pairScores = (sources: Tensor, destinations: Tensor, pairs: Pairs): Tensor =>
  dotRows(pickRows(sources, pairs.sources), pickRows(destinations, pairs.destinations));
