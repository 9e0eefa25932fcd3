// A job that starts from a stored model holds out nothing that its weights were trained on.
import path from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { SPLIT_CODES } from "../../../src/engine/graph/data.js";
import { dealAgain } from "../../../src/engine/splits/earlier-parts.js";
import { readTensorFile, writeTensorFile } from "../../../src/engine/storage/safetensors.js";
import { resolveInheritedSpec } from "../../../src/planning/inherited.js";
import type { TrainRequest } from "../../../src/spec/job-request.js";
import type { TrainSpec } from "../../../src/spec/job-spec.js";
import { type Imported, imported } from "../../datasets/uploads.js";
import { fileBits, type RunOptions, specOf, start } from "./in-process.js";

/** From `to` − 1 down to `from`, so that no item keeps its row when more are added. */
const falling = (from: number, to: number): number[] => Array.from({ length: to - from }, (_, i) => to - 1 - i);

const graph = (to: number, from = 0): Promise<Imported> =>
  imported({
    nodes: [
      "id,label,x,team",
      ...falling(from, to).map((v) => `n${v},${"ab"[v % 2]},${Math.sin(v)},t${Math.floor(v / 3)}`),
    ].join("\n"),
    edges: ["src,dst", ...falling(from + 7, to).flatMap((v) => [1, 3, 7].map((hop) => `n${v},n${v - hop}`))].join("\n"),
  });

const waters = (to: number, isNamed = true): Promise<Imported> =>
  imported({
    molecules: falling(0, to)
      .map(
        (i) =>
          `3\n${isNamed ? `id=w${i} ` : ""}energy=${Math.sin(i) + i}\nO 0 0 0.1\nH ${0.9 + i / 900} 0 0.1\nH -0.24 0.93 0.2\n`,
      )
      .join(""),
  });

async function finish(spec: TrainSpec, dataset: Imported, options?: RunOptions) {
  const run = start(spec, dataset, options);
  const { model, warnings = [] } = await run.outcome;
  const lines = run.linesOf("split.csv").slice(1);
  const part = (name: string) =>
    lines.filter((line) => line.endsWith(`,${name}`)).map((line) => line.replace(/,\w+$/, ""));
  const parts = { train: part("train"), val: part("val"), test: part("test") };
  const lineage = warnings.filter((warning) => warning.includes("trained on"));
  return { spec, dataset, modelFile: model?.file ?? "", parts, lineage };
}
type Model = Awaited<ReturnType<typeof finish>>;

const first = (dataset: Imported, request: Partial<TrainRequest> = {}): Promise<Model> =>
  finish({ ...specOf(dataset, { stop: { steps: 1 }, ...request }), dataset: path.basename(dataset.folder) }, dataset);

const plan = ({ spec }: Model, { report }: Imported, request: Partial<TrainRequest> = {}): TrainSpec =>
  resolveInheritedSpec(
    { dataset: "d", from: "m", seed: 9, baselines: false, stop: { steps: 3 }, ...request },
    { id: "mdl_1", name: "m", version: 1, spec },
    { id: "ds_2", name: "d", report },
  ).spec;

const filesOf = ({ modelFile, dataset }: Model): RunOptions => ({ modelFile, trainedFolder: dataset.folder });
const next = (parent: Model, dataset: Imported, request?: Partial<TrainRequest>, options = filesOf(parent)) =>
  finish(plan(parent, dataset, request), dataset, options);

const leaked = (ancestor: Model, { parts }: Model): string[] =>
  [...parts.val, ...parts.test].filter((item) => ancestor.parts.train.includes(item));

const testShare = ({ parts }: Model): number => parts.test.length / Object.values(parts).flat().length;

describe.each<[string, (count: number) => Promise<Imported>, Partial<TrainRequest>]>([
  ["nodes", graph, {}],
  ["groups", graph, { split: { kind: "group", column: "team" } }],
  ["links", graph, { task: { kind: "link-prediction" }, features: { columns: ["x"] } }],
  ["molecules", waters, { model: { kind: "gin", hidden: 4 } }],
])("of %s", (_, make, asked) => {
  const request = { features: make === graph ? { columns: ["x"] } : undefined, ...asked };

  it("a chain stays clean, trains on new items, and resumes without its parent", async () => {
    const one = await first(await make(60), request);
    const two = await next(one, await make(90));
    const latest = await make(120);
    const change = { split: { ...two.spec.split, seed: 77 } };
    const three = await next(two, latest, change);
    expect([leaked(one, two), leaked(one, three), leaked(two, three)]).toEqual([[], [], []]);
    expect([two.lineage, three.lineage]).toEqual([[], []]);
    expect(two.parts.test).toEqual(expect.arrayContaining(one.parts.test));
    const known = Object.values(one.parts).flat();
    const added = two.parts.train.filter((item) => !known.includes(item));
    expect(added.length).toBeGreaterThan(0.4 * one.parts.train.length);
    expect(testShare(three)).toBeCloseTo(testShare(one), 1);

    const cut = start(plan(two, latest, change), latest, { ...filesOf(two), cancelAfterStep: 1 });
    await expect(cut.outcome).rejects.toThrow("cancelled");
    const resumed = await next(two, latest, change, { checkpointFile: cut.checkpoints.at(-1)?.file });
    expect(resumed.parts).toEqual(three.parts);
    expect(fileBits(resumed.modelFile)).toBe(fileBits(three.modelFile));
  });

  it("a model file without a record has its split drawn again", async () => {
    const old = await first(await make(60), request);
    const file = readTensorFile(old.modelFile);
    delete file.metadata["nodewise.split"];
    delete file.tensors["nodewise.split"];
    writeTensorFile(old.modelFile, file);
    const later = await next(old, await make(90));
    expect([leaked(old, later), later.lineage]).toEqual([[], []]);
    expect((await next(old, old.dataset)).parts).toEqual(old.parts);
  });
});

it("follows molecules without names to their new places", async () => {
  const one = await first(await waters(40, false), { model: { kind: "gin", hidden: 4 } });
  const two = await next(one, await waters(47, false));
  expect(one.parts.train).toHaveLength(24);
  expect(two.parts.train.map(Number)).toEqual(expect.arrayContaining(one.parts.train.map((id) => Number(id) + 7)));
});

describe("warns", () => {
  const request = { features: { columns: ["x"] } };

  it("where the parent's dataset is gone, for the whole chain, unless the same items are at hand", async () => {
    const one = await first(await graph(60), request);
    const alone = { modelFile: one.modelFile };
    const same = await next(one, await graph(60), { split: { seed: 5 } }, alone);
    expect([leaked(one, same), same.lineage]).toEqual([[], []]);
    const two = await next(one, await graph(90), {}, alone);
    expect(two.lineage).toEqual([expect.stringContaining("cannot all be told")]);
    expect((await next(two, two.dataset)).lineage).toEqual(two.lineage);
  });

  it("of just those trained items that a time split holds out", async () => {
    const one = await first(await graph(60), request);
    const two = await next(one, await graph(90), { split: { kind: "time", column: "x" } });
    expect(two.lineage).toEqual([expect.stringContaining(`holds out ${leaked(one, two).length} items`)]);
  });

  it("where items that a chain left out may be back", async () => {
    const one = await first(await graph(60), request);
    const two = await next(one, await graph(60, 30));
    expect([two.lineage, (await next(two, two.dataset)).lineage]).toEqual([[], []]);
    expect((await next(two, one.dataset)).lineage).toEqual([expect.stringContaining("brings them back")]);
  });
});

it("deals no trained item to a held-out part, and meets the sizes where it can", () => {
  const size = fc.nat(15);
  const earlierParts = fc.uint8Array({ max: 3, minLength: 45, maxLength: 60 });
  const property = fc.property(earlierParts, size, size, size, fc.boolean(), (earlier, train, val, test, mayGrow) => {
    const parts = dealAgain(earlier, { train, val, test }, mayGrow);
    const count = (code: number) => parts.filter((part) => part === code).length;
    const unseen = earlier.filter((part) => part !== SPLIT_CODES.train).length;
    expect(parts.some((part, i) => part > SPLIT_CODES.train && earlier[i] === SPLIT_CODES.train)).toBe(false);
    expect(count(SPLIT_CODES.val) + count(SPLIT_CODES.test)).toBe(Math.min(unseen, val + test));
    if (!mayGrow) expect(count(SPLIT_CODES.train)).toBe(train);
  });
  fc.assert(property, { seed: 1 });
});
