// Compares rows of stored columns, to tell a row's mirror image from another row between the same two nodes.
import { totalWidth } from "../../spec/sums.js";
import { openArray } from "../store/array-files.js";
import type { StoredBlock, StoredColumns } from "../store/manifest.js";

/** As for `sort`: 0 where the two rows agree in every column. */
export type RowOrder = (first: number, second: number) => number;

/** A blank is NaN, which here equals itself and comes last. */
const compare = (a: number, b: number): number => a - b || Number(Number.isNaN(a)) - Number(Number.isNaN(b));

function compareRanges(values: ArrayLike<number>, first: number, second: number, length: number): number {
  let order = 0;
  for (let i = 0; i < length && order === 0; i++) order = compare(values[first + i], values[second + i]);
  return order;
}

const denseOrder =
  (values: ArrayLike<number>, width = 1): RowOrder =>
  (first, second) =>
    compareRanges(values, first * width, second * width, width);

function blockOrder({ columns, matrix }: StoredBlock): RowOrder {
  const values = openArray<Float32Array>(matrix.values, Float32Array);
  if (matrix.layout === "dense") return denseOrder(values, totalWidth(columns));
  const offsets = openArray<Float64Array>(matrix.offsets, Float64Array);
  const indices = openArray<Int32Array>(matrix.indices, Int32Array);
  return (first, second) => {
    const length = offsets[first + 1] - offsets[first];
    return (
      length - (offsets[second + 1] - offsets[second]) ||
      compareRanges(indices, offsets[first], offsets[second], length) ||
      compareRanges(values, offsets[first], offsets[second], length)
    );
  };
}

export function rowOrder({ numbers, categories, times = [], exact = [] }: StoredColumns): RowOrder {
  const orders = [
    ...[...times, ...exact].map(({ values }) => denseOrder(openArray<Float64Array>(values, Float64Array))),
    ...numbers.map(blockOrder),
    ...categories.map(({ codes }) => denseOrder(openArray<Int32Array>(codes, Int32Array))),
  ];
  return (first, second) => {
    let order = 0;
    for (let i = 0; i < orders.length && order === 0; i++) order = orders[i](first, second);
    return order;
  };
}
