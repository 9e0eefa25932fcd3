// Rare classes, baselines, splits by time and group, and the warnings that keep scores honest.
import { beforeAll, expect, it } from "vitest";
import { loadPredictor } from "../../../src/jobs/runs/predict.js";
import type { TrainRequest } from "../../../src/spec/job-request.js";
import { type Imported, imported, importSource, newFolder } from "../../datasets/uploads.js";
import { Draws } from "../../engine/draws.js";
import { communities, specOf, trained } from "./in-process.js";

const ACCOUNTS = 2000;
const isFraud = (v: number) => v % 100 === 0;
const dayOf = (v: number) => (7 * v) % 300;
let accounts: Imported;

/** Twenty frauds, which only kiosks pay. The last three columns were filled in afterwards. */
beforeAll(async () => {
  const draws = new Draws(8);
  const rows = Array.from({ length: ACCOUNTS }, (_, v) => {
    const [noise, opened] = [draws.floats(1)[0], new Date(Date.UTC(2024, 0, 1 + dayOf(v))).toISOString().slice(0, 10)];
    return [
      `a${v}`,
      Number(isFraud(v)),
      v % 20 === 1 ? "kiosk" : "shop",
      noise,
      opened,
      `b${v % 37}`,
      isFraud(v) ? 5 + v : 0,
      isFraud(v) ? "closed" : "open",
      isFraud(v) ? opened : "",
    ];
  });
  const edges = rows.flatMap((_, v) =>
    [...draws.integers(4, ACCOUNTS / 20)].map((u) => `a${20 * u + (isFraud(v) ? 1 : 2 + (u % 17))},a${v}`),
  );
  accounts = await imported({
    nodes: ["id,label,kind,noise,opened,branch,refund,status,closed", ...rows].join("\n"),
    edges: ["src,dst", ...edges].join("\n"),
  });
});

const features = { columns: ["kind", "noise"] };
const partsOf = (lines: string[]) =>
  lines
    .slice(1)
    .map(
      (line) => [Number(line.slice(1).split(",")[0]), line.split(",")[lines[0].split(",").indexOf("split")]] as const,
    );

it("weights rare classes, chooses by average precision, and predicts by validation's threshold", async () => {
  const run = await trained(accounts, { features, baselines: true, stop: { epochs: 15 } });
  const { spec, result } = run;
  expect(spec.task).toMatchObject({ metric: "ap", classWeight: "balanced", threshold: "validation" });
  expect(specOf(accounts, spec)).toEqual(spec);
  expect(result.metrics?.test?.ap).toBe(1);
  expect(result.baselines?.majority).toMatchObject({ acc: 0.99, ap: 0.01, auc: 0.5 });
  expect(result.baselines?.mlp.ap).toBeLessThan(0.3);
  expect(result.confusion).toEqual({
    classes: ["0", "1"],
    counts: [
      [396, 0],
      [0, 4],
    ],
  });
  expect(result.classes?.["1"]).toEqual({ precision: 1, recall: 1, f1: 1, support: 4 });
  expect(result.threshold?.class).toBe("1");
  expect(result.threshold?.probability).not.toBe(0.5);
  expect((await run.outcome).warnings).toEqual([]);
});

it("stores a given threshold, which then decides the label", async () => {
  const run = await trained(accounts, { features, task: { threshold: 1e-6 }, stop: { steps: 1 } });
  const model = await loadPredictor({
    modelFile: run.modelFile,
    datasetFolder: accounts.folder,
    scratchFolder: newFolder(),
  });
  const predictions = await model.predict({ nodes: Array.from({ length: 50 }, (_, v) => `a${v}`) });
  model.dispose();
  expect(new Set(predictions.map(({ label }) => label))).toEqual(new Set(["1"]));
  expect(run.result.confusion?.counts).toEqual([
    [0, 396],
    [0, 4],
  ]);
});

it("multiplies each class's loss by its weight", async () => {
  const firstLoss = async (classWeight: NonNullable<TrainRequest["task"]>["classWeight"]) =>
    (await trained(accounts, { features, task: { classWeight }, stop: { steps: 1 } })).epochs()[0].metrics.train_loss;
  expect(await firstLoss({ 0: 3, 1: 3 })).toBeCloseTo(3 * (await firstLoss("none")), 5);
  await expect(firstLoss({ fraud: 3 })).rejects.toThrow(/"fraud", which is no class/);
});

it("warns of each column that gives the label away, and of no other", async () => {
  const { outcome } = await trained(accounts, { stop: { steps: 1 } });
  expect((await outcome).warnings?.map((warning) => /"(\w+)" alone gives/.exec(warning)?.[1])).toEqual([
    "refund",
    "status",
    "closed",
  ]);
});

it.each(["label", "price"])(
  "does not take a column that is constant in training for one that tells %s",
  async (target) => {
    const rates = Array.from({ length: 40 }, (_, k) => 0.1 + 0.37 * k);
    const rows = Array.from({ length: 700 }, (_, v) => {
      const [label, price, isLate] = [v % 3, 1e4 + ((v * v) % 17) / 8, v >= 600];
      const [split, echo] = [isLate ? ["val", "test"][v % 2] : "train", target === "label" ? label / 2 : 3 * price];
      return [`n${v}`, split, label, price, echo, ...rates.map((rate) => (isLate ? rate + (v % 7) : rate))];
    });
    const names = ["echo", ...rates.map((_, k) => `rate${k}`)];
    const dataset = await imported({
      nodes: [["id", "split", "label", "price", ...names], ...rows].join("\n"),
      edges: "src,dst\nn0,n1",
    });
    const type = target === "label" ? "node-classification" : "node-regression";
    const { outcome } = await trained(dataset, {
      task: { type, target },
      features: { columns: names },
      stop: { steps: 1 },
    });
    expect((await outcome).warnings).toEqual([expect.stringMatching(/"echo" alone gives/)]);
  },
);

it("splits by time, leaves that column out, and explains a part of one class", async () => {
  const split = { column: "opened", val: { from: "2024-07-01" }, test: { from: "2024-09-01" } };
  expect(specOf(accounts, { split }).features.columns).not.toContain("opened");
  const run = await trained(accounts, { features, split, stop: { steps: 1 } });
  const parts = partsOf(run.linesOf("split.csv"));
  expect(parts).toHaveLength(ACCOUNTS);
  for (const [v, part] of parts) expect(part).toBe(dayOf(v) < 182 ? "train" : dayOf(v) < 244 ? "val" : "test");
  expect(run.result.metrics?.test?.auc).toBeNaN();
  expect((await run.outcome).warnings).toEqual([expect.stringMatching(/Every "test" item is of class "0"/)]);
});

it("keeps each group in one part, at about the sizes asked for", async () => {
  const run = await trained(accounts, { features, split: { kind: "group", column: "branch" }, stop: { steps: 1 } });
  const parts = partsOf(run.linesOf("split.csv"));
  expect(new Set(parts.map(([v, part]) => `${v % 37} ${part}`)).size).toBe(37);
  expect(Math.abs(parts.filter(([, part]) => part === "train").length - 1200)).toBeLessThan(110);
});

it("gives the shortest job a perceptron that has levelled off, and the same one every time", async () => {
  const dataset = await communities();
  const baselineAfter = async (stop: TrainRequest["stop"]) =>
    (await trained(dataset, { stop, baselines: true })).result.baselines?.mlp;
  const short = await baselineAfter({ steps: 1 });
  expect(short?.steps).toBeGreaterThan(30);
  expect(short?.acc).toBeGreaterThan(0.45);
  expect(await baselineAfter({ epochs: 30 })).toEqual(short);
});

it("has a baseline that finds what only the neighbours' features tell", async () => {
  const count = 400;
  const x = new Draws(3).floats(count);
  const rows = Array.from(x, (value, v) => [v, x[(v + 1) % count] - x[(v + count - 2) % count], value]);
  const dataset = await imported({
    nodes: ["id,label,x", ...rows].join("\n"),
    edges: ["src,dst", ...rows.map(([v]) => [v, (v + 1) % count])].join("\n"),
  });
  const { baselines } = (await trained(dataset, { stop: { steps: 1 }, baselines: true })).result;
  expect(baselines?.mlp.r2).toBeLessThan(0.1);
  expect(baselines?.neighborMeans.r2).toBeGreaterThan(0.9);
});

it("gives a regression the mean to beat", async () => {
  const { result } = await trained(await communities(), { task: { target: "amount" }, baselines: true });
  expect(Object.keys(result.baselines ?? {})).toEqual(["mean", "mlp", "neighborMeans"]);
  expect(result.baselines?.mean.r2).toBeLessThanOrEqual(0);
  expect(result.baselines?.mean.r2).toBeGreaterThan(-0.3);
});

it("keeps the epoch of least loss when validation has one class", async () => {
  const split = { column: "opened", val: { from: "2024-09-01" }, test: { fraction: 0 } };
  const run = await trained(accounts, { features, split });
  const losses = run.epochs().map(({ metrics }) => metrics.val_loss);
  expect(run.result.best?.epoch).toBe(1 + losses.indexOf(Math.min(...losses)));
  await expect(trained(accounts, { features, split: { ...split, val: { from: "2030-01-01" } } })).rejects.toThrow(
    "No time reaches",
  );
});

const few = { train: { count: 20 }, val: { count: 5 }, test: { count: 5 } };

it.each<[string, Partial<TrainRequest>, string[]]>([
  [
    "demo-molecules",
    { split: few, model: { layers: 1, degrees: 2, channels: 8, heads: 2 } },
    ["mean", "fingerprint", "mlp"],
  ],
  [
    "demo-citations",
    { model: { kind: "gcn", hidden: 8 }, sampler: { kind: "gas", parts: 2 } },
    ["majority", "mlp", "neighborMeans"],
  ],
  ["demo-shop", { split: few, task: { nodeType: "user" }, features: { columns: [] } }, ["majority", "neighborMeans"]],
])("has baselines for %s with %j", async (catalog, request, names) => {
  const { result } = await trained(await importSource({ catalog }), {
    ...request,
    baselines: true,
    stop: { steps: 1 },
  });
  expect(Object.keys(result.baselines ?? {})).toEqual(names);
  for (const name of names) expect(result.baselines?.[name].loss).toBeGreaterThan(0);
});
