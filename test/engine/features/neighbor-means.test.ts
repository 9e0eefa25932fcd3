import { expect, it } from "vitest";
import type { Features } from "../../../src/engine/features/encode.js";
import { type Hop, neighborMeans } from "../../../src/engine/features/neighbor-means.js";

/** From each destination's sources. */
function hopOf(src: string, dst: string, lists: number[][]): Hop {
  const offsets = new Float64Array(lists.length + 1);
  for (const [v, list] of lists.entries()) offsets[v + 1] = offsets[v] + list.length;
  return { src, dst, offsets, sources: Int32Array.from(lists.flat()) };
}

const column = (values: number[]): Features => ({
  count: values.length,
  width: 1,
  matrix: { layout: "dense", values: Float32Array.from(values) },
});

/** Node v has a 1 at `places[v]`. */
const oneHot = (places: number[], width: number): Features => ({
  count: places.length,
  width,
  matrix: {
    layout: "sparse",
    offsets: Float64Array.from({ length: places.length + 1 }, (_, v) => v),
    indices: Int32Array.from(places),
    values: new Float32Array(places.length).fill(1),
  },
});

it("gives a node its inputs, their means, and the means of those", () => {
  const lists = [[1, 2], [0], [0, 1, 3], []];
  const averaged = (values: number[]) => lists.map((list) => list.reduce((sum, u) => sum + values[u] / list.length, 0));
  const x = [1, 10, 100, 1000];
  const degrees = lists.map(({ length }) => Math.log((1 + length) / (1 + 6 / 4)));
  const columns = [degrees, x, averaged(degrees), averaged(x), averaged(averaged(degrees)), averaged(averaged(x))];
  const nodes = [2, 0, 3];
  const { values } = neighborMeans("n", Int32Array.from(nodes), [hopOf("n", "n", lists)], () => column(x));
  expect([...values]).toEqual(nodes.flatMap((v) => columns.map((cells) => expect.closeTo(cells[v], 3))));
});

it("reaches features through a type that has none", () => {
  const hops = [
    hopOf("author", "paper", [[0], [0, 1], [1]]),
    hopOf("paper", "author", [
      [0, 1],
      [1, 2],
    ]),
  ];
  const { values } = neighborMeans("paper", Int32Array.of(0), hops, (type) =>
    type === "paper" ? oneHot([0, 1, 2], 3) : undefined,
  );
  expect([...values.subarray(-3)]).toEqual([0.5, 0.5, 0]);
});

it("hashes a million features into a few thousand, and samples a hub's neighbours from all over", () => {
  const leaves = Array.from({ length: 5000 }, (_, i) => i + 1);
  const hops = [hopOf("n", "n", [leaves, ...leaves.map(() => [0])])];
  const features = oneHot([7, ...leaves.map((leaf) => (leaf <= 1000 ? 5 : 999_999))], 1_000_000);
  const { values, width } = neighborMeans("n", Int32Array.of(0), hops, () => features);
  expect(width).toBeLessThan(10_000);
  const means = [...values.subarray(width / 3 + 1, (2 * width) / 3)].filter(Boolean).map(Math.abs);
  expect(means.sort()).toEqual([expect.closeTo(0.2), expect.closeTo(0.8)]);
});
