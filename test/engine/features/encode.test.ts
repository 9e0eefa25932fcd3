import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { withDerived } from "../../../src/engine/features/derive.js";
import { encodeFeatures, type Features } from "../../../src/engine/features/encode.js";
import { fitEncoder } from "../../../src/engine/features/encoder.js";
import type { NodeSet, NumberBlock } from "../../../src/engine/graph/data.js";
import { viewArray } from "../../../src/engine/storage/arrays.js";
import type { FeaturesSpec } from "../../../src/spec/job-spec.js";
import { newFolder, rowsOf } from "../../datasets/uploads.js";
import { expectWithin } from "../closeness.js";
import { range } from "../draws.js";

type Layout = "dense" | "sparse";
const BLANK = Number.NaN;

/** A column's cells are numbers, or lists of them for a vector. */
function blockOf(layout: Layout, cells: Record<string, (number | number[])[]>): NumberBlock {
  const columns = Object.entries(cells).map(([name, [cell]]) => ({ name, width: [cell].flat().length }));
  const all = Object.values(cells);
  const rows = all[0].map((_, r) => all.flatMap((column) => column[r]));
  if (layout === "dense") return { columns, matrix: { layout, values: Float32Array.from(rows.flat()) } };
  const places = rows.map((row) => [...row.keys()].filter((c) => row[c] !== 0));
  const offsets = Float64Array.from(range(rows.length + 1), (r) => places.slice(0, r).flat().length);
  const values = Float32Array.from(rows.flat().filter((value) => value !== 0));
  return { columns, matrix: { layout, offsets, indices: Int32Array.from(places.flat()), values } };
}

const nodesOf = (...numbers: NumberBlock[]): NodeSet => ({
  name: "node",
  count: rowsOf(numbers[0]).length,
  numbers,
  categories: [],
});

/** The first three rows are the training rows. */
const fitted = (nodes: NodeSet, columns: string[], scaling: FeaturesSpec["scaling"]) =>
  fitEncoder(nodes, { columns, scaling }, range(3));
const encoded = (nodes: NodeSet, columns: string[], scaling: FeaturesSpec["scaling"]) => {
  const encoder = fitted(nodes, columns, scaling);
  return encodeFeatures(
    withDerived({ nodeTypes: [nodes], relations: [] }, nodes, encoder.derivations),
    encoder,
    newFolder(),
  );
};
const expectRows = ({ width, matrix }: Features, rows: number[][]) =>
  expectWithin(rowsOf({ columns: [{ name: "all", width }], matrix }).flat(), rows.flat(), 1e-6);

describe.each<Layout>(["dense", "sparse"])("from %s columns", (layout) => {
  it("takes its statistics from the training rows alone, zeros included", () => {
    const nodes = nodesOf(blockOf(layout, { amount: [0, 10, 20, 1e6] }));
    const deviation = Math.sqrt(200 / 3);
    expectRows(encoded(nodes, ["amount"], "standard"), [
      [-10 / deviation],
      [0],
      [10 / deviation],
      [999_990 / deviation],
    ]);
  });

  it("fills a blank with the training mean", () => {
    const nodes = nodesOf(blockOf(layout, { a: [10, BLANK, 30, BLANK, 500] }));
    expectRows(encoded(nodes, ["a"], "none"), [[10], [20], [30], [20], [500]]);
    expectRows(encoded(nodes, ["a"], "standard"), [
      [-1, 0],
      [0, 1],
      [1, 0],
      [0, 1],
      [48, 0],
    ]);
  });

  it("keeps constant and empty columns finite, and the spread under a large offset", () => {
    const time = [0, 256, 512, 768].map((offset) => 2 ** 30 + offset);
    const nodes = nodesOf(blockOf(layout, { same: [4, 4, 4, 6], empty: [BLANK, BLANK, BLANK, 2] }));
    expectRows(encoded(nodes, ["same", "empty"], "standard"), [
      [0, 0, 1],
      [0, 0, 1],
      [0, 0, 1],
      [0.5, 2, 0],
    ]);
    const spread = nodesOf(blockOf(layout, { time }));
    expectRows(
      encoded(spread, ["time"], "standard"),
      [-1, 0, 1, 2].map((step) => [step * Math.sqrt(1.5)]),
    );
  });

  it("scales rows to a sum of one, and leaves an empty row empty", () => {
    const features = encoded(nodesOf(blockOf(layout, { a: [1, 0, -2], b: [3, 0, 0] })), ["a", "b"], "row");
    expectRows(features, [
      [0.25, 0.75],
      [0, 0],
      [-1, 0],
    ]);
    expect(features.matrix.layout).toBe(layout);
  });

  it("reads columns by name, whatever their order and blocks", () => {
    const [a, v, b] = [
      [1, 0, 3],
      [
        [4, 5],
        [0, 6],
        [7, 0],
      ],
      [8, 9, 0],
    ];
    const encoder = fitted(nodesOf(blockOf("dense", { a, v, b })), ["b", "v", "a"], "none");
    for (const blocks of [
      [{ a, v, b }],
      [
        { v, other: a },
        { a, b },
      ],
    ] as Record<string, typeof a | typeof v>[][]) {
      const features = encodeFeatures(nodesOf(...blocks.map((cells) => blockOf(layout, cells))), encoder, newFolder());
      expectRows(features, [
        [8, 4, 5, 1],
        [9, 0, 6, 0],
        [0, 7, 0, 3],
      ]);
      expect(features.matrix.layout).toBe(layout);
    }
  });

  it("uses vectors and small numbers where they lie", () => {
    const block = blockOf(layout, {
      v: [
        [40, 0],
        [0, 6],
        [7, 0],
      ],
      flag: [1, 0, -1],
    });
    expect(encoded(nodesOf(block), ["v", "flag"], "auto").matrix).toBe(block.matrix);
  });
});

it("standardises wide dense columns, and keeps wide sparse ones sparse", () => {
  const cells = { count: [0, 0, 6, 12], flag: [1, 0, 0, 1] };
  const sparse = encoded(nodesOf(blockOf("sparse", cells)), ["count", "flag"], "auto");
  expect(sparse.matrix).toMatchObject({ layout: "sparse", values: Float32Array.of(1, 1, 2, 1) });
  const dense = encoded(nodesOf(blockOf("dense", cells)), ["count", "flag"], "auto");
  expectRows(
    dense,
    cells.count.map((count, r) => [(count - 2) / Math.sqrt(8), cells.flag[r]]),
  );
});

it("refuses a dataset that lacks a column, or has it at another width", () => {
  const encoder = fitted(nodesOf(blockOf("dense", { a: [1, 2, 3] })), ["a"], "auto");
  const encode = (block: NumberBlock) => () => encodeFeatures(nodesOf(block), encoder, newFolder());
  expect(encode(blockOf("dense", { b: [1] }))).toThrow(/no numeric column "a"/);
  expect(encode(blockOf("dense", { a: [[1, 2]] }))).toThrow(/"a" has 2 values a node, and the model reads 1/);
});

it("writes a large dense result to a file", () => {
  const [count, width, folder] = [4200, 4001, newFolder()];
  const offsets = Float64Array.from(range(count + 1));
  const matrix = {
    layout: "sparse",
    offsets,
    indices: new Int32Array(count),
    values: Float32Array.from(range(count)),
  } as const;
  const nodes = { name: "node", count, numbers: [{ columns: [{ name: "v", width }], matrix }], categories: [] };
  const { values } = encodeFeatures(nodes, fitted(nodes, ["v"], "standard"), folder).matrix;
  expect(fs.readdirSync(folder)).toHaveLength(1);
  const all = viewArray(values, Float32Array);
  const expected = Array.from(range(count), (row) => (row - 1) * Math.sqrt(1.5));
  expectWithin(
    expected.map((_, row) => all[row * width]),
    expected,
    1e-6,
  );
});
