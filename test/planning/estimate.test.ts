import { expect, it } from "vitest";
import { estimateJob } from "../../src/planning/estimate.js";
import { resolveTrainSpec } from "../../src/planning/train.js";
import type { Estimate } from "../../src/spec/job-reply.js";
import type { TrainRequest } from "../../src/spec/job-request.js";
import { column, factsOf, LABEL } from "./defaults/reports.js";

const PRODUCTS = { count: 245_000, edges: 12.4e6, width: 100, train: 19_600, reverse: "edge", edgeColumns: [] };

function estimate(
  { count, edges, width, train, reverse, edgeColumns }: typeof PRODUCTS,
  request: Partial<TrainRequest> = {},
  memoryBytes = 64e9,
): Estimate {
  const columns = [column("x", { type: "vector", width }), { ...LABEL, distinct: 47 }];
  const facts = factsOf({ count, columns, split: { train, val: 1000, test: 1000 } });
  const inDegree = { min: 0, median: 0, mean: edges / count, max: 0 };
  facts.report.relations.push({
    src: "node",
    name: "edge",
    dst: "node",
    count: edges,
    reverse,
    inDegree,
    columns: edgeColumns,
  });
  const { spec } = resolveTrainSpec({ dataset: "d", model: { layers: 3, hidden: 256 }, ...request }, facts);
  return estimateJob(spec, { ...facts, memoryBytes });
}

it("knows that inference spills to files, and that a training step does not", () => {
  const large = { ...PRODUCTS, count: 2_450_000, edges: 124e6 };
  expect(estimate(large).peakMemoryBytes).toBeLessThan(1.1e9);
  expect(estimate(large, { sampler: { kind: "full" } }).peakMemoryBytes).toBeGreaterThan(10e9);
  expect(estimate(large, { sampler: { vertexLimit: 2e6 } }).peakMemoryBytes).toBeGreaterThan(2e9);
});

it("counts each sampler worker's copy of a masked graph", () => {
  const sampler = { mask: { random: { zeroFraction: 0 } } };
  const bytes = (samplerWorkers: number): number =>
    estimate(PRODUCTS, { sampler, runtime: { samplerWorkers } }).peakMemoryBytes;
  expect(bytes(3) - bytes(0)).toBe(3 * 4 * PRODUCTS.edges);
});

it("counts an epoch's optimizer steps", () => {
  const steps = (request: Partial<TrainRequest>): number => estimate(PRODUCTS, request).stepsPerEpoch;
  expect(steps({})).toBe(20);
  expect(steps({ sampler: { dropLast: true } })).toBe(19);
  expect(steps({ sampler: { dropLast: true, batchSize: 1e6 } })).toBe(1);
  expect(steps({ optimizer: { accumulate: 3 } })).toBe(7);
});

it("counts the histories until they pass a quarter of the machine's memory", () => {
  const histories = 2 * PRODUCTS.count * 256 * 4;
  const bytes = (memory: number): number => estimate(PRODUCTS, { sampler: { kind: "gas" } }, memory).peakMemoryBytes;
  expect(bytes(4 * histories)).toBeGreaterThan(histories + 100e6);
  // What is left is the partitioner's peak.
  expect(bytes(4 * histories - 1)).toBe(100e6 + 30 * PRODUCTS.edges);
});

it("follows a gas batch and its halo, up to the whole graph", () => {
  const bytes = (sampler: TrainRequest["sampler"]): number => estimate(PRODUCTS, { sampler }, 1).peakMemoryBytes;
  const full = bytes({ kind: "full" });
  expect(bytes({ parts: 120 })).toBeLessThan(full / 5 + 100e6);
  // A tenth of the nodes has a halo of several tenths.
  expect(bytes({ parts: 10 })).toBeGreaterThan(full / 4);
  expect(bytes({ parts: 1 })).toBeGreaterThan(full);
});

it("counts the whole graph's edge weights, for the models that have them", () => {
  const bytes = (kind: "gcn" | "mlp"): number =>
    estimate(PRODUCTS, { model: { kind }, sampler: { kind: "full" } }).peakMemoryBytes;
  expect(bytes("gcn") - bytes("mlp")).toBeGreaterThan(16 * PRODUCTS.edges);
});

it("counts turned edges, and a message for every edge only where a step holds them", () => {
  const directed = { ...PRODUCTS, reverse: undefined };
  const bytes = (graph: typeof PRODUCTS, request: Partial<TrainRequest> = {}): number =>
    estimate(graph, request).peakMemoryBytes;
  expect(
    bytes(directed, { model: { direction: "both" } }) - bytes(directed, { model: { direction: "in" } }),
  ).toBeGreaterThan(8 * PRODUCTS.edges);
  const weighted = { ...PRODUCTS, edgeColumns: [column("size")] };
  const messages = 4 * 32 * PRODUCTS.edges;
  const full = { sampler: { kind: "full" } };
  expect(bytes(weighted, full) - bytes(PRODUCTS, full)).toBeGreaterThan(3 * messages);
  expect(bytes(weighted) - bytes(PRODUCTS)).toBeLessThan(messages / 4);
});
