import { expect, it } from "vitest";
import Value from "#typebox/value";
import { resolveInferenceSpec } from "../../../src/planning/inference.js";
import { resolveTrainSpec } from "../../../src/planning/train.js";
import { TrainRequest } from "../../../src/spec/job-request.js";
import type { NodeTypeReport } from "../../../src/spec/report.js";
import { column, factsOf, LABEL } from "./reports.js";

type Request = Partial<TrainRequest>;
type Nodes = Partial<NodeTypeReport>;

const specOf = (request: Request = {}, nodes?: Nodes) =>
  resolveTrainSpec({ dataset: "papers", ...request }, factsOf(nodes)).spec;

const refusal = (code: string, pointer: string, words: string) =>
  expect.objectContaining({ status: 422, code, errors: [{ pointer, detail: expect.stringContaining(words) }] });

it("gives 140 training nodes a small, regularised model and many short epochs", () => {
  expect(specOf({ seed: 3 })).toEqual({
    type: "train",
    dataset: "ds_1",
    name: "papers",
    seed: 3,
    baselines: true,
    task: { calibrate: true, kind: "node-classification", metric: "acc", target: "label", nodeType: "node" },
    split: { kind: "given" },
    features: { columns: ["age", "words", "city"], degree: true, scaling: "auto" },
    model: { kind: "sage", layers: 2, hidden: 128, dropout: 0.5, dropInput: false, residual: false },
    sampler: { kind: "neighbor", batchSize: 1024, dropLast: false, fanouts: [10, 10] },
    optimizer: {
      kind: "adam",
      learningRate: 0.01,
      weightDecay: 5e-4,
      otherWeightDecay: 5e-4,
      clipGradNorm: null,
      schedule: "constant",
      accumulate: 1,
    },
    stop: { epochs: 1000, patience: 50 },
    checkpoint: { keep: "best", everySeconds: 30 },
    runtime: { backend: "auto", precision: "highest" },
  });
});

it("gives a million training nodes a wider model and a few long epochs", () => {
  expect(specOf({}, { count: 2e6, split: { train: 1e6, val: 1e5, test: 1e5 } })).toMatchObject({
    model: { hidden: 256 },
    optimizer: { learningRate: 0.003, weightDecay: 0 },
    stop: { epochs: 30, patience: 3 },
  });
});

it("draws a seed, which a random split shares", () => {
  const specs = [1, 2, 3].map(() => specOf({}, { split: undefined }));
  expect(new Set(specs.map(({ seed }) => seed)).size).toBeGreaterThan(1);
  expect(specs[0].split).toMatchObject({ kind: "random", seed: specs[0].seed });
});

it("sizes the layers and fanouts by each other", () => {
  expect(specOf({ model: { layers: 3 } }).sampler.fanouts).toEqual([10, 10, 10]);
  expect(specOf({ sampler: { fanouts: [-1] } }).model.layers).toBe(1);
});

it("drops the default epochs for any other limit, and keeps a null patience", () => {
  expect(specOf({ stop: { steps: 5 } }).stop).toEqual({ steps: 5, patience: 50 });
  expect(specOf({ stop: { seconds: 5 } }).stop).toEqual({ seconds: 5, patience: 50 });
  expect(specOf({ stop: { patience: null } }).stop).toEqual({ epochs: 1000, patience: null });
});

it("leaves the label out of the features when another column is the target", () => {
  const columns = [column("label"), column("age"), column("tier")];
  expect(specOf({ task: { target: "tier" } }, { columns }).features.columns).toEqual(["age"]);
});

it.each<Request>([{}, { split: { seed: 1 } }, { split: { train: { count: 1000 } }, stop: { steps: 2 }, logEvery: 1 }])(
  "resolves %j to a valid request that resolves to itself",
  (request) => {
    const spec = specOf(request);
    expect([...Value.Errors(TrainRequest, spec)]).toEqual([]);
    expect(specOf(spec)).toEqual(spec);
  },
);

const labelWith = (fields: object): Nodes => ({ columns: [column("age"), { ...LABEL, ...fields }] });

it.each<[string, string, string, Request, Nodes?]>([
  ["unknown-node-type", "/task/nodeType", 'It has "node"', { task: { nodeType: "user" } }],
  ["no-target", "/task/target", "task.target", {}, { label: undefined }],
  ["unknown-column", "/task/target", 'nearest is "label"', { task: { target: "lable" } }],
  ["no-labels", "/task/target", "blank for every node", {}, labelWith({ missing: 2708 })],
  ["unusable-target", "/task/target", "1 distinct", {}, labelWith({ distinct: 1 })],
  ["unusable-target", "/task/target", "100001 distinct", {}, labelWith({ distinct: 100_001 })],
  ["target-as-feature", "/features/columns", '"label"', { features: { columns: ["age", "label"] } }],
  ["unusable-feature", "/features/columns", '"city"', { features: { columns: ["city"], scaling: "none" } }],
  ["unknown-column", "/features/columns", 'nearest is "words"', { features: { columns: ["word"] } }],
  ["fanouts-mismatch", "/sampler/fanouts", "3 layers", { model: { layers: 3 }, sampler: { fanouts: [5] } }],
  ["unusable-split", "/split", "without a split", { split: { kind: "given" } }, { split: undefined }],
  ["unusable-split", "/split", "Drop split.val", { split: { kind: "given", val: { count: 1 } } }],
  ["unusable-split", "/split", 'no "train" node', {}, { split: { train: 0, val: 1, test: 1 } }],
  ["unusable-split", "/split", "9 nodes, and 8 are", { split: { test: { count: 9 } } }, labelWith({ missing: 2700 })],
  ["unusable-split", "/split", "Lower", { split: { train: { fraction: 0.7 }, val: { fraction: 0.4 } } }],
  ["unusable-split", "/split", "no node to train on", { split: { test: { fraction: 1 } } }],
])("refuses with %s at %s, saying %s", (code, pointer, words, request, nodes) => {
  expect(() => specOf(request, nodes)).toThrow(refusal(code, pointer, words));
});

const inferenceOn = (nodes: Nodes) =>
  resolveInferenceSpec({ type: "inference", model: "papers" }, { id: "mdl_1", spec: specOf() }, factsOf(nodes)).spec;

it("runs inference on a dataset without labels", () => {
  expect(inferenceOn({ label: undefined, columns: [column("words"), column("city"), column("age")] })).toEqual({
    type: "inference",
    model: "mdl_1",
    dataset: "ds_1",
    embeddings: false,
    runtime: { backend: "auto", precision: "highest" },
  });
});

it.each<[string, string, Nodes]>([
  ["unknown-node-type", '"node"', { name: "user" }],
  ["unknown-column", '"words"', { columns: [column("age")] }],
])("refuses inference with %s", (code, words, nodes) => {
  expect(() => inferenceOn(nodes)).toThrow(refusal(code, "/dataset", words));
});
