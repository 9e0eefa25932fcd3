// A matrix of numbers as a table: the features or labels of numbered nodes, or molecules' properties in their order.
import type { RowSource } from "../../arrays/row-source.js";
import { doubleText } from "./cell-text.js";
import { numberedNodes, rowWriter, type TableSource } from "./source.js";

export function matrixTable(values: RowSource, kind: string): TableSource {
  if (kind === "nodes") {
    return {
      ...numberedNodes(values.rows),
      arrays: [{ name: "features", values: (ids) => padded(values, ids.count) }],
    };
  }
  const { width } = values;
  const names = width === 1 ? ["value"] : Array.from({ length: width }, (_, column) => `value_${column}`);
  const areLabels = kind === "labels";
  return {
    names: areLabels ? ["id", ...names] : names,
    async rows(visit) {
      const write = rowWriter();
      let line = 0;
      for (const piece of values.pieces()) {
        for (let at = 0; at < piece.length; at += width) {
          const cells = Array.from(piece.subarray(at, at + width), doubleText);
          if (areLabels) cells.unshift(String(line));
          visit(write(++line, cells));
        }
      }
    },
  };
}

/** `values`, and then blank rows up to `rows`. */
function padded(values: RowSource, rows: number): RowSource {
  function* pieces(): Generator<Float64Array> {
    yield* values.pieces();
    const blank = new Float64Array(values.width).fill(Number.NaN);
    for (let row = values.rows; row < rows; row++) yield blank;
  }
  return { ...values, rows, pieces };
}
