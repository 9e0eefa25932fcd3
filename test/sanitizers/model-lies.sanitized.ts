// A model file with any one value of its metadata changed is refused with a 4xx, or else answers without a fault.
import path from "node:path";
import { expect, it } from "vitest";
import { readModelHeader } from "../../src/api/model-header.js";
import { growthRules } from "../../src/datasets/base/growth-rules.js";
import { readTensorFile, writeTensorFile } from "../../src/engine/storage/safetensors.js";
import { inspectModel, loadPredictor } from "../../src/jobs/runs/predict.js";
import { resolveQuestion } from "../../src/planning/question.js";
import type { TrainRequest } from "../../src/spec/job-request.js";
import { Problem } from "../../src/spec/problem.js";
import { importSource, newFolder, sourceOf } from "../datasets/uploads.js";
import { trained } from "../jobs/runs/in-process.js";

const lines = (count: number, line: (i: number) => string) =>
  Array.from({ length: count }, (_, i) => line(i)).join("\n");
const people = () =>
  sourceOf({
    nodes: `id,label,x,colour,born\n${lines(40, (v) => `n${v},c${v % 2},${v / 7},${"rgb"[v % 3]},2020-0${1 + (v % 9)}-11`)}`,
    edges: `src,dst\n${lines(90, (e) => `n${e % 40},n${(7 * e + (e >> 3) + 1) % 40}`)}`,
  });
const shop = () =>
  sourceOf({
    "nodes.item": `id,price\n${lines(20, (i) => `i${i},${i}`)}`,
    "edges.user.buys.item": `src,dst\n${lines(80, (e) => `u${e % 16},i${(e + (e >> 4)) % 20}`)}`,
  });
const waters = () =>
  sourceOf({ molecules: lines(12, (i) => `3\nenergy=${Math.sin(i)}\nO 0 0 0.1\nH 0.9${i} 0 0.1\nH -0.24 0.93 0.2`) });

const nodes = { nodes: ["n1", "new"], add: { nodes: [{ id: "new" }], edges: [{ src: "n1", dst: "new" }] } };
const positions = [0, 1].map((x) => [x, 0.1 * x, 0.2 * x]);
const molecules = { molecules: [{ elements: ["O", "H"], positions }] };

/** Each copy of `value` in which one part, at any depth, is changed or gone. */
function* lies(value, at: string): Generator<[string, unknown]> {
  const others =
    typeof value === "number" ? [-1, 0, value + 1, 0.5, 16_384, 2 ** 31] : typeof value === "string" ? ["ghost"] : [];
  if (Array.isArray(value)) others.push([], [...value, ...value]);
  for (const other of [undefined, null, ...others]) yield [`${at} = ${JSON.stringify(other)?.slice(0, 30)}`, other];
  if (!value || typeof value !== "object") return;
  for (const key of Object.keys(value)) {
    for (const [name, own] of lies(value[key], `${at}/${key}`))
      yield [name, Array.isArray(value) ? value.with(Number(key), own) : { ...value, [key]: own }];
  }
}

it.each<[string, typeof people, Partial<TrainRequest>, object]>([
  [
    "gat",
    people,
    { model: { kind: "gat", hidden: 2 }, task: { target: "label", threshold: 0.4 }, features: { degree: true } },
    nodes,
  ],
  ["gcnii", people, { model: { kind: "gcnii", hidden: 2, layers: 2 }, task: { target: "x" } }, nodes],
  ["links", shop, { model: { hidden: 2 }, task: { kind: "link-prediction" } }, { nodes: ["u1"], topK: 10_000 }],
  [
    "se3",
    waters,
    { model: { kind: "se3-transformer", layers: 1, degrees: 2, channels: 4, heads: 2 }, task: { target: "energy" } },
    molecules,
  ],
])("refuses or survives each lie in the file of a %s model", async (_, make, request, question) => {
  const source = make();
  const dataset = await importSource(source);
  const honest = readTensorFile((await trained(dataset, { ...request, stop: { steps: 1 } })).modelFile);
  const scratchFolder = newFolder();
  const rules = "add" in question ? growthRules(source, dataset.report) : undefined;
  const modelFile = path.join(scratchFolder, "model.safetensors");
  async function ask(metadata: Record<string, string>) {
    writeTensorFile(modelFile, { ...honest, metadata });
    const { spec } = readModelHeader(modelFile);
    await inspectModel(modelFile);
    const model = await loadPredictor({ modelFile, datasetFolder: dataset.folder, scratchFolder });
    try {
      return await model.predict({ ...resolveQuestion(spec.task, question), rules });
    } finally {
      model.dispose();
    }
  }
  for (const answer of await ask(honest.metadata)) expect(answer.error).toBeUndefined();

  const faults: string[] = [];
  for (const key of ["spec", "input", "head", "relations", "atoms"].map((own) => `nodewise.${own}`)) {
    for (const [lie, value] of key in honest.metadata ? lies(JSON.parse(honest.metadata[key]), key) : []) {
      // The other sections only steer training.
      if (/^nodewise\.spec\/(?!model|task|features)/.test(lie)) continue;
      await ask({ ...honest.metadata, [key]: JSON.stringify(value) }).catch((error) => {
        if (!(error instanceof Problem && error.status < 500)) faults.push(`${lie}: ${error.message}`);
      });
    }
  }
  expect(faults).toEqual([]);
});
