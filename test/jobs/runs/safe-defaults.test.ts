// Tables that a job with nothing set must answer rightly, or refuse by name.

import { describe, expect, it } from "vitest";
import { uniform } from "../../../src/engine/random.js";
import { readTensorFile } from "../../../src/engine/storage/safetensors.js";
import { loadPredictor } from "../../../src/jobs/runs/predict.js";
import { resolveInheritedSpec } from "../../../src/planning/inherited.js";
import type { TrainRequest } from "../../../src/spec/job-request.js";
import { mean } from "../../../src/spec/sums.js";
import { type Imported, imported, importSource, newFolder } from "../../datasets/uploads.js";
import { LAYERED_KINDS } from "../../engine/models/specs.js";
import { communities, specOf, start, trained } from "./in-process.js";

const range = (count: number) => [...Array(count).keys()];
const NOTHING_SET = { model: {}, stop: {} };

/** Nodes whose cells come from `row`, and edges that say nothing. */
function table(header: string, size: number, row: (v: number, noise: number) => unknown[]): Promise<Imported> {
  const end = (key: number, e: number) => `n${Math.floor(size * uniform(key, e))}`;
  return imported({
    nodes: [`id,${header}`, ...range(size).map((v) => [`n${v}`, ...row(v, uniform(1, v))])].join("\n"),
    edges: ["src,dst", ...range(2 * size).map((e) => [end(2, e), end(3, e)])].join("\n"),
  });
}

async function answers(modelFile: string | undefined, dataset: Imported, question: object) {
  const model = await loadPredictor({
    modelFile: modelFile ?? "",
    datasetFolder: dataset.folder,
    scratchFolder: newFolder(),
  });
  const predictions = await model.predict(question);
  model.dispose();
  return predictions;
}

const firstNodes = (count: number) => ({ nodes: range(count).map((v) => `n${v}`) });
const newNode = (values: object) => ({
  nodes: ["new"],
  add: { nodes: [{ id: "new", values }] },
  rules: {
    undirected: false,
    mergesDuplicates: false,
    created: [],
    dropsUnknown: false,
    addedRelations: [],
    ignored: [],
  },
});
const warningsOf = async (dataset: Imported, request: Partial<TrainRequest>) =>
  (await (await trained(dataset, request)).outcome).warnings?.join("\n");

describe("a job that starts from a model", () => {
  function onward(parent: Awaited<ReturnType<typeof trained>>, dataset: Imported) {
    const { spec } = resolveInheritedSpec(
      { dataset: "d", from: "m", seed: 1, baselines: false, stop: { steps: 1 } },
      { id: "mdl_1", name: "m", version: 1, spec: parent.spec },
      { id: "ds_1", name: "d", report: dataset.report },
    );
    return start(spec, dataset, { modelFile: parent.modelFile }).outcome;
  }

  it("keeps a rare class's probability, however short it is", async () => {
    const dataset = await table("label,x", 2000, (v, noise) => [Number(v % 20 === 0), noise]);
    const parent = await trained(dataset, { split: { val: { count: 0 } }, stop: { epochs: 40 } });
    const served = await answers((await onward(parent, dataset)).model?.file, dataset, firstNodes(2000));
    expect(Math.abs(mean(served.map(({ probabilities }) => probabilities?.["1"] ?? 1)) - 0.05)).toBeLessThan(0.02);
  });

  it("knows its classes and categories in another spelling", async () => {
    const spelled = (labels: string[], kinds: string[]) =>
      table("label,kind", 60, (v) => [labels[v % 2], kinds[v % 2]]);
    const first = await spelled(["fraud", "fine"], ["private", "public"]);
    const later = await spelled(["Fraud", "FINE"], ["Private", "PUBLIC"]);
    const parent = await trained(first);
    const asked = firstNodes(60);
    expect(await answers(parent.modelFile, later, asked)).toEqual(await answers(parent.modelFile, first, asked));
    expect((await onward(parent, later)).model?.classes).toEqual(["fine", "fraud"]);
    const added = (kind: string) => answers(parent.modelFile, later, newNode({ kind }));
    expect(await added(" PRIVATE")).toEqual(await added("private"));
    expect(await added("other")).not.toEqual(await added("private"));
  });

  it("asks about a negative code that is new to its target", async () => {
    const parent = await trained(await table("label,x", 200, (_, noise) => [50 * noise, noise]));
    const later = await table("label,x", 240, (v, noise) => [v < 200 ? 50 * noise : -999, noise]);
    await expect(async () => onward(parent, later)).rejects.toMatchObject({ code: "ambiguous-label" });
  });
});

describe("probabilities", () => {
  it.each<Partial<TrainRequest>>([
    {},
    { task: { classWeight: { 1: 100 } } },
    { model: { kind: "appnp", hidden: 8 } },
    { split: { val: { count: 0 } }, stop: { epochs: 40 } },
  ])("give a class of one in twenty, on noise a mean of 0.05, with %j", async (request) => {
    const dataset = await table("label,x", 2000, (v, noise) => [Number(v % 20 === 0), noise]);
    const { modelFile } = await trained(dataset, { stop: { epochs: 10 }, ...request });
    const served = await answers(modelFile, dataset, firstNodes(2000));
    expect(Math.abs(mean(served.map(({ probabilities }) => probabilities?.["1"] ?? 1)) - 0.05)).toBeLessThan(0.012);
  });

  it("leave the class weights out of a checkpoint's answers too, and to the choice of a label", async () => {
    const dataset = await table("label,x", 2000, (v, noise) => ["abc"[Math.min(2, v % 25)], noise]);
    const run = await trained(dataset, {
      stop: { epochs: 10 },
      model: { hidden: 16, direction: "in" },
      task: { classWeight: { a: 100 } },
      checkpoint: { keep: "last" },
    });
    for (const file of [run.checkpoints.at(-1)?.file, run.modelFile]) {
      const served = await answers(file, dataset, firstNodes(500));
      expect(mean(served.map(({ probabilities }) => probabilities?.a ?? 1))).toBeLessThan(0.08);
      expect(mean(served.map(({ label }) => Number(label === "a")))).toBeGreaterThan(0.9);
    }
  });

  it.each<[string, Partial<TrainRequest>]>([
    // APPNP spreads its bias over the graph, so its shift differs from node to node.
    ...LAYERED_KINDS.filter((kind) => kind !== "appnp").map((kind) => ["", { model: { kind, hidden: 4 } }]),
    ["", { model: { kind: "gcn", hidden: 4, residual: true } }],
    ["demo-shop", { model: { kind: "gin", hidden: 4 } }],
    ["", { model: { kind: "gat", hidden: 4, skip: true } }],
    ["", { model: { kind: "gcn", hidden: 4 }, sampler: { kind: "gas", parts: 2 } }],
    ["demo-shop", { model: { kind: "sage", hidden: 4 } }],
    ["demo-shop", { model: { kind: "gat", hidden: 4, outputHeads: 2 } }],
    ["demo-shop", { model: { kind: "rgcn", hidden: 4, bases: 2 } }],
  ])(
    "are corrected by one scale and a shift for each class, in the stored weights: %s %j",
    async (catalog, request) => {
      const dataset = catalog ? await importSource({ catalog }) : await communities();
      const logOdds = async (calibrate: boolean) => {
        const run = await trained(dataset, { ...request, task: { calibrate }, stop: { epochs: 8 } });
        const nodes = run
          .linesOf("split.csv")
          .slice(1, 30)
          .map((line) => line.split(",")[0]);
        const served = await answers(run.modelFile, dataset, { nodes });
        const odds = served
          .map(({ probabilities = {} }) => Object.values(probabilities))
          .map(([a, b]) => Math.log(a / b));
        return {
          odds,
          loss: run.result.metrics?.val?.loss ?? 0,
          names: Object.keys(readTensorFile(run.modelFile).tensors),
        };
      };
      const [raw, corrected] = [await logOdds(false), await logOdds(true)];
      const [low, high] = [Math.min, Math.max].map((pick) => raw.odds.indexOf(pick(...raw.odds)));
      const scale = (corrected.odds[high] - corrected.odds[low]) / (raw.odds[high] - raw.odds[low]);
      expect(Math.abs(scale - 1)).toBeGreaterThan(0.01);
      for (const [i, odds] of raw.odds.entries())
        expect(corrected.odds[i]).toBeCloseTo(corrected.odds[low] + scale * (odds - raw.odds[low]), 2);
      expect(corrected.names).toEqual(raw.names);
    },
  );

  it("are left as they are under a preset, unless it is given class weights", async () => {
    const dataset = await communities();
    expect(specOf(dataset, { preset: "labor" }).task).toMatchObject({ calibrate: false });
    expect(specOf(dataset, { preset: "labor", task: { classWeight: "balanced" } }).task).toMatchObject({
      calibrate: true,
    });
  });
});

it.each<[string, (v: number) => unknown, (v: number) => number]>([
  ["classes", (v) => "abc"[v % 3], (v) => v % 3],
  ["a rare class", (v) => Number(v % 40 === 0), (v) => 2 * Number(v % 40 === 0)],
  ["labels", (v) => ["a|b", "b", "|"][v % 3], (v) => v % 3],
  ["numbers", (v) => (v % 7) + 0.5, (v) => v % 7],
])("warns of a model of %s that does not beat its trivial baseline, and of no other", async (_, label, signal) => {
  const request = { baselines: true, stop: { epochs: 40 } };
  const noise = await table("label,x", 800, (v, own) => [label(v), own]);
  expect(await warningsOf(noise, request)).toMatch(/trivial baseline/);
  const telling = await table("label,x", 800, (v, own) => [label(v), signal(v) + 2 * own]);
  expect(await warningsOf(telling, request)).not.toMatch(/trivial baseline/);
});

describe("a lone negative code", () => {
  const coded = (code: number) => table("label,x", 120, (v, noise) => [v < 60 ? v % 3 : code, (v % 3) + noise]);

  it.each([-1, -999])("such as %d is refused until the job says what it means", async (code) => {
    const dataset = await coded(code);
    expect(() => specOf(dataset)).toThrow(`Set task.unlabelled to ["${code}"]`);
    const blanked = await trained(dataset, { task: { unlabelled: [String(code)] } });
    expect(blanked.classes).toEqual(["0", "1", "2"]);
    expect(blanked.linesOf("split.csv")).toHaveLength(61);
    expect((await trained(dataset, { task: { unlabelled: [] } })).classes).toHaveLength(4);
  });

  it("is refused among measurements and among many classes too", async () => {
    const prices = await table("label,x", 300, (v) => [v % 10 ? v + 0.5 : -999, v]);
    await expect(trained(prices)).rejects.toMatchObject({ code: "ambiguous-label" });
    const { result } = await trained(prices, { task: { unlabelled: ["-999"] } });
    expect(Math.min(...(result.scatter?.[0].measured ?? [-1]))).toBeGreaterThan(0);
    const many = await table("label,x", 1200, (v) => [(v % 150) - 1, v]);
    await expect(trained(many)).rejects.toMatchObject({ code: "ambiguous-label" });
  });

  it("is no question for -1 and 1", async () => {
    expect((await trained(await table("label,x", 40, (v) => [v % 2 ? 1 : -1, v]))).classes).toHaveLength(2);
  });
});

it("keeps the small differences of a large label", async () => {
  const due = (v: number) => 1_700_000_000.5 + 3 * (v % 20);
  const dataset = await table("label,x", 600, (v) => [due(v), v % 20]);
  const { modelFile } = await trained(dataset, { ...NOTHING_SET, task: { kind: "node-regression" } });
  const served = await answers(modelFile, dataset, firstNodes(100));
  expect(mean(served.map(({ values }, v) => Math.abs((values?.label ?? 0) - due(v))))).toBeLessThan(3);
});

it("keeps the small differences of a large column, as a target, as a feature and in an added node", async () => {
  const due = (step: number) => 1_700_000_000 + 3 * step;
  const dataset = await table("due,opened", 600, (v) => [due(v % 20), 1_600_000_000 + (v % 20)]);
  const { modelFile } = await trained(dataset, { ...NOTHING_SET, task: { kind: "node-regression", target: "due" } });
  const served = await answers(modelFile, dataset, firstNodes(100));
  expect(mean(served.map(({ values }, v) => Math.abs((values?.due ?? 0) - due(v % 20))))).toBeLessThan(3);
  for (const step of [3, 16]) {
    const [{ values }] = await answers(modelFile, dataset, newNode({ opened: 1_600_000_000 + step }));
    expect(Math.abs((values?.due ?? 0) - due(step))).toBeLessThan(6);
  }
});

it.each<[string, string, (faint: number) => unknown[]]>([
  ["alone", "x", (faint) => [faint]],
  ["in a vector", "x", (faint) => [`"[${faint}, 0.5]"`]],
  [
    "among sparse columns",
    ["x", ...range(40).map((i) => `w${i}`)].join(),
    (faint) => [faint, ...range(40).map(() => 0)],
  ],
])("reads a column that barely varies, %s", async (_, header, cells) => {
  const dataset = await table(`label,${header}`, 300, (v, noise) => [
    v % 3,
    ...cells(0.0414 + 1e-4 * (v % 3) + 2e-5 * noise),
  ]);
  const { result } = await trained(dataset, NOTHING_SET);
  expect(result.metrics?.test?.acc).toBeGreaterThan(0.95);
});

it("names a class that only held-out nodes have", async () => {
  const dataset = await table("label,split,x", 60, (v) => [v > 55 ? "new" : "ab"[v % 2], v < 40 ? "train" : "test", v]);
  expect(await warningsOf(dataset, {})).toMatch(/No training item is of class "new"/);
});

describe("links", () => {
  const request = { task: { kind: "link-prediction" as const }, baselines: true, stop: { epochs: 12 } };
  const bought = (header: string, rows: unknown[][]) =>
    imported({ "edges.user.buys.item": [header, ...rows].join("\n") });
  const pairs = (users: number, items: number) => range(users).flatMap((u) => range(items).map((i) => [u, i]));

  it("to 16 items are judged by their order, and have no recall", async () => {
    const dataset = await bought(
      "src,dst",
      pairs(120, 16).filter(([u, i]) => u % 4 === i % 4),
    );
    const run = await trained(dataset, request);
    expect(run.spec.task.metric).toBe("ndcg_20");
    expect(run.result.metrics?.test?.recall_20).toBeNaN();
    expect(run.result.metrics?.test?.ndcg_20).toBeGreaterThan(0.9);
    expect((await run.outcome).warnings).toEqual([expect.stringContaining("perfect recall_20")]);
  });

  it("of a complete graph have no scores, and keep the last weights", async () => {
    const run = await trained(await bought("src,dst", pairs(30, 30)), { ...request, stop: { epochs: 2 } });
    expect(run.result.best).toBeUndefined();
    expect(run.result.metrics?.test).toMatchObject({ recall_20: Number.NaN, ndcg_20: Number.NaN, auc: Number.NaN });
    expect((await run.outcome).warnings?.join()).toMatch(/no non-link/);
  });

  it("of sources that training never saw are said to be so, and not to beat the baseline", async () => {
    const rows = pairs(60, 40).filter((_, e) => uniform(4, e) < 0.1);
    const dataset = await bought(
      "src,dst,split",
      rows.map(([u, i]) => [u, i, u < 40 ? "train" : u < 50 ? "val" : "test"]),
    );
    expect(await warningsOf(dataset, request)).toMatch(
      /No source in the "test" part has a training link.*trivial baseline/s,
    );
  });
});
