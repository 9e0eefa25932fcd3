// From the model's outputs h, and the items' embeddings e, to the logit that an item v is in an entity u's next window:
//
//   item      c = [h_v ‖ e_v ‖ popularity]
//   entity    q = [W·[h_u ‖ two means of c over the items that u had] + [0 ‖ the mean of their e] ‖ 1]
//   logit     q·c, and for an item that u had, plus a perceptron of how often and how lately
//
// So new items are ranked by a dot product, over the whole catalogue, and only an entity's habits are scored one by one.
// The mean of e is as in FISM (Kabbur et al., 2013): items that go together are drawn together from the first steps on.

import { featuresOf } from "../../../spec/defaults/typed.js";
import type { TrainSpec } from "../../../spec/job-spec.js";
import { rowsUpTo } from "../../graph/block.js";
import { add } from "../../ops/arithmetic.js";
import { computed, linearSum } from "../../ops/linear-sum.js";
import type { Params } from "../../ops/params.js";
import { concat, pointwise } from "../../ops/pointwise.js";
import type { Operand } from "../../ops/rows.js";
import { allRows } from "../../ops/rows.js";
import type { Tensor } from "../../tensor/tensor.js";
import { tensor } from "../../tensor/tensor.js";
import type { Habits } from "../ranking/habits.js";
import type { RepeatScores } from "../ranking/repeat-scores.js";
import { constantRows, createRepeatScores, pickedRows } from "../ranking/repeat-scores.js";
import { listTask } from "./options.js";
import type { Snapshot } from "./snapshot.js";
import { POPULARITY_INPUTS } from "./snapshot.js";

/** A dot product of two learned vectors moves far in a step, and the habits' perceptron little. These even them out. */
const QUERY_SCALE = 1 / 64;
const TIED_SCALE = 0.5;

/** Call it on the tape, or inside `tidy`. The items of `habits` are numbered by their rows in the catalogue. */
export interface ListHead {
  /** Of the outputs that it takes: the entities', and the items'. */
  outputWidths: number[];
  /** [items, their outputs' width + 1], of the nodes `items`. */
  catalogue(outputs: Tensor, items: Int32Array, snapshot: Snapshot): Tensor;
  /** As wide as the catalogue. */
  queries(outputs: Tensor, catalogue: Tensor, habits: Habits): Tensor;
  /** Where the task has repeats. */
  repeatScores?: RepeatScores;
}

export const plus = (values: Tensor, constant: number): Tensor => add(values, tensor([constant], [1, 1]));

/** It starts near a ranking by habit and popularity, with lists of `meanLength` items. */
export function createListHead(spec: TrainSpec, modelWidth: number, params: Params, meanLength = 1): ListHead {
  const { nodeType, itemType, repeats } = listTask(spec);
  const { embedding = 0 } = featuresOf(spec, itemType);
  const width = modelWidth + embedding;
  const entityWidth = nodeType === itemType ? width : modelWidth;
  const scope = params.scope("head");
  const ofPopularity = {
    weight: scope.filled("popularity.weight", [1, POPULARITY_INPUTS], 1 / POPULARITY_INPUTS),
    bias: scope.filled("popularity.bias", [1], Math.log(meanLength)),
  };
  const ofRegular = scope.linear("regular", entityWidth, width);
  // A newcomer's output is like no other's. Where training meets none, this stays zero, and they get what is popular.
  const ofNewcomer = { weight: scope.filled("newcomer.weight", [width, entityWidth], 0) };
  const ofLasting = scope.linear("lasting", width + 1, width, { bias: false });
  const ofRecent = scope.linear("recent", width + 1, width, { bias: false });
  const ofEmbeddings = {
    weight: scope.constant(
      [width, width + 1],
      (row, column) => Number(row === column && row >= modelWidth) * (TIED_SCALE / QUERY_SCALE),
    ),
  };
  return {
    outputWidths: [entityWidth, width],
    catalogue(outputs, items, snapshot) {
      const popularity = linearSum([[ofPopularity, constantRows(snapshot.popularity(items), POPULARITY_INPUTS)]]);
      return concat([outputs, plus(popularity, -Math.log(snapshot.items.length))]);
    },
    queries(outputs, catalogue, { offsets, destinations, lasting, recent, isRegular, isNewcomer }) {
      const [count] = outputs.shape;
      const meanBy = (weights: Float32Array): Operand => {
        const edges = { offsets, sources: destinations, weights, sourceCount: catalogue.shape[0], mean: false };
        return allRows(computed({ rows: catalogue, count, edges }));
      };
      const taste = meanBy(lasting);
      const sums = linearSum([
        [ofRegular, pickedRows(outputs, rowsUpTo(count), isRegular)],
        [ofNewcomer, pickedRows(outputs, rowsUpTo(count), isNewcomer)],
        [ofLasting, taste],
        [ofRecent, meanBy(recent)],
        [ofEmbeddings, taste],
      ]);
      return concat([
        pointwise(sums, count, { scale: QUERY_SCALE }),
        tensor(new Float32Array(count).fill(1), [count, 1]),
      ]);
    },
    repeatScores: repeats ? createRepeatScores(width + 1, scope.scope("repeats")) : undefined,
  };
}
