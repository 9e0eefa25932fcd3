// The weights of edges that are merged add up.
import type { ArrayFile } from "../../engine/storage/arrays.js";
import { totalWidth } from "../../spec/sums.js";
import { NumberWatch } from "../columns/hints.js";
import { MatrixWriter } from "../columns/matrix.js";
import { describeNumbers } from "../columns/numbers.js";
import type { ImportedColumns } from "../context.js";
import { quoted, refusal } from "../refusals.js";
import { readPieces } from "../store/array-files.js";
import type { Draft } from "../store/draft.js";
import type { StoredBlock } from "../store/manifest.js";
import { rowReader } from "../store/number-rows.js";

/** The block that holds the weight column, and the column's place in a row of it. */
function locateWeight({ stored, weight }: ImportedColumns): { block: StoredBlock; place: number } | undefined {
  for (const block of stored.numbers) {
    const index = block.columns.findIndex(({ name }) => name === weight);
    if (index >= 0) return { block, place: totalWidth(block.columns.slice(0, index)) };
  }
  return undefined;
}

export function weightReader(columns: ImportedColumns): ((row: number) => number) | undefined {
  const weight = locateWeight(columns);
  if (!weight) return undefined;
  const read = rowReader(weight.block);
  return (row) => read(row)[weight.place];
}

/** `columns` with `sums` as their weights. Both have a row for each stored edge. */
export function withWeights(draft: Draft, file: string, columns: ImportedColumns, sums: ArrayFile): ImportedColumns {
  const weight = locateWeight(columns);
  if (!weight) return columns;
  const { block, place } = weight;
  const read = rowReader(block);
  const cells = new Float32Array(totalWidth(block.columns));
  const matrix = new MatrixWriter(draft, cells.length, block.matrix.layout);
  const watch = new NumberWatch();
  const name = columns.weight ?? "";
  let edge = 0;
  let missing = 0;
  for (const piece of readPieces<Float32Array>(sums, Float32Array)) {
    for (const sum of piece) {
      if (Math.abs(sum) === Infinity) {
        const detail = `Merged edges add up to over 3.4e38 in ${quoted(name)}. Give it in a larger unit.`;
        throw refusal("invalid-rows", { file, column: name, detail });
      }
      cells.set(read(edge++));
      cells[place] = sum;
      matrix.add(cells);
      if (Number.isNaN(sum)) missing++;
      else watch.see(sum);
    }
  }
  const summed: StoredBlock = { columns: [{ name, width: 1 }], matrix: { layout: "dense", values: sums } };
  const [report] = describeNumbers(summed, edge, [watch], [missing]);
  const numbers = columns.stored.numbers.map((other) =>
    other === block ? { columns: block.columns, matrix: matrix.finish() } : other,
  );
  return {
    ...columns,
    stored: { ...columns.stored, numbers, exact: columns.stored.exact?.filter((column) => column.name !== name) },
    report: columns.report.map((column) => (column.name === name ? report : column)),
  };
}
