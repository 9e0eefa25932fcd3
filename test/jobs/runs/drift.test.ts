// Columns that have moved since training, and inputs that are far from it.
import { beforeAll, expect, it } from "vitest";
import { below, normal } from "../../../src/engine/random.js";
import { checkModelFile } from "../../../src/engine/serving/model-check.js";
import { readTensorFile } from "../../../src/engine/storage/safetensors.js";
import { loadPredictor } from "../../../src/jobs/runs/predict.js";
import { resolveInferenceSpec } from "../../../src/planning/inference.js";
import type { Prediction, Question } from "../../../src/spec/prediction.js";
import { type Imported, imported, newFolder } from "../../datasets/uploads.js";
import { start, trained } from "./in-process.js";

type Model = Awaited<ReturnType<typeof trained>>;

const rows = (header: string, count: number, line: (i: number) => unknown[]): string =>
  [header, ...Array.from({ length: count }, (_, i) => line(i).join())].join("\n");

const dayOf = (day: number): string => new Date(1.7e12 + 864e5 * day).toISOString().slice(0, 10);

async function inferred({ spec, modelFile }: Model, dataset: Imported) {
  const facts = { id: "ds_1", name: "d", report: dataset.report };
  const job = resolveInferenceSpec({ type: "inference", model: "m" }, { id: "m", spec }, facts).spec;
  const run = start(job, dataset, { modelFile });
  const { result, warnings } = await run.outcome;
  const predictions: Prediction[] = run.linesOf("output.jsonl").map((line) => JSON.parse(line));
  return { drift: result.drift ?? [], warnings, predictions, csv: run.linesOf("output.csv") };
}

async function marks({ modelFile }: Model, dataset: Imported, question: Question): Promise<boolean[]> {
  const model = await loadPredictor({ modelFile, datasetFolder: dataset.folder, scratchFolder: newFolder() });
  const rules = {
    undirected: false,
    mergesDuplicates: false,
    created: [],
    dropsUnknown: false,
    addedRelations: [],
    ignored: [],
  };
  try {
    return (await model.predict({ ...question, rules })).map(({ unusual = false }) => unusual);
  } finally {
    model.dispose();
  }
}

/** `key` draws other rows, of later days. Node n7 has a wild heat. */
function readings(key: number, change: (v: number) => object = () => ({})): Promise<Imported> {
  const cells = (v: number) => ({
    heat: v === 7 ? 9000 : 20 + normal(key, v),
    size: Math.exp(2 * normal(key + 1, v)),
    site: ["north", "south", "east"][below(key + 2, v, 3)],
    serviced: dayOf(100 * key + below(key + 3, v, 90)),
    ...change(v),
  });
  return imported({
    edges: "src,dst",
    nodes: rows("id,label,heat,size,site,serviced", 600, (v) => [`n${v}`, `c${v % 2}`, ...Object.values(cells(v))]),
  });
}

let first: Imported;
let model: Model;
beforeAll(async () => {
  first = await readings(0);
  model = await trained(first, { ensemble: 2 });
});

it("warns of nothing on the model's own dataset, or on later rows like it", async () => {
  const own = await inferred(model, first);
  expect([own.drift.map(({ distance }) => distance), own.warnings]).toEqual([[0, 0, 0, 0], []]);
  expect(own.predictions.filter(({ unusual }) => unusual).map(({ id }) => id)).toEqual(["n7"]);
  expect([0, 7, 8].map((line) => own.csv[line].split(",").at(-1))).toEqual(["unusual", "false", "true"]);
  expect((await inferred(model, await readings(10))).warnings).toEqual([]);
});

it.each([
  ["heat", { heat: 30 }],
  ["size", { size: "" }],
  ["site", { site: "west" }],
  ["serviced", { serviced: "" }],
])("names %s when half of its cells have changed", async (column, cells) => {
  const { drift, warnings } = await inferred(model, await readings(10, (v) => (v % 2 ? cells : {})));
  expect(drift[0].column).toBe(column);
  expect(drift[0].distance).toBeCloseTo(0.5, 1);
  expect(warnings).toEqual([expect.stringContaining(`The column "${column}" (distance 0.`)]);
});

it("marks the cells of a request, which replace the stored ones", async () => {
  const given = {
    far: { heat: -400 },
    word: { site: "moon" },
    blank: { heat: null },
    plain: { heat: "21", site: "east" },
    n7: { heat: 20 },
    n8: { size: 1e12 },
  };
  const add = { nodes: Object.entries(given).map(([id, values]) => ({ id, values })) };
  expect(await marks(model, first, { nodes: Object.keys(given), add })).toEqual([
    true,
    true,
    false,
    false,
    false,
    true,
  ]);
});

it("refuses a file whose profile is damaged", () => {
  const { metadata, tensors } = readTensorFile(model.modelFile);
  const profile = metadata["nodewise.profile"].replace('"upTo":[', '"upTo":[0,');
  expect(() => checkModelFile(() => ({ metadata: { ...metadata, "nodewise.profile": profile }, tensors }))).toThrow(
    /distributions/,
  );
});

it("compares only the new rows of timed edges, and marks a wild one", async () => {
  const payments = (count: number): Promise<Imported> =>
    imported({
      edges: rows("src,dst,time,label,amount,serial", count, (e) => [
        `a${below(1, e, 40)}`,
        `a${40 + below(2, e, 40)}`,
        dayOf(e),
        `c${below(3, e, 2)}`,
        e === 1050 ? 1e6 : (e < 1000 ? 50 : 53) + normal(4, e),
        3 * e + 0.5,
      ]),
    });
  const before = await payments(1000);
  const edges = await trained(before, { task: { kind: "edge-classification", target: "label" }, stop: { steps: 1 } });
  const { drift, warnings, predictions } = await inferred(edges, await payments(1100));
  // 2Φ(1.5) − 1, where all the rows together would give a tenth of it.
  expect(drift[0]).toMatchObject({ column: "amount", distance: expect.closeTo(0.87, 1) });
  expect(warnings).toEqual([expect.stringContaining('The column "amount" of')]);
  expect(predictions.filter(({ unusual }) => unusual).map(({ time }) => time?.slice(0, 10))).toEqual([dayOf(1050)]);
  const asked = [50, 5000].map((amount) => ({ src: "a1", dst: "a41", values: { amount } }));
  expect(await marks(edges, before, { edges: asked })).toEqual([false, true]);
});
