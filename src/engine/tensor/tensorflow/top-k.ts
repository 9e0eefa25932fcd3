// The scores are TensorFlow's product. The host picks the best, since TensorFlow's own top-k gives NaN a place.
import * as tf from "@tensorflow/tfjs-core";
import type { Kernels } from "../kernels.js";
import { fillList } from "../reference/leaders.js";
import { queryRuns, vacantLeaders } from "../top-k.js";
import type { Ops } from "./ops.js";

export const topKOn =
  (ops: Ops): Kernels["topK"] =>
  (ranking) => {
    const { queries, catalogue } = ranking;
    const [items] = catalogue.shape;
    const leaders = vacantLeaders(ranking);
    for (const { first, count } of queryRuns(ranking))
      tf.tidy(() => {
        const run = ops.slice(queries, [first, 0], [count, -1]);
        const scores = ops.product(run, catalogue, "second").dataSync<"float32">();
        for (let i = 0; i < count; i++)
          fillList(leaders, ranking, first + i, scores.subarray(i * items, (i + 1) * items));
      });
    return leaders;
  };
