// Multi-label and regression models, from an upload through the model file to predictions.
import { expect, it } from "vitest";
import { resolveInferenceSpec } from "../../../src/planning/inference.js";
import type { TrainRequest } from "../../../src/spec/job-request.js";
import type { Prediction } from "../../../src/spec/prediction.js";
import { imported } from "../../datasets/uploads.js";
import { Draws } from "../../engine/draws.js";
import { start, trained } from "./in-process.js";

const draws = new Draws(3);
const NODES = Array.from({ length: 120 }, (_, v) => {
  const [x, y] = draws.floats(2);
  const tags = ["any", ...(x > 0 ? ["east"] : []), ...(y > 0 ? ["north"] : [])];
  return { x, y, tags, price: 5000 + 300 * x, depth: y / 100, split: ["train", "train", "val", "test"][v % 4] };
});
const TESTED = NODES.flatMap((node, v) => (node.split === "test" ? [{ ...node, id: `n${v}` }] : []));

/** `cells` follow id, split, x and y. */
async function roundTrip(header: string, cells: (node: (typeof NODES)[0]) => string, task?: TrainRequest["task"]) {
  const rows = NODES.map(
    (node, v) => `n${v},${node.split},${node.x},${node.y},${v === 0 ? header.replace(/\w+/g, "") : cells(node)}`,
  );
  const dataset = await imported({ nodes: [`id,split,x,y,${header}`, ...rows].join("\n"), edges: "src,dst\nn0,n1" });
  const model = await trained(dataset, {
    task,
    model: { hidden: 16, dropout: 0 },
    optimizer: { learningRate: 0.05 },
    stop: { epochs: 50 },
  });
  const { spec } = resolveInferenceSpec(
    { type: "inference", model: "m", nodes: TESTED.map(({ id }) => id) },
    { id: "m", spec: model.spec },
    { id: "ds_1", name: "d", report: dataset.report },
  );
  const run = start(spec, dataset, { modelFile: model.modelFile });
  await run.outcome;
  const predictions: Prediction[] = run.linesOf("output.jsonl").map((line) => JSON.parse(line));
  return { model, scores: model.result.metrics?.test ?? {}, predictions, csv: run.linesOf("output.csv") };
}

const total = (values: number[]): number => values.reduce((sum, value) => sum + value, 0);

it("predicts the labels that the job scored", async () => {
  const { model, scores, predictions, csv } = await roundTrip("label", ({ tags }) => tags.join("|"));
  const labels = predictions.map((prediction) => prediction.labels ?? []);
  const hits = total(TESTED.map(({ tags }, i) => tags.filter((tag) => labels[i].includes(tag)).length));
  expect(model.classes).toEqual(["any", "east", "north"]);
  expect(scores.acc).toBeGreaterThan(0.9);
  expect(scores.acc).toBeCloseTo((2 * hits) / total(TESTED.map(({ tags }, i) => tags.length + labels[i].length)), 10);
  expect(csv).toEqual([
    "id,labels,probability_any,probability_east,probability_north,error,unusual",
    ...predictions.map(
      ({ id, probabilities = {} }, i) => `${id},${labels[i].join("|")},${Object.values(probabilities)},,false`,
    ),
  ]);
});

it("takes 0/1 columns as labels", async () => {
  const cells = ({ x, y }: { x: number; y: number }) => `${Number(x > 0)},${Number(y > 0)}`;
  const { model, scores } = await roundTrip("east,north", cells, { target: ["north", "east"] });
  expect([model.classes, model.spec.features.columns]).toEqual([
    ["north", "east"],
    ["x", "y"],
  ]);
  expect(scores.acc).toBeGreaterThan(0.85);
});

it("predicts the values that the job scored, on very different scales", async () => {
  const cells = ({ price, depth }: { price: number; depth: number }) => `${price},${depth}`;
  const { scores, predictions, csv } = await roundTrip("label,depth", cells, { target: ["label", "depth"] });
  const errors = TESTED.map(({ price }, i) => Math.abs((predictions[i].values?.label ?? 0) - price));
  expect(Math.min(scores["r2/label"], scores["r2/depth"])).toBeGreaterThan(0.95);
  expect(scores["mae/label"]).toBeCloseTo(total(errors) / errors.length, 2);
  expect(csv).toEqual([
    "id,value_label,value_depth,error,unusual",
    ...predictions.map(({ id, values }) => `${id},${values?.label},${values?.depth},,false`),
  ]);
});
