import { expect, it } from "vitest";
import { withDerived } from "../../../src/engine/features/derive.js";
import { encodeFeatures } from "../../../src/engine/features/encode.js";
import { fitEncoders } from "../../../src/engine/features/encoder.js";
import { packModel, unpackModel } from "../../../src/engine/network/model-file.js";
import type { TrainRequest } from "../../../src/spec/job-request.js";
import { type Imported, imported, lines, newFolder, rowsOf } from "../../datasets/uploads.js";
import { specOf } from "../../jobs/runs/in-process.js";
import { range } from "../draws.js";

const table = (header: string, cells: string[], edges = "src,dst", types = {}) =>
  imported(
    {
      nodes: [`id,label,${header}`, ...cells.map((cell, v) => `n${v},${v % 2},${cell}`)].join("\n"),
      edges: lines(edges),
    },
    { nodes: { types } },
  );

/** Fitted on all but the last row, sent through a model file, and applied to `other`. */
function inputs(dataset: Imported, features: TrainRequest["features"] = {}, other = dataset): number[][] {
  const spec = specOf(dataset, { features: { degree: false, ...features } });
  const fitted = fitEncoders(dataset.graph, spec, range(dataset.nodes.count - 1));
  const { node: encoder } = unpackModel(packModel({ spec, encoders: fitted }, {})).encoders;
  const { width, matrix } = encodeFeatures(
    withDerived(other.graph, other.nodes, encoder.derivations),
    encoder,
    newFolder(),
  );
  return rowsOf({ columns: [{ name: "all", width }], matrix }).map((row) =>
    row.map((value) => Math.round(1000 * value) / 1000 + 0),
  );
}

it("fills a blank from the training rows, flags it, and bounds an extreme value", async () => {
  expect(inputs(await table("x", ["10", "", "30", "1e6"]))).toEqual([
    [-1, 0],
    [0, 1],
    [1, 0],
    [10, 0],
  ]);
});

it("gives categories, commonest first, a place for unknown ones and for blanks; and booleans a sign", async () => {
  const dataset = await table("kind,open", ["shop,yes", "firm,no", "shop,yes", ",no", "kiosk,yes"]);
  expect(inputs(dataset)).toEqual([
    [1, 0, 0, 0, 1],
    [0, 1, 0, 0, -1],
    [1, 0, 0, 0, 1],
    [0, 0, 0, 1, -1],
    [0, 0, 1, 0, 1],
  ]);
  const reordered = await table("open,kind", ["no,bank", "yes,firm"]);
  expect(inputs(dataset, {}, reordered)).toEqual([
    [0, 0, 1, 0, -1],
    [0, 1, 0, 0, 1],
  ]);
});

it("spreads a heavy tail out, and leaves a column within [-1, 1] alone", async () => {
  const rows = inputs(
    await table(
      "amount,share",
      [1, 10, 100, 1000, 1e4, 1e5, 1e6, 5].map((amount, v) => `${amount},0.${v}`),
    ),
  );
  for (let v = 2; v < 7; v++) expect(rows[v][0] - rows[v - 1][0]).toBeGreaterThan(0.2);
  expect(rows.map(([, share]) => share)).toEqual([0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7]);
});

it("gives dates a week apart the same place in the week", async () => {
  const rows = inputs(await table("opened", ["2025-03-03", "2025-03-05", "2025-03-10", "2025-03-20", "2025-03-04"]));
  expect(rows[0]).toHaveLength(3);
  expect(rows[2].slice(1)).toEqual(rows[0].slice(1));
  expect(rows[1].slice(1)).not.toEqual(rows[0].slice(1));
  expect(rows[2][0]).toBeGreaterThan(rows[1][0]);
});

it("makes texts alike as far as their words are", async () => {
  const texts = ["Late fee on card", "card: late FEE on", "late wire transfer sent", "big loan granted today"];
  const rows = inputs(await table("note", texts, undefined, { note: "text" }));
  const likeness = (v: number) => rows[0].reduce((sum, value, i) => sum + value * rows[v][i], 0);
  expect([1, 2, 3].map(likeness)).toEqual([1, 0.25, 0]);
});

it("counts edges and sums their weights, in and out", async () => {
  const dataset = await table("x", ["0", "0.5", "1"], "src,dst,weight / n0,n1,1 / n0,n1,1 / n1,n0,50");
  expect(specOf(dataset).features.degree).toBe(true);
  expect(inputs(dataset, { degree: true }).slice(0, 2)).toEqual([
    [0, -1, 1, 1, -1],
    [0.5, 1, -1, -1, 1],
  ]);
});

it("knows its categories in a dataset where they all look like numbers", async () => {
  const dataset = await table("release", ["1.10", "1.10", "2.0", "beta", "beta"]);
  expect(inputs(dataset, {}, await table("release", ["2.0", "1.10"]))).toEqual([
    [0, 1, 0, 0],
    [1, 0, 0, 0],
  ]);
});

it("adds bins between a number's training quantiles, zero at the median, and none for a flag", async () => {
  const dataset = await table("x,flag", ["0,1", "10,0", "20,0", "40,1", "100,0", "25,1"]);
  const rows = inputs(dataset, { bins: 4 });
  expect(rows.map((row) => row.slice(0, 2))).toEqual(inputs(dataset));
  expect(rows.map((row) => row.slice(2))).toEqual([
    [-1, -1, 0, 0],
    [0, -1, 0, 0],
    [0, 0, 0, 0],
    [0, 0, 1, 0],
    [0, 0, 1, 1],
    [0, 0, 0.25, 0],
  ]);
});

it("shares 256 bins among a table's numbers", async () => {
  const columns = [...range(50)];
  const cells = Array.from(range(40), (v) => columns.map((c) => ((v * 7 + c) % 41) + 0.5).join());
  const [row] = inputs(await table(columns.map((c) => `x${c}`).join(), cells), { bins: 32 });
  expect(row).toHaveLength(50 + 50 * 5);
});
