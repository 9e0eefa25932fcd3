// The kernels of link tasks, and their calls into either addon.

import type { Tensor } from "@tensorflow/tfjs-core";
import { rowsUpTo } from "../graph/block.js";
import { bySource, type Pairs, type Partners } from "../graph/pairs.js";
import type { PortableAddon } from "../native/portable-binding.js";
import type { Operands } from "./operands.js";

export interface LinkKernels {
  /** Each row over √(its squared length + 1e-12). Given its gradient, the rows'. */
  unitRows(rows: Tensor, gradient?: Tensor): Tensor;
  /** [pairs, 1]: the dot product of each pair's row of `left` and of `right`. */
  pairDots(left: Tensor, right: Tensor, pairs: Pairs): Tensor;
  /** Of `left`, which has `count` rows. */
  pairDotsGradient(count: number, right: Tensor, pairs: Pairs, gradient: Tensor): Tensor;
  /** Each row's softmax, and [rows, 1] logarithms of the sums, less its `masked` columns. Of no column: zeros, and −1e30. */
  logSums(scores: Tensor, masked: Partners): { shares: Tensor; sums: Tensor };
}

export function linkKernels(addon: PortableAddon, { create, matrix, array }: Operands): LinkKernels {
  const edgesOf = ({ offsets, partners }: Partners): object => ({ offsets: array(offsets), sources: array(partners) });
  return {
    unitRows(rows, gradient) {
      const result = create(rows.shape);
      addon.unitRows({ rows: matrix(rows), gradient: gradient && matrix(gradient), result: matrix(result) });
      return result;
    },

    pairDots(left, right, { sources, destinations }) {
      const result = create([sources.length, 1]);
      addon.pairDots({
        left: matrix(left),
        right: matrix(right),
        leftIds: array(sources),
        rightIds: array(destinations),
        result: matrix(result),
      });
      return result;
    },

    pairDotsGradient(count, right, { sources, destinations }, gradient) {
      const result = create([count, matrix(right).columns]);
      addon.pairDotsGradient({
        other: matrix(right),
        otherIds: array(destinations),
        pairs: edgesOf(bySource([{ sources, destinations: rowsUpTo(sources.length) }], count)),
        gradient: matrix(gradient),
        result: matrix(result),
      });
      return result;
    },

    logSums(scores, masked) {
      const [shares, sums] = [create(scores.shape), create([scores.shape[0], 1])];
      addon.logSums({ scores: matrix(scores), masked: edgesOf(masked), shares: matrix(shares), sums: matrix(sums) });
      return { shares, sums };
    },
  };
}
