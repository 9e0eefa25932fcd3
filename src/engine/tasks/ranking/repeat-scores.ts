// The score of an item that an entity had before: its dot product, plus a perceptron of how often and how lately.
import { rowsUpTo } from "../../graph/block.js";
import type { Pairs } from "../../graph/pairs.js";
import { linearSum, type Term } from "../../ops/linear-sum.js";
import { pairScores } from "../../ops/pairs.js";
import type { Params } from "../../ops/params.js";
import { pointwise } from "../../ops/pointwise.js";
import type { Operand } from "../../ops/rows.js";
import { allRows } from "../../ops/rows.js";
import { type Tensor, tensor } from "../../tensor/tensor.js";
import type { Habits } from "./habits.js";
import { HABIT_COUNTS, HABIT_INPUTS } from "./habits.js";
import type { LinkVectors } from "./vectors.js";

const HABIT_WIDTH = 32;
/** A dot product of two learned vectors moves far in a step, and the perceptron little. This evens them out. */
const HABIT_SCALE = 4;
/** It keeps the many values of an item from drowning the few of a habit. */
const ITEM_SCALE = 1 / 8;
/** What each of a habit's counts adds to its logit, so that habits come first from the start. */
const COUNT_WEIGHT = 0.3;

/** [habits, 1]. Their entities and items are numbered by their rows in the vectors. */
export type RepeatScores = (vectors: LinkVectors, habits: Pairs & Pick<Habits, "inputs">) => Tensor;

export const constantRows = (values: Float32Array, width: number): Operand => ({
  rows: { table: tensor(values, [values.length / width, width]) },
  count: values.length / width,
});

export const pickedRows = (rows: Tensor, ids: Int32Array, weights?: Float32Array): Operand => ({
  rows,
  count: ids.length,
  edges: { offsets: rowsUpTo(ids.length + 1), sources: ids, weights, sourceCount: rows.shape[0], mean: false },
});

/** `width` is that of the vectors. A `bonus` leaves the dot product for the caller to add. */
export function createRepeatScores(width: number, params: Params, gives: "score" | "bonus" = "score"): RepeatScores {
  const ofHabit = params.linear("habit", HABIT_INPUTS, HABIT_WIDTH);
  const ofScore = { weight: params.uniform("score.weight", [HABIT_WIDTH, 1], 0.1) };
  const ofEntity = params.linear("entity", width, HABIT_WIDTH, { bias: false });
  const ofItem = params.linear("item", width, HABIT_WIDTH, { bias: false });
  const last = { weight: params.filled("output.weight", [1, HABIT_WIDTH], 0) };
  const ofCounts = {
    weight: params.constant([1, HABIT_INPUTS], (_, input) => (input < HABIT_COUNTS ? COUNT_WEIGHT : 0)),
  };
  return ({ queries, catalogue }, habits) => {
    const scores = allRows(pairScores(queries, catalogue, habits));
    const inputs = constantRows(habits.inputs, HABIT_INPUTS);
    const hidden = linearSum(
      [
        [ofHabit, inputs],
        [ofScore, scores],
        [ofEntity, pickedRows(queries, habits.sources)],
        [ofItem, pickedRows(catalogue, habits.destinations, new Float32Array(habits.sources.length).fill(ITEM_SCALE))],
      ],
      { relu: true },
    );
    const bonus: Term[] = [
      [last, allRows(pointwise(hidden, hidden.shape[0], { scale: HABIT_SCALE }))],
      [ofCounts, inputs],
    ];
    return linearSum(gives === "bonus" ? bonus : [...bonus, [{}, scores]]);
  };
}
