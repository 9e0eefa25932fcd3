// The denominators of a softmax in which each group of queries meets its own rows of a catalogue.

import { rowsUpTo } from "../graph/block.js";
import type { Partners } from "../graph/pairs.js";
import { kernels } from "../tensor/active.js";
import type { Shape } from "../tensor/kernels.js";
import { differentiable } from "../tensor/tape.js";
import { type Tensor, tidy } from "../tensor/tensor.js";
import { NO_ACTIVATION } from "./linear-sum.js";
import { rowWidth, takeRows } from "./rows.js";

export interface ScoreGroup {
  /** Of the queries, and of the catalogue. Neither is empty. */
  rows: Int32Array;
  columns: Int32Array;
  /** For each of `rows`, the places in `columns` that do not count. */
  masked: Partners;
}

const stacked = (tables: Tensor[]): Tensor =>
  kernels().pointwise(
    tables.map((table) => ({ table, count: table.shape[0] })),
    { scale: 1 },
  );

/** The gradient of `table`, from those of some lists of its rows. */
function scattered(table: Tensor, lists: Int32Array[], gradients: Tensor[]): Tensor {
  const sources = new Int32Array(lists.reduce((count, { length }) => count + length, 0));
  let end = 0;
  for (const list of lists) {
    sources.set(list, end);
    end += list.length;
  }
  const edges = { offsets: rowsUpTo(end + 1), sources, sourceCount: table.shape[0], mean: false };
  const term = { table: stacked(gradients), edges, reversed: true };
  return kernels().linearSum([term], table.shape as Shape, NO_ACTIVATION).output;
}

/** [the groups' rows, 1]: ln Σ exp of each query's dot products with its group's columns. */
export function groupedLogSums(queries: Tensor, catalogue: Tensor, groups: ScoreGroup[]): Tensor {
  return differentiable([queries, catalogue], () => {
    const parts = groups.map(({ rows, columns, masked }) =>
      tidy(() => {
        const items = takeRows(catalogue, columns);
        const term = { table: queries, ids: rows, weight: items };
        const scores = kernels().linearSum([term], [rows.length, columns.length], NO_ACTIVATION).output;
        return { items, ...kernels().logSums(scores, masked) };
      }),
    );

    function gradients(gradient: Tensor): Tensor[] {
      let end = 0;
      const pieces = groups.map(({ rows }, g) =>
        tidy(() => {
          const first = end;
          end += rows.length;
          const factors = takeRows(
            gradient,
            rows.map((_, i) => first + i),
          );
          // A row's factor multiplies its narrow vectors, and not its many shares.
          const shares = { gradient: parts[g].shares, scale: 1 };
          const weighted = kernels().binary("multiply", takeRows(queries, rows), factors);
          return {
            ofRows: kernels().binary("multiply", kernels().inputGradients(shares, [parts[g].items])[0], factors),
            ofColumns: kernels().weightGradients(shares, weighted, [rowWidth(queries)]).weights[0],
          };
        }),
      );
      return [
        scattered(
          queries,
          groups.map(({ rows }) => rows),
          pieces.map(({ ofRows }) => ofRows),
        ),
        scattered(
          catalogue,
          groups.map(({ columns }) => columns),
          pieces.map(({ ofColumns }) => ofColumns),
        ),
      ];
    }

    const saved = parts.flatMap(({ items, shares }) => [items, shares]);
    return { value: stacked(parts.map(({ sums }) => sums)), saved, gradients };
  });
}
