import { expect, it } from "vitest";
import { expandProfilePreset } from "../../src/planning/presets.js";
import { factsOf } from "./defaults/reports.js";
import { specOf } from "./defaults/specs.js";

const { report } = factsOf();

it("pins what the automatic defaults would otherwise choose", () => {
  expect(specOf({ preset: "labor" })).toMatchObject({
    model: { layers: 3, hidden: 256 },
    sampler: { kind: "labor", fanouts: [10, 10, 10], dropLast: true },
    optimizer: { learningRate: 0.001, weightDecay: 0 },
    stop: { epochs: 1000, patience: 10, target: 1 },
  });
});

it("normalises rows under labor where DGL's loaders do: on Planetoid's graphs alone", () => {
  const scaling = (file: string): string => {
    const facts = { ...factsOf(), report: { ...report, files: [{ file, read: 1, kept: 1, skipped: 0 }] } };
    return specOf({ preset: "labor", features: { columns: ["words"] } }, facts).features.scaling;
  };
  expect(["cora_v2/ind.cora_v2.graph", "reddit_graph.npz"].map(scaling)).toEqual(["row", "auto"]);
});

it("gives way field by field, and to any limit", () => {
  const spec = specOf({ preset: "graphbolt", model: { hidden: 8 }, sampler: { batchSize: 7 }, stop: { steps: 5 } });
  expect(spec).toMatchObject({ model: { hidden: 8, layers: 3 }, sampler: { batchSize: 7, fanouts: [5, 10, 15] } });
  expect(spec.stop).toEqual({ steps: 5, patience: null });
});

it("fits layers and fanouts to each other", () => {
  expect(specOf({ preset: "graphbolt", model: { layers: 2 } }).sampler.fanouts).toEqual([10, 15]);
  expect(specOf({ preset: "graphbolt", model: { layers: 4 } }).sampler.fanouts).toEqual([5, 5, 10, 15]);
  expect(specOf({ preset: "graphbolt", sampler: { fanouts: [3] } }).model.layers).toBe(1);
});

it("keeps only the options that another sampler reads", () => {
  const ladies = { kind: "ladies", budgets: [16_000, 11_000, 5000], batchSize: 1024, dropLast: true };
  expect(specOf({ preset: "labor", sampler: { kind: "ladies" } }).sampler).toEqual(ladies);
  expect(specOf({ preset: "labor", sampler: { kind: "full" } }).sampler).toMatchObject({ batchSize: 140 });
  const request = { type: "profile", dataset: "d", preset: "labor", sampler: { kind: "ladies" } } as const;
  expect(expandProfilePreset(request, report)).toEqual({ ...request, sampler: ladies });
});

it("sets no target accuracy for another score", () => {
  expect(specOf({ preset: "labor", task: { metric: "loss" } }).stop.target).toBeUndefined();
});

it("repeats GNNAutoScale's set-up", () => {
  expect(specOf({ preset: "gas", features: { columns: ["words"] } })).toMatchObject({
    seed: 12_345,
    features: { columns: ["words"], scaling: "row" },
    model: { kind: "gcn", layers: 2, hidden: 16, dropout: 0.5, dropInput: true },
    sampler: { kind: "gas", parts: 40, batchSize: 10, poolSize: 1, bufferSize: 500 },
    optimizer: { kind: "adam", learningRate: 0.01, weightDecay: 5e-4, otherWeightDecay: 0, clipGradNorm: 1 },
    stop: { epochs: 200, patience: null },
  });
  expect(specOf({ preset: "gas", seed: 0 }).seed).toBe(0);
  expect(specOf({ preset: "gas", model: { kind: "appnp" } }).model).toMatchObject({ layers: 2, alpha: 0.1 });
});

it("never carries a batch between parts and seeds", () => {
  const neighbor = { kind: "neighbor", fanouts: [10, 10], batchSize: 1024, dropLast: false };
  expect(specOf({ preset: "gas", sampler: { kind: "neighbor" } }).sampler).toEqual(neighbor);
  const gas = { kind: "gas", parts: 8, batchSize: 2, dropLast: false };
  expect(specOf({ preset: "labor", sampler: { kind: "gas" } }).sampler).toEqual(gas);
  const { sampler } = expandProfilePreset({ type: "profile", dataset: "d", preset: "gas" }, report);
  expect(sampler).toMatchObject({ kind: "gas", parts: 40, batchSize: 10 });
});

it("lets a request override link-profile's task, limit and weights", () => {
  const given = { task: { exclude: "self" }, sampler: { mask: "m" }, stop: { steps: 3 } } as const;
  const { task, sampler, stop } = expandProfilePreset(
    {
      type: "profile",
      dataset: "d",
      preset: "link-profile",
      ...given,
    },
    report,
  );
  expect([task, sampler, stop]).toEqual([
    { kind: "link-prediction", negatives: 3, exclude: "self" },
    { kind: "neighbor", fanouts: [4, 4], batchSize: 100, mask: "m" },
    { steps: 3 },
  ]);
});

it("profiles ogbn-mag's authorships, with a batch of 100 on each rank", () => {
  const edges = { inDegree: { min: 0, median: 1, mean: 1, max: 9 }, columns: [] };
  const relations = [
    { ...edges, src: "paper", name: "has_topic", dst: "field_of_study", count: 7_505_078 },
    { ...edges, src: "author", name: "writes", dst: "paper", count: 7_145_660 },
  ];
  const request = { type: "profile", dataset: "d", preset: "link-profile", runtime: { ranks: 4 } } as const;
  expect(expandProfilePreset(request, { ...report, relations })).toMatchObject({
    task: { relation: ["author", "writes", "paper"] },
    sampler: { batchSize: 400 },
  });
  expect(expandProfilePreset({ ...request, sampler: { batchSize: 8 } }, report).sampler?.batchSize).toBe(8);
});
