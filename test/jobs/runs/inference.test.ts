// Inference jobs and the predictor, on one trained model.
import fs from "node:fs";
import path from "node:path";
import * as tf from "@tensorflow/tfjs-core";
import { asyncBufferFromFile, parquetReadObjects } from "hyparquet";
import { beforeAll, describe, expect, it } from "vitest";
import { openNpy, readNpy } from "../../../src/datasets/arrays/npy.js";
import { readTensorFile, writeTensorFile } from "../../../src/engine/storage/safetensors.js";
import type { NodePredictor } from "../../../src/engine/tasks/node/predictor.js";
import { ensureOutput } from "../../../src/jobs/runs/output-formats.js";
import { loadPredictor } from "../../../src/jobs/runs/predict.js";
import { csvLine } from "../../../src/jobs/runs/text-file.js";
import { resolveInferenceSpec } from "../../../src/planning/inference.js";
import type { InferenceRequest } from "../../../src/spec/job-request.js";
import type { Prediction, PredictRequest } from "../../../src/spec/prediction.js";
import { type Imported, idsOf, imported, lines, newFolder } from "../../datasets/uploads.js";
import { expectWithin } from "../../engine/closeness.js";
import { COMMUNITY_NODES, communities, type RunOptions, start, trained } from "./in-process.js";

let graph: Imported;
let model: Awaited<ReturnType<typeof trained>>;
beforeAll(async () => {
  graph = await communities();
  model = await trained(graph, { stop: { epochs: 10 } });
});

async function inferred(request: Partial<InferenceRequest> = {}, dataset = graph, options?: RunOptions) {
  const facts = { id: "ds_1", name: "d", report: dataset.report };
  const { spec } = resolveInferenceSpec(
    { type: "inference", model: "m", ...request },
    { id: "m", spec: model.spec },
    facts,
  );
  const run = start(spec, dataset, { modelFile: model.modelFile, ...options });
  const { result } = await run.outcome;
  const predictions: Prediction[] = run.linesOf("output.jsonl").map((line) => JSON.parse(line));
  return { result, predictions, csv: run.linesOf("output.csv"), progress: run.progress, folder: run.outputFolder };
}

/** Checks that the predictor leaves no tensor and no file, whatever happens. */
async function predicted(request: PredictRequest, dataset = graph, modelFile = model.modelFile) {
  const [scratchFolder, before] = [newFolder(), tf.engine().state.numTensors];
  try {
    const predictor = (await loadPredictor({
      modelFile,
      datasetFolder: dataset.folder,
      scratchFolder,
    })) as NodePredictor;
    try {
      return predictor.predict(request);
    } finally {
      predictor.dispose();
    }
  } finally {
    expect([fs.readdirSync(scratchFolder), tf.engine().state.numTensors]).toEqual([[], before]);
  }
}

const numbersOf = (predictions: Prediction[]) =>
  predictions.flatMap(({ probabilities = {}, embedding = [] }) => [...Object.values(probabilities), ...embedding]);

describe("an inference job", () => {
  it("writes a row for every node, as JSON lines and as CSV", async () => {
    const { result, predictions, csv } = await inferred();
    expect(result.rows).toBe(COMMUNITY_NODES);
    expect(predictions).toEqual(await predicted({ nodes: idsOf(graph) }));
    expect(csv).toEqual([
      "id,label,probability_c0,probability_c1,probability_c2,error,unusual",
      ...predictions.map((own) => `${own.id},${own.label},${numbersOf([own])},,false`),
    ]);
  });

  it.each([false, true])("gives Parquet and npy on request (embeddings: %s)", async (embeddings) => {
    const nodes = ["=1+1", "n1", " @é\u2028", "n0"];
    const { predictions, csv, folder } = await inferred({ nodes, embeddings });
    expect([csv[1].slice(0, 6), csv[3].slice(0, 4)]).toEqual(["'=1+1,", "' @é"]);
    const [parquet, npy] = ["parquet", "npy"].map((format) => path.join(folder, `output.${format}`));
    expect(fs.existsSync(parquet)).toBe(false);
    await Promise.all([ensureOutput(folder, "parquet"), ensureOutput(folder, "parquet"), ensureOutput(folder, "npy")]);

    const rows = await parquetReadObjects({ file: await asyncBufferFromFile(parquet) });
    expect(rows.map(({ id }) => id)).toEqual(nodes);
    expect(rows[0]).toMatchObject({ label: null, error: "unknown-node" });
    expect([Object.keys(rows[1]).join(), Object.values(rows[1]).join()]).toEqual([csv[0], csv[2]]);

    const array = openNpy({ name: "output", path: npy });
    const numbers = ({ embedding, probabilities }: Prediction) =>
      embedding ?? (probabilities ? Object.values(probabilities) : Array(array.shape[1]).fill(Number.NaN));
    expect(array.shape).toEqual([4, embeddings ? 16 : 3]);
    expect([...readNpy(array)]).toEqual(predictions.flatMap(numbers).map(Math.fround));
  });

  it("writes the nodes asked for, in order, with embeddings and errors", async () => {
    const nodes = ["nope", ...Array.from({ length: 2100 }, (_, i) => `n${(7 * i) % COMMUNITY_NODES}`)];
    const { predictions, csv, progress } = await inferred({ nodes, embeddings: true });
    expect(predictions.map(({ id }) => id)).toEqual(nodes);
    expect(predictions[2100].embedding).toHaveLength(16);
    expect(csv[0]).toMatch(/probability_c2,embedding_0,.*,embedding_15,error,unusual$/);
    expect(csv[1]).toBe(`nope${",".repeat(21)}unknown-node,false`);
    expect(progress.at(-1)?.fraction).toBe(1);
  });

  it("gives the same answers on js", async () => {
    const js = await inferred({ embeddings: true, runtime: { backend: "js" } });
    expectWithin(numbersOf(js.predictions), numbersOf((await inferred({ embeddings: true })).predictions), 1e-5);
  });

  it("stops when it is cancelled", async () => {
    await expect(inferred({}, graph, { cancelAfterStep: 0 })).rejects.toThrow("cancelled");
  });

  it("quotes cells, and disarms those that a spreadsheet would run", () => {
    expect(csvLine(['a,"b"', "x\ny", "=1+1", "-1.5", "007", Number.NaN, -2])).toBe(
      `"a,""b""","x\ny",'=1+1,-1.5,007,,-2`,
    );
  });
});

describe("the predictor", () => {
  it("answers in the request's order, with an error for an unknown id alone", async () => {
    const answers = await predicted({ nodes: ["n41", "n03", "n3", "n41"] });
    const [[n41], [n3]] = [await predicted({ nodes: ["n41"] }), await predicted({ nodes: ["n3"] })];
    expect(answers).toEqual([n41, { id: "n03", error: { code: "unknown-node", detail: expect.any(String) } }, n3, n41]);
    expect(Object.keys(n41)).toEqual(["id", "label", "probabilities"]);
    expect(await predicted({ nodes: [] })).toEqual([]);
  });

  it("gives the same answers on a dataset with reordered columns and no labels", async () => {
    const request = { nodes: idsOf(graph), embeddings: true };
    expect(await predicted(request, await communities(["amount", "z", "id", "x", "y"]))).toEqual(
      await predicted(request),
    );
  });

  it("scales a node by the model's statistics, not by its dataset's", async () => {
    const answer = async (other: number) => {
      const nodes = lines(`id,x,y,z,amount / a,1,0,0.5,450 / b,1,1,1,${other}`);
      return predicted({ nodes: ["a", "b"] }, await imported({ nodes, edges: "src,dst\n" }));
    };
    const [usual, extreme] = [await answer(500), await answer(1e6)];
    expect(extreme[0]).toEqual(usual[0]);
    expect(extreme[1]).not.toEqual(usual[1]);
  });

  it("gives a one-layer model's input as its embedding, from sparse features too", async () => {
    const names = Array.from({ length: 40 }, (_, c) => `w${c}`);
    const rowOf = (v: number) => names.map((_, c) => Number(c === v));
    const nodes = [`id,label,${names}`, ...names.map((_, v) => `n${v},${v % 2},${rowOf(v)}`)].join("\n");
    const dataset = await imported({ nodes, edges: lines("src,dst / n0,n1") });
    expect(dataset.nodes.numbers[0].matrix.layout).toBe("sparse");
    const { modelFile } = await trained(dataset, { model: { layers: 1 } });
    expect((await predicted({ nodes: ["n7"], embeddings: true }, dataset, modelFile))[0].embedding).toEqual(rowOf(7));
  });

  it("refuses a reply of too many values", async () => {
    const request = { nodes: Array(600_000).fill("n1"), embeddings: true };
    await expect(predicted(request)).rejects.toMatchObject({ status: 413, code: "too-many-items" });
  });

  it("answers from a checkpoint as from its best model, before calibration", async () => {
    const { checkpoints, modelFile } = await trained(graph, { task: { calibrate: false, spreadResiduals: false } });
    const request = { nodes: idsOf(graph) };
    expect(await predicted(request, graph, checkpoints.at(-1)?.file)).toEqual(
      await predicted(request, graph, modelFile),
    );
  });

  it("refuses another node type, a missing column, a newer format and missing weights", async () => {
    await expect(predicted({ nodes: [], nodeType: "user" })).rejects.toMatchObject({ code: "unknown-node-type" });
    await expect(predicted({ nodes: [] }, await communities(["id", "x"]))).rejects.toMatchObject({
      code: "unknown-column",
    });
    const { metadata, tensors } = readTensorFile(model.modelFile);
    const file = path.join(newFolder(), "model");
    writeTensorFile(file, { metadata: { ...metadata, "nodewise.format": "99" }, tensors });
    await expect(predicted({ nodes: [] }, graph, file)).rejects.toMatchObject({ code: "unknown-model-format" });
    const { "layers.1.fc_self.node.bias": _, ...rest } = tensors;
    writeTensorFile(file, { metadata, tensors: rest });
    await expect(predicted({ nodes: [] }, graph, file)).rejects.toThrow(/"layers.1.fc_self.node.bias" of shape \[3\]/);
  });
});
