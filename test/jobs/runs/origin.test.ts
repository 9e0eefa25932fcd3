// Training that starts from a stored model.
import { beforeAll, describe, expect, it } from "vitest";
import { readTensorFile } from "../../../src/engine/storage/safetensors.js";
import { resolveInheritedSpec } from "../../../src/planning/inherited.js";
import type { TrainRequest } from "../../../src/spec/job-request.js";
import { type Imported, imported } from "../../datasets/uploads.js";
import { communities, fileBits, type RunOptions, start, trained } from "./in-process.js";

type Parent = Awaited<ReturnType<typeof trained>>;
const STILL = { optimizer: { kind: "sgd", learningRate: 1e-30 }, stop: { steps: 1 }, logEvery: 1 } as const;
const EXACT = {
  model: { dropout: 0, hidden: 16, direction: "in" },
  sampler: { kind: "full" },
  optimizer: { learningRate: 0.05 },
  checkpoint: { keep: "last" },
  stop: { epochs: 40, patience: null },
} as const;

const planFrom = ({ spec }: Parent, { report }: Imported, request: Partial<TrainRequest> = {}, id = "ds_1") =>
  resolveInheritedSpec(
    { dataset: "d", from: "m", seed: 99, baselines: false, ...request },
    { id: "mdl_1", name: "m", version: 1, spec },
    { id, name: "d", report },
  );

async function onward(parent: Parent, dataset: Imported, request?: Partial<TrainRequest>, options?: RunOptions) {
  const run = start(planFrom(parent, dataset, request).spec, dataset, options ?? { modelFile: parent.modelFile });
  const { result, model } = await run.outcome;
  const firstLoss = run.events.flatMap((event) => (event.type === "step" ? [event.metrics.train_loss] : []))[0];
  return { result, firstLoss, modelFile: model?.file ?? "", classes: model?.classes };
}

/** A ring whose first `count` nodes are the same whatever the count. */
function ring(count: number, cells: (v: number) => string, header = "label,x", n = "n"): Promise<Imported> {
  const ids = Array.from({ length: count }, (_, v) => v);
  const split = (v: number) => (v >= 40 ? "test" : v % 5 ? "train" : "val");
  return imported({
    nodes: [`id,split,${header}`, ...ids.map((v) => `${n}${v},${split(v)},${cells(v)}`)].join("\n"),
    edges: [
      "src,dst",
      ...ids.flatMap((v) => [3, 6, 9].map((hop) => `${n}${v < 40 ? (v + hop) % 40 : hop},${n}${v}`)),
    ].join("\n"),
  });
}

const waters = (count: number, heavy = "O") =>
  imported({
    molecules: Array.from(
      { length: count },
      (_, i) => `3\nid=w${i} energy=${Math.sin(i) + i}\n${heavy} 0 0 0.1\nH ${0.9 + i / 100} 0 0.1\nH -0.24 0.93 0.2\n`,
    ).join(""),
  });

let [plain, parent] = [] as unknown as [Imported, Parent];
beforeAll(async () => {
  plain = await communities();
  parent = await trained(plain, EXACT);
});

describe("the first loss is the stored model's", () => {
  it.each([{ kind: "full" }, { kind: "gas", parts: 4, batchSize: 4 }] as const)("under $kind", async (sampler) => {
    const { firstLoss } = await onward(parent, plain, { ...STILL, sampler });
    expect(firstLoss).toBeCloseTo(parent.result.metrics?.train?.loss ?? Number.NaN, 5);
    expect(firstLoss).toBeLessThan(parent.epochs()[0].metrics.train_loss / 2);
  });

  it("for molecules", async () => {
    const [dataset, sampler] = [await waters(12), { batchSize: 100 }];
    const model = { kind: "se3-transformer", layers: 1, degrees: 2, channels: 4, heads: 2 } as const;
    const first = await trained(dataset, { model, sampler });
    const { firstLoss } = await onward(first, dataset, { ...STILL, sampler });
    expect(firstLoss).toBeCloseTo(first.result.metrics?.train?.loss ?? Number.NaN, 5);

    const later = await onward(first, await waters(30), STILL);
    const head = (file: string) => readTensorFile(file).metadata["nodewise.head"];
    expect(head(later.modelFile)).toBe(head(first.modelFile));
    await expect(onward(first, await waters(12, "S"), STILL)).rejects.toMatchObject({ code: "new-element" });
  });

  it("and so are a link model's scores", async () => {
    const first = await trained(plain, { task: { kind: "link-prediction" } });
    const { result } = await onward(first, plain, STILL);
    expect(result.metrics?.test?.mrr).toBeCloseTo(first.result.metrics?.test?.mrr ?? Number.NaN, 6);
  });
});

describe("on a later version", () => {
  const given = { ...EXACT, split: { kind: "given" } } as const;

  it.each([
    ["classes", (v: number) => "abc"[v % 3], (v: number) => (v % 3 ? "abc"[v % 3] : "")],
    ["labels", (v: number) => ["a|b", "b", "c"][v % 3], (v: number) => ["", "b", "c"][v % 3]],
  ])("keeps the outputs of %s that are gone, and refuses new ones", async (_, all, fewer) => {
    const first = await trained(await ring(40, (v) => `${all(v)},${v % 3}.5`), given);
    const later = await onward(first, await ring(40, (v) => `${fewer(v)},${v % 3}.5`), STILL);
    expect(later.classes).toEqual(["a", "b", "c"]);
    expect(later.result.metrics?.train?.acc).toBeGreaterThan(0.9);
    const novel = await ring(40, (v) => `${v ? all(v) : "d"},${v % 3}.5`);
    await expect(onward(first, novel, STILL)).rejects.toMatchObject({ code: "new-class" });
  });

  it("keeps the columns' and the target's statistics", async () => {
    const first = await trained(await ring(40, (v) => `${v * 1.37},${v * 2.1}`), given);
    const later = await onward(first, await ring(60, (v) => `${v * 5.37},${v * 9.1}`), STILL);
    const [before, after] = [first, later].map(({ modelFile }) => readTensorFile(modelFile));
    expect(after.metadata["nodewise.head"]).toBe(before.metadata["nodewise.head"]);
    expect({ ...after.tensors, "nodewise.split": 0 }).toEqual({ ...before.tensors, "nodewise.split": 0 });
  });

  it("grows learned embeddings, and refuses other nodes", async () => {
    const label = (v: number) => "abc"[v % 3];
    const first = await trained(await ring(40, label, "label"), given);
    const later = await onward(first, await ring(50, label, "label"), { ...STILL, sampler: { kind: "full" } });
    expect(later.firstLoss).toBeCloseTo(first.result.metrics?.train?.loss ?? Number.NaN, 5);
    expect(readTensorFile(later.modelFile).tensors["nodewise.embeddings.node"].shape).toEqual([50, 64]);
    await expect(onward(first, await ring(50, label, "label", "m"))).rejects.toMatchObject({
      code: "embeddings-mismatch",
    });
  });

  it("grows a typed link model's embeddings", async () => {
    const buys = (users: number) =>
      Array.from({ length: 6 * users }, (_, e) => `u${Math.floor(e / 6)},i${(e * 7) % 25}`);
    const shop = (users: number) => imported({ "edges.user.buys.item": ["src,dst", ...buys(users)].join("\n") });
    const first = await trained(await shop(30), { task: { kind: "link-prediction" } });
    const later = await onward(first, await shop(35), STILL);
    const [before, after] = [first, later].map(
      ({ modelFile }) => readTensorFile(modelFile).tensors["nodewise.embeddings.user"],
    );
    expect(after.shape).toEqual([35, 16]);
    expect(after.values.slice(0, 30 * 16)).toEqual(before.values);
  });
});

it.each([
  { kind: "neighbor", batchSize: 32 },
  { kind: "gas", parts: 4, batchSize: 2 },
] as const)("resumes exactly under $kind, without the stored model", async (sampler) => {
  const request = { sampler, model: { dropout: 0.3 }, stop: { epochs: 4 } };
  const cut = start(planFrom(parent, plain, request).spec, plain, { modelFile: parent.modelFile, cancelAfterStep: 5 });
  await expect(cut.outcome).rejects.toThrow("cancelled");
  const resumed = await onward(parent, plain, request, { checkpointFile: cut.checkpoints.at(-1)?.file });
  expect(fileBits(resumed.modelFile)).toBe(fileBits((await onward(parent, plain, request)).modelFile));
});

it.each([
  [{ model: { hidden: 32 } }, "model.hidden cannot change: the weights of m@1 were trained with 16"],
  [{ model: { skip: true } }, "model.skip cannot change"],
  [{ task: { target: "x" } }, "task.target cannot change"],
  [{ features: { columns: ["x"] } }, "features.columns cannot change"],
])("refuses %j", (request, reason) => {
  expect(() => planFrom(parent, plain, request)).toThrow(reason);
});

it("takes its own spec as a request, and a preset for all but the architecture", () => {
  const { spec } = planFrom(parent, plain, { preset: "gas" });
  expect(spec).toMatchObject({ name: "m", from: "mdl_1", model: parent.spec.model, sampler: { kind: "gas" } });
  expect(spec.features).toEqual(parent.spec.features);
  expect(planFrom(parent, plain, spec).spec).toEqual(spec);
});
