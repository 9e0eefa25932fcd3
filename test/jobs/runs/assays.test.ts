// Tables of SMILES with planted signals: their splits, bounds, logarithms, sparse assays and baseline.
import { describe, expect, it } from "vitest";
import { inspectModel } from "../../../src/jobs/runs/predict.js";
import { resolveInheritedSpec } from "../../../src/planning/inherited.js";
import type { TrainRequest } from "../../../src/spec/job-request.js";
import { mean } from "../../../src/spec/sums.js";
import { type Imported, imported } from "../../datasets/uploads.js";
import { answers } from "./assays.js";
import { specOf, start, trained } from "./in-process.js";

const RINGS = ["c1ccccc1", "C1CCCCC1", "c1ccncc1", "C1CCNCC1", "c1ccoc1", "C1CCOC1", "C1CC1", "C1CCC1"];
const series = RINGS.flatMap((ring, r) =>
  ["", "O", "N"].flatMap((end, e) =>
    [1, 2, 3, 4, 5].map((length) => ({
      id: `m${r}${e}${length}`,
      ring,
      end,
      length,
      smiles: end + "C".repeat(length) + ring,
    })),
  ),
);
type Member = (typeof series)[number];
const table = (header: string, cells: (member: Member, i: number) => unknown, members = series): Promise<Imported> =>
  imported({
    molecules: [`id,smiles,${header}`, ...members.map((one, i) => `${one.id},${one.smiles},${cells(one, i)}`)].join(
      "\n",
    ),
  });

const BRIEF = { model: { kind: "gin", hidden: 8, layers: 1 }, stop: { steps: 1 } };
const quick = (dataset: Imported, request: Partial<TrainRequest> = {}) => trained(dataset, { ...BRIEF, ...request });
const partsOf = (run): Record<string, string> =>
  Object.fromEntries(
    run
      .linesOf("split.csv")
      .slice(1)
      .map((line) => line.split(",")),
  );
const warningsOf = async (run): Promise<string> => (await run.outcome).warnings.join("\n");
const lengths = await table("y", ({ length, end }) => length + 2.5 * end.length);

describe("a split", () => {
  it("is by scaffold, unless there are too few", async () => {
    const run = await quick(lengths);
    const parts = partsOf(run);
    expect(run.spec.split.kind).toBe("scaffold");
    expect(new Set(series.map(({ id, ring }) => `${ring} ${parts[id]}`)).size).toBe(RINGS.length);
    expect(new Set(Object.values(parts)).size).toBe(3);
    const one = await quick(await table("y", ({ length }) => length + 0.5, series.slice(0, 15)));
    expect(await warningsOf(one)).toContain("too few scaffolds");
    expect(Object.keys(one.result.metrics)).toEqual(["train", "val", "test"]);
  });

  it("keeps a salt with its parent at random, and warns where a given split does not", async () => {
    const salts = series.slice(0, 30).map((one) => ({ ...one, id: `${one.id}s`, smiles: `Cl.${one.smiles}` }));
    const both = [...series.slice(0, 30), ...salts];
    const dataset = await table("y,split", (_, i) => `${i + 0.5},${i < 55 ? "train" : "test"}`, both);
    const parts = partsOf(await quick(dataset, { split: { kind: "random" } }));
    for (const { id } of salts) expect(parts[id]).toBe(parts[id.slice(0, -1)]);
    expect(await warningsOf(await quick(dataset))).toContain("5 of the 5 held-out molecules have a duplicate");
  });

  it("keeps conformers together, by their bonds or by their title", async () => {
    const chain = (title: string, atoms: number, gap: number) =>
      `${atoms}\nid=${title} y=${gap}\n${Array.from({ length: atoms }, (_, a) => `C ${gap * a} ${0.4 * (a % 2)} ${0.3 * (a % 3)}\n`).join("")}`;
    // At a gap of 3, no bond is inferred.
    const records = [2, 3, 4, 5, 6, 7, 8, 9].flatMap((n) => [
      chain(`a${n}`, n, 1.3),
      chain(`b${n}`, n, 1.35),
      chain(`a${n}`, n, 3),
    ]);
    const run = await quick(await imported({ molecules: records.join("") }));
    const parts = Object.entries(partsOf(run));
    expect(run.spec.split.kind).toBe("random");
    expect([parts.length, new Set(parts.map(([id, part]) => id[1] + part)).size]).toEqual([24, 8]);
  });

  it("holds out nothing that the stored model saw under another id and spelling", async () => {
    const first = await quick(lengths, { split: { kind: "random" } });
    const respelt = series.map((one) => ({
      ...one,
      id: `n${one.id}`,
      smiles: one.smiles.replace("c1ccccc1", "C1=CC=CC=C1"),
    }));
    const later = await table("y", ({ length }) => length + 0.5, respelt.toReversed());
    const parent = { id: "m", name: "m", version: 1, spec: first.spec };
    const request = {
      dataset: "d",
      seed: 7,
      baselines: false,
      stop: BRIEF.stop,
      split: { seed: 7, kind: "random" as const },
    };
    const { spec } = resolveInheritedSpec(request, parent, { id: "ds_2", name: "d", report: later.report });
    const second = start(spec, later, { modelFile: first.modelFile, trainedFolder: lengths.folder });
    await second.outcome;
    const parts = partsOf(second);
    for (const [id, part] of Object.entries(partsOf(first))) expect(parts[`n${id}`]).toBe(part);
  });
});

describe("a target", () => {
  it("is learned as a logarithm, is not held to a bound, and is scored as it is served", async () => {
    const potency = ({ length }: Member): number => 10 ** length + 0.5;
    const dataset = await table("ic50", (one) => (one.length === 5 && one.end ? ">20" : potency(one)));
    const model = { kind: "gin", hidden: 16, layers: 2, pooling: "sum" } as const;
    const run = await trained(dataset, { model, split: { kind: "random" }, stop: { epochs: 25 }, ensemble: 2 });
    expect(run.spec.task).toMatchObject({ kind: "graph-regression", transform: "log", metric: "log_mae" });
    await inspectModel(run.modelFile);
    const served = await answers(run.modelFile, dataset, { nodes: series.map(({ id }) => id) });
    const parts = partsOf(run);
    const rows = series.map((one, i) => ({
      ...one,
      answer: served[i].values.ic50,
      isBound: one.length === 5 && one.end,
    }));
    expect(mean(rows.filter(({ isBound }) => isBound).map(({ answer }) => Math.log10(answer)))).toBeGreaterThan(3.5);
    const tested = rows.filter(({ id }) => parts[id] === "test");
    const errors = tested.map((row) =>
      row.isBound ? Math.max(0, 20 - row.answer) : Math.abs(row.answer - potency(row)),
    );
    expect(run.result.metrics.test.mae / mean(errors)).toBeCloseTo(1, 4);
  });

  it("has a transform of its own among several, and no logarithm of a negative value", async () => {
    const dataset = await table("wide,narrow", ({ length }, i) => `${10 ** length + 0.5},${i / 7 - 0.5}`);
    expect(specOf(dataset, { task: { target: "*" } }).task.transform).toEqual({ wide: "log", narrow: "none" });
    await expect(quick(dataset, { task: { target: "*", transform: "log" } })).rejects.toThrow('"narrow" holds -0.5');
  });

  it("keeps its logarithm despite a stray zero, or a code for unknown", async () => {
    const cells = ({ length }: Member, i: number) => {
      const potency = 10 ** length + 0.5;
      return [i < 119 ? potency : 0, i ? potency : -999, i % 4 ? potency : 0, i < 119 ? "train" : "test"];
    };
    const dataset = await table("stray,coded,many,split", cells);
    const transformOf = (unlabelled?: string[]) =>
      specOf(dataset, { task: { target: "*", unlabelled } }).task.transform;
    expect(transformOf()).toEqual({ stray: "log", coded: "none", many: "none" });
    expect(transformOf(["-999", "0"])).toBe("log");
    const run = await quick(dataset, { task: { target: "stray" } });
    const [{ values }] = await answers(run.modelFile, dataset, { nodes: [series[119].id] });
    expect(run.result.metrics.test.log_mae).toBeCloseTo(Math.log10(values.stray / 10.5), 4);
  });

  it.each([
    ["numbers", "mae", (i: number) => i / 7],
    ["flags", "auc", (i: number) => Number(i % 7 < 3)],
  ])("may be sparse assays of %s, each with its own scores", async (_, score, cell) => {
    const part = (i: number): string => ["train", "train", "val", "test"][i % 4];
    const cells = (_: Member, i: number) => [
      i % 3 ? "" : cell(i),
      part(i) === "train" ? cell(i) : "",
      part(i) === "test" ? cell(i) : "",
      part(i),
    ];
    const dataset = await table("sparse,unscored,untrained,split", cells);
    const run = await quick(dataset, { task: { target: "*" }, baselines: true, refit: true });
    const { targets, metrics, baselines } = run.result;
    expect(targets).toEqual({
      sparse: expect.objectContaining({ count: 10, [score]: metrics.test[score] }),
      unscored: expect.objectContaining({ count: 0, [score]: Number.NaN }),
    });
    expect(metrics.test[score] + baselines.fingerprint[score]).toBeGreaterThan(0);
    expect(await warningsOf(run)).toContain('does not predict "untrained"');
    expect(run.classes).toEqual(["sparse", "unscored", "untrained"]);
  });
});

it("has a fingerprint baseline that finds a planted group, and warns when the model is behind it", async () => {
  const dataset = await table("acid,y", ({ end, smiles }) => [
    end === "O" ? "yes" : "no",
    0.5 + Number(/c/.test(smiles)) + Number(end === "O"),
  ]);
  const request = { split: { kind: "random" }, baselines: true } as const;
  const classes = await quick(dataset, { ...request, task: { target: "acid" } });
  expect(classes.result.baselines.fingerprint).toMatchObject({ auc: 1, acc: 1 });
  const values = await quick(dataset, { ...request, task: { target: "y" } });
  expect(values.result.baselines.fingerprint.r2).toBeGreaterThan(0.95);
  expect(await warningsOf(values)).toContain('behind the "fingerprint" baseline');
});

it("has a fingerprint baseline whose answers owe nothing to the test part's values", async () => {
  const cells = ({ length }: Member, i: number) =>
    i % 4 ? [length + 0.5, length + 0.5, i % 4 === 1 ? "val" : "train"] : [20, 30, "test"];
  const dataset = await table("near,far,split", cells);
  const errorOn = async (target: string): Promise<number> =>
    (await quick(dataset, { task: { target }, baselines: true })).result.baselines.fingerprint.mae;
  expect((await errorOn("far")) - (await errorOn("near"))).toBeCloseTo(10, 4);
});
