// Signals that show only in the direction of edges, or in their columns.

import { beforeAll, describe, expect, it } from "vitest";
import { checkModelFile } from "../../../src/engine/serving/model-check.js";
import { readTensorFile } from "../../../src/engine/storage/safetensors.js";
import { loadPredictor } from "../../../src/jobs/runs/predict.js";
import { checkModelFits } from "../../../src/planning/inference.js";
import { resolveInheritedSpec } from "../../../src/planning/inherited.js";
import type { TrainRequest } from "../../../src/spec/job-request.js";
import { type Imported, imported, newFolder } from "../../datasets/uploads.js";
import { ONE_OF_EACH, onEveryBackend } from "../../engine/backends.js";
import { expectWithin } from "../../engine/closeness.js";
import { Draws } from "../../engine/draws.js";
import { LAYERED_KINDS } from "../../engine/models/specs.js";
import { specOf, start, trained } from "./in-process.js";

type Request = Partial<TrainRequest>;
const SIZE = 240;
const accounts = [...Array(SIZE).keys()];
const noise = new Draws(9).floats(SIZE);
/** An account's label is its number's parity, which no node column shows. */
const nodes = ["id,label,x", ...accounts.map((v) => `a${v},${v % 2},${noise[v]}`), "shop0,,-3", "shop1,,3"].join("\n");
const table = (header: string, rowsOf: (v: number, other: (k: number) => string) => string[]) => {
  const others = new Draws(4).integers(8 * SIZE, SIZE);
  return [header, ...accounts.flatMap((v) => rowsOf(v, (k) => `a${others[8 * v + k]}`))].join("\n");
};

const EDGES = {
  /** Each account pays the shop of its label. */
  payees: table("src,dst", (v, other) => [`a${v},shop${v % 2}`, `a${v},${other(0)}`]),
  /** Each sends a wire and a card payment, one of them large. The label says which. */
  wires: table("src,dst,channel,size", (v, other) =>
    [0, 1].map((k) => `a${v},${other(k)},${k ? "wire" : "card"},${k === v % 2 ? 900 + v : 10 + (v % 50)}`),
  ),
  /** Each gets two payments or six, all drawn alike, so that only their sum tells. */
  sums: table("src,dst,size", (v, other) =>
    accounts.slice(0, v % 2 ? 6 : 2).map((k) => `${other(k)},a${v},${10 + (k % 2)}`),
  ),
  /** A category alone, which is stored sparsely. */
  words: table("src,dst,channel", (v, other) => [`${other(0)},a${v},${v % 2 ? "wire" : "card"}`]),
};
const datasets = {} as Record<keyof typeof EDGES, Imported>;
beforeAll(async () => {
  for (const [name, edges] of Object.entries(EDGES)) datasets[name] = await imported({ nodes, edges });
});

const job = ({ model, features, ...request }: Request = {}): Request => ({
  stop: { steps: 40, patience: null },
  optimizer: { learningRate: 0.03 },
  ...request,
  model: { layers: 1, hidden: 8, dropout: 0, direction: "both", ...model },
  features: { degree: false, ...features },
});
const aucOf = async (dataset: Imported, request: Request) =>
  (await trained(dataset, job(request))).result.metrics?.test?.auc;
const tensorsOf = (file: string) => readTensorFile(file).tensors;

async function answers(modelFile: string, { folder }: Imported): Promise<number[]> {
  const model = await loadPredictor({ modelFile, datasetFolder: folder, scratchFolder: newFolder() });
  const predictions = await model.predict({ nodes: accounts.map((v) => `a${v}`) });
  model.dispose();
  return predictions.map(({ probabilities }) => probabilities?.["1"] ?? Number.NaN);
}

onEveryBackend(({ name: backend }) => {
  it.each(["payees", "wires", "sums", "words"] as const)(
    "learns the signal in %s, and resumes exactly",
    async (name) => {
      const dataset = datasets[name];
      const request = job({ runtime: { backend }, sampler: { kind: "neighbor", fanouts: [3], batchSize: 48 } });
      const { result, modelFile } = await trained(dataset, request);
      expect(result.metrics?.test?.auc).toBeGreaterThan(0.95);
      if (name !== "wires") return;
      const cut = start(specOf(dataset, request), dataset, { cancelAfterStep: 35 });
      await expect(cut.outcome).rejects.toThrow("cancelled");
      const resumed = await trained(dataset, request, { checkpointFile: cut.checkpoints.at(-1)?.file });
      expect(tensorsOf(resumed.modelFile)).toEqual(tensorsOf(modelFile));
    },
  );
}, ONE_OF_EACH);

it("sees none of those signals with the options off", async () => {
  expect(await aucOf(datasets.payees, { model: { direction: "in" } })).toBeLessThan(0.75);
  for (const name of ["wires", "sums", "words"] as const)
    expect(await aucOf(datasets[name], { features: { edgeColumns: [] } })).toBeLessThan(0.75);
});

it.each<Request["sampler"]>([
  { kind: "full" },
  { kind: "labor", fanouts: [3, 3], importanceSampling: 1 },
  { kind: "ladies", budgets: [200, 200] },
  { kind: "neighbor", mask: { random: { zeroFraction: 0.2 } } },
  { kind: "gas", parts: 4, batchSize: 2 },
])("reads edge columns under %j", async (sampler) => {
  const dataset = datasets[sampler?.kind === "gas" ? "sums" : "wires"];
  const direction = sampler?.kind === "gas" ? "undirected" : "both";
  expect(await aucOf(dataset, { sampler, model: { layers: 2, direction } })).toBeGreaterThan(0.85);
});

it("draws the same batches in worker threads", async () => {
  const [here, there] = [0, 1].map((samplerWorkers) => job({ runtime: { samplerWorkers }, stop: { steps: 6 } }));
  const { modelFile } = await trained(datasets.wires, here);
  expect(tensorsOf((await trained(datasets.wires, there)).modelFile)).toEqual(tensorsOf(modelFile));
});

it.each(LAYERED_KINDS.filter((kind) => kind !== "mlp" && kind !== "appnp"))(
  "calibrates %s by a scale and a shift",
  async (kind) => {
    const logOdds = async (calibrate: boolean) => {
      const request = job({ model: { kind, layers: 2 }, task: { calibrate, classWeight: "none" }, stop: { steps: 1 } });
      const { modelFile } = await trained(datasets.wires, request);
      checkModelFile(() => readTensorFile(modelFile));
      const odds = (await answers(modelFile, datasets.wires)).map((p) => Math.log(p / (1 - p)));
      return odds.map((value) => value - odds[0]);
    };
    const before = await logOdds(false);
    const after = await logOdds(true);
    const scale = Math.hypot(...after) / Math.hypot(...before);
    expectWithin(
      after,
      before.map((value) => scale * value),
      1e-2 * scale,
    );
  },
);

describe("on another dataset", () => {
  const facts = ({ report }: Imported) => ({ id: "ds_2", name: "other", report });

  it("reads a lone relation under any name, and trains on from there", async () => {
    const parent = await trained(datasets.wires, job());
    const renamed = await imported({ nodes, "edges.node.pays.node": EDGES.wires });
    expect(renamed.report.relations.map(({ name }) => name)).toEqual(["pays"]);
    expect(await answers(parent.modelFile, renamed)).toEqual(await answers(parent.modelFile, datasets.wires));
    const request = { dataset: "d", from: "m", seed: 1, baselines: false, stop: { steps: 1 } };
    const { spec } = resolveInheritedSpec(
      request,
      { id: "mdl_1", name: "m", version: 1, spec: parent.spec },
      facts(renamed),
    );
    const { result } = await start(spec, renamed, { modelFile: parent.modelFile }).outcome;
    expect(result.metrics?.test?.auc).toBeGreaterThan(0.95);
    expect(() => checkModelFits(parent.spec, facts(datasets.payees))).toThrow('no column "channel"');
  });

  it.each(["payees", "wires"] as const)(
    "takes an undirected upload of %s for what undirected means, and refuses it for both",
    async (name) => {
      const mirrored = await imported({ nodes, edges: EDGES[name] }, { undirected: true });
      const { modelFile } = await trained(
        datasets[name],
        job({ model: { kind: "gin", direction: "undirected" }, stop: { steps: 2 } }),
      );
      expectWithin(await answers(modelFile, mirrored), await answers(modelFile, datasets[name]), 1e-5);
      const both = await trained(datasets[name], job({ stop: { steps: 1 } }));
      await expect(answers(both.modelFile, mirrored)).rejects.toMatchObject({ status: 422, code: "relation-mismatch" });
    },
  );
});

it("refuses a file whose edge inputs do not fit its relations or weights", async () => {
  const file = readTensorFile((await trained(datasets.sums, job({ stop: { steps: 1 } }))).modelFile);
  const changed = (key: string, from: string, to: string) => () =>
    checkModelFile(() => ({ ...file, metadata: { ...file.metadata, [key]: file.metadata[key].replace(from, to) } }));
  expect(changed("nodewise.edgeInput", '"width":1', '"width":2')).toThrow("cannot be built");
  expect(changed("nodewise.relations", '"name":"', '"name":"other')).toThrow("none of its relations");
  expect(changed("nodewise.spec", '"both"', '"in"')).toThrow("cannot be built");
});

it("fits a link model's edge statistics without the held-out edges", async () => {
  const edges = table("src,dst,size,split", (v) =>
    ["train", "val", "test"].map((part, k) => `a${v},a${(v + k + 1) % SIZE},${k ? 5000 : 10 + 2 * (v % 2)},${part}`),
  );
  const request = job({ task: { kind: "link-prediction" }, stop: { steps: 1 } });
  const { modelFile, spec } = await trained(await imported({ nodes, edges }), request);
  expect(spec.features.edgeColumns).toEqual(["size"]);
  const [, shift] =
    Object.entries(tensorsOf(modelFile)).find(([name]) => /^nodewise\.edgeInput.*shift$/.test(name)) ?? [];
  expect(shift?.values[0]).toBeCloseTo(11);
});

it("chooses a direction that the sampler and the model can use, and refuses one that they cannot", async () => {
  const mutual = await imported({
    nodes,
    edges: table("src,dst,size", (v, other) => [`a${v},a${v ^ 1},1`, `a${v},${other(0)},2`]),
  });
  const chosen = (request: Request) => specOf(mutual, request).model.direction;
  expect(specOf(mutual)).toMatchObject({ model: { direction: "both" }, features: { edgeColumns: ["size"] } });
  expect(chosen({ sampler: { kind: "gas" } })).toBe("undirected");
  expect(chosen({ model: { kind: "appnp" } })).toBe("undirected");
  expect(chosen({ model: { kind: "mlp" } })).toBeUndefined();
  expect(() => chosen({ sampler: { kind: "gas" }, model: { direction: "both" } })).toThrow('Set it to "undirected"');
  expect(() => chosen({ model: { kind: "mlp" }, features: { edgeColumns: ["size"] } })).toThrow("reads no edge");
});
