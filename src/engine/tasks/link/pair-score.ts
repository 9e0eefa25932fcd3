// A pair's score as a quantity to explain.

import { rowsUpTo } from "../../graph/block.js";
import type { Quantity } from "../../network/occlusion/occluder.js";
import { type Tensor, tensor, tidy } from "../../tensor/tensor.js";
import { scorePairs } from "../ranking/scorer.js";
import type { Decoder } from "../ranking/vectors.js";

function stacked(rows: Float32Array[]): Tensor {
  const width = rows[0].length;
  const values = new Float32Array(rows.length * width);
  for (const [i, row] of rows.entries()) values.set(row, i * width);
  return tensor(values, [rows.length, width]);
}

/** The seeds are the pair's source and its destination. `bonus` is what their common neighbours add. */
export function pairScore([src, , dst]: string[], decode: Decoder, bonus?: Quantity): Quantity {
  return {
    ...bonus,
    of(outcomes) {
      if (outcomes.length === 0) return [];
      const scores = bonus?.of(outcomes) ?? outcomes.map(() => 0);
      const sources = outcomes.map(({ outputs }) => outputs[0]);
      const destinations = outcomes.map(({ outputs }) => outputs[1]);
      const places = rowsUpTo(outcomes.length);
      tidy(() => {
        const vectors = decode(
          src === dst
            ? { [src]: stacked([...sources, ...destinations]) }
            : { [src]: stacked(sources), [dst]: stacked(destinations) },
        );
        const pairs = { sources: places, destinations: src === dst ? places.map((i) => i + places.length) : places };
        for (const [i, product] of scorePairs(vectors, pairs).entries()) scores[i] += product;
      });
      return scores;
    },
  };
}
