// The vectors whose dot products are the scores of pairs.

import type { Tensor } from "../../tensor/tensor.js";

/** [source nodes, width] and [destination nodes, width]. A pair's score is its two rows' dot product. */
export interface LinkVectors {
  queries: Tensor;
  catalogue: Tensor;
}

/** `embeddings` are the two ends' outputs, by type; under the contrastive loss, of length 1. */
export type Decoder = (outputs: Record<string, Tensor>) => LinkVectors & { embeddings: Record<string, Tensor> };
