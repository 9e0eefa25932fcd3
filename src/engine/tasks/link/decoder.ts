// From nodes' outputs to vectors whose dot products are the scores of pairs.

import { multiply } from "../../ops/arithmetic.js";
import { unitRows } from "../../ops/pairs.js";
import type { Params } from "../../ops/params.js";
import { pointwise } from "../../ops/pointwise.js";
import type { Decoder } from "../ranking/vectors.js";
import type { LinkSpec } from "./options.js";

export function createDecoder({ relation, decoder, temperature }: LinkSpec, width: number, params: Params): Decoder {
  const [src, , dst] = relation;
  const weight = decoder === "distmult" ? params.filled("relation.weight", [1, width], 1) : undefined;
  return (outputs) => {
    const embeddings = Object.fromEntries(
      [...new Set([src, dst])].map((type) => [type, temperature ? unitRows(outputs[type]) : outputs[type]]),
    );
    const weighted = weight ? multiply(embeddings[src], weight) : embeddings[src];
    const queries = temperature ? pointwise(weighted, weighted.shape[0], { scale: 1 / temperature }) : weighted;
    return { queries, catalogue: embeddings[dst], embeddings };
  };
}
