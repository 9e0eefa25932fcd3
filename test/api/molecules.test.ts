import fs from "node:fs";
import { afterAll, beforeAll, expect, it } from "vitest";
import { type RunningServer, startServer } from "../../src/api/server.js";
import { readSettings } from "../../src/cli/settings.js";
import type { Job } from "../../src/spec/job-reply.js";
import type { MoleculeRequest, Prediction } from "../../src/spec/prediction.js";
import { freshStorage, type Storage } from "../db/databases.js";
import { Client, communities, expectProblem, form } from "./client.js";

const ENERGIES: Record<string, number> = { H: -0.5, C: -37.8, O: -75.1 };
const SE3 = { kind: "se3-transformer", layers: 1, degrees: 2, channels: 8, heads: 2 };

/** A twisted chain of 4 to 10 atoms. */
function chain(m: number): MoleculeRequest & { id: string } {
  const elements = Array.from({ length: 4 + (m % 7) }, (_, a) =>
    a === 0 && m % 3 === 0 ? "H" : (m >> a) & 1 ? "O" : "C",
  );
  const round = (value: number): number => Number(value.toFixed(3));
  return {
    id: `m${m}`,
    elements,
    positions: elements.map((_, a) => [1.1 * a, 0.5 * Math.cos(2 * a), 0.5 * Math.sin(2 * a)].map(round)),
  };
}
const energy = ({ elements }: MoleculeRequest): number => elements.reduce((sum, symbol) => sum + ENERGIES[symbol], 0);
const xyz = ({ id, elements, positions }: MoleculeRequest): string[] => [
  String(elements.length),
  `${id}`,
  ...elements.map((symbol, a) => `${symbol} ${positions[a].join(" ")}`),
];

const chains = Array.from({ length: 50 }, (_, m) => chain(m));
const bent = {
  id: "bent",
  elements: [..."CCCC"],
  positions: [
    [0, 0, 0],
    [1.299, 0.75, 0],
    [2.598, 0, 0],
    [3.897, 0.75, 0],
  ],
};
let storage: Storage;
let server: RunningServer;
let client: Client;
let trained: Job;

const predict = async (json: object, model = "se3"): Promise<Prediction[]> =>
  (await client.ok<{ predictions: Prediction[] }>("POST", `/v1/models/${model}/predict`, { json })).predictions;
const plan = (json: object) => client.request("POST", "/v1/jobs?dryRun=true", { json });

beforeAll(async () => {
  storage = await freshStorage("embedded");
  server = await startServer(readSettings({ port: "0", "data-dir": storage.dataDir, "log-level": "silent" }, {}));
  client = new Client(server.url);
  const properties = [
    "id,energy,noise,size",
    ...chains.map(
      (one, m) =>
        `${one.id},${energy(one)},${m % 9 === 0 ? "" : Math.sin(m * m)},${one.elements.filter((symbol) => symbol !== "H").length > 6 ? "long" : "short"}`,
    ),
  ];
  const uploads = [
    { name: "chains", molecules: chains.flatMap(xyz), properties },
    { name: "drawn", molecules: [chains[0], bent].flatMap(xyz), properties: ["id,y", "m0,0.5", "bent,1.5"] },
    { name: "graph", ...communities(30) },
  ];
  await Promise.all(uploads.map((parts) => client.ok("POST", "/v1/datasets", { body: form(parts) })));
  const task = { target: ["energy", "noise"] };
  trained = await client.run({
    dataset: "chains",
    name: "se3",
    seed: 0,
    task,
    model: SE3,
    stop: { epochs: 2 },
    optimizer: { schedule: "constant" },
  });
});

afterAll(async () => {
  await server.close();
  await storage.dispose();
});

it("takes a sum over atoms out of the targets that are one, and splits without overlap (M5, R6)", async () => {
  expect(trained.error).toBeNull();
  expect(trained.result?.metrics?.test?.["mae/energy"]).toBeLessThan(1e-3);
  const { bytes } = await client.request("GET", "/v1/models/se3/weights");
  const header = JSON.parse(bytes.subarray(8, 8 + bytes.readUInt32LE()).toString());
  expect(JSON.parse(header.__metadata__["nodewise.atoms"])).toEqual({
    elements: [1, 6, 8],
    shape: { hydrogens: true, charges: false, freeValences: true },
    offsets: [{ 1: expect.closeTo(-0.5, 3), 6: expect.closeTo(-37.8, 3), 8: expect.closeTo(-75.1, 3) }, null],
  });
  const rows = (await client.request("GET", `/v1/jobs/${trained.id}/split`)).text.trim().split("\n").slice(1);
  expect(rows.map((row) => row.split(",")[0]).sort()).toEqual(chains.map(({ id }) => id).sort());
});

it("answers a lone atom and a salt alike alone and in a batch (M3)", async () => {
  const atom = { elements: ["O"], positions: [[0, 0, 0]], bonds: [] };
  const salt = {
    elements: [..."COO"],
    positions: [
      [0, 0, 0],
      [1.2, 0, 0],
      [5, 4, 3],
    ],
    bonds: [[0, 1, 2]],
  };
  const together = await predict({ molecules: [atom, salt, chains[5]] });
  for (const [i, molecule] of [atom, salt].entries()) {
    const [{ values }] = await predict({ molecules: [molecule] });
    expect(values?.energy).toBeCloseTo(energy(molecule), 2);
    expect(values?.noise).toBeCloseTo(together[i].values?.noise ?? Number.NaN, 5);
  }
});

it("gives an error to the bad molecule only (M4, M6)", async () => {
  const pair = {
    elements: ["C", "O"],
    positions: [
      [0, 0, 0],
      [1.2, 0, 0],
    ],
  };
  const molecules = [
    {
      ...pair,
      positions: [
        [1, 1, 1],
        [1, 1, 1],
      ],
    },
    bent,
    { ...pair, elements: ["C", "Br"] },
    { ...pair, elements: ["C", "Qq"] },
    { ...pair, bonds: [[0, 2, 1]] },
    pair,
  ];
  expect((await predict({ molecules })).map(({ error }) => error?.code)).toEqual([
    "no-geometry",
    "no-geometry",
    "unknown-element",
    "invalid-molecule",
    "invalid-molecule",
    undefined,
  ]);
});

it("shows a model's threshold, and takes another with a coverage, in JSON, a file and the protocol", async () => {
  const { result } = await client.run({
    dataset: "chains",
    name: "sized",
    seed: 0,
    task: { target: "size", threshold: { recall: 0.5 } },
    split: { kind: "random", val: { count: 15 } },
    model: { kind: "gin", hidden: 8, layers: 1 },
    stop: { epochs: 1 },
    baselines: false,
  });
  const { validation, ...threshold } = result.threshold;
  expect(validation.recall).toBeGreaterThanOrEqual(0.5);
  expect((await client.ok("GET", "/v1/models/sized")).threshold).toEqual(threshold);

  const some = chains.slice(0, 7);
  const answers = await predict({ molecules: some, coverage: 0.8, threshold: 1e-9 }, "sized");
  for (const answer of answers)
    expect(answer).toMatchObject({ label: threshold.class, set: expect.arrayContaining([threshold.class]) });
  const body = form({ molecules: some.flatMap(xyz), coverage: "0.8", threshold: "1e-9" });
  const { predictions } = await client.ok("POST", "/v1/models/sized/predict", { body });
  expect(predictions).toMatchObject(answers.map(({ label, set }) => ({ label, set })));

  const goal = { recall: 1 };
  const recalled = await predict({ nodes: ["m0", "m6"], coverage: 0.8, threshold: goal }, "sized");
  const inputs = [{ name: "nodes", datatype: "BYTES", shape: [2], data: ["m0", "m6"] }];
  const json = { inputs, parameters: { coverage: 0.8, threshold: JSON.stringify(goal) } };
  expect((await client.ok("POST", "/oip/v2/models/sized/infer", { json })).outputs).toMatchObject([
    { data: recalled.map(({ label }) => label) },
    { name: "probabilities" },
    { name: "set", data: recalled.map(({ set }) => set.join("|")) },
  ]);
  const refused = await client.request("POST", "/v1/models/sized/predict", { json: { nodes: ["m0"], coverage: 0.99 } });
  expectProblem(refused, 422, "too-few-examples", "99 validation examples", "at most 0.9375");
});

it("agrees between JSON, a file, ids and an inference job", async () => {
  const some = chains.slice(0, 4);
  const expected = (await predict({ molecules: some, embeddings: true })).map(({ id, values, embedding }) => ({
    id,
    values: {
      energy: expect.closeTo(values?.energy ?? Number.NaN, 3),
      noise: expect.closeTo(values?.noise ?? Number.NaN, 5),
    },
    embedding: embedding?.map((value) => expect.closeTo(value, 4)),
  }));
  expect(expected[0].embedding).toHaveLength(16);
  const body = form({ molecules: [...some.flatMap(xyz), "1", "broken", "C 0 0 x"], embeddings: "true" });
  const { predictions } = await client.ok("POST", "/v1/models/se3/predict", { body });
  expect(predictions).toMatchObject([...expected, { error: { code: "invalid-molecule" } }]);
  const scratch = `${storage.dataDir}/scratch`;
  expect(fs.readdirSync(scratch).filter((name) => fs.existsSync(`${scratch}/${name}/molecules`))).toEqual([]);
  expect(await predict({ nodes: [...some.map(({ id }) => id), "ghost"], embeddings: true })).toMatchObject([
    ...expected,
    { error: { code: "unknown-node" } },
  ]);
  const job = await client.run({ type: "inference", model: "se3", embeddings: true });
  const lines = (await client.request("GET", `/v1/jobs/${job.id}/output`)).text.trim().split("\n");
  expect(lines).toHaveLength(50);
  expect(lines.slice(0, 4).map((line) => JSON.parse(line))).toEqual(expected);
});

it("resumes to the scores of a run that never stopped, which precomputed bases do not change", async () => {
  const stop = { epochs: 3 };
  const [resumed, whole] = await Promise.all([
    client.ok<Job>("POST", `/v1/jobs/${trained.id}/resume?wait=60`, { json: { stop } }),
    client.run({ ...trained.spec, name: "whole", stop, runtime: { precomputeBases: true } }),
  ]);
  expect([resumed.status, resumed.result?.steps]).toEqual(["succeeded", 6]);
  expect(resumed.result?.metrics).toEqual(whole.result?.metrics);
});

it("classifies with a model of bonds, which takes drawings", async () => {
  const model = { kind: "pna", layers: 2, hidden: 8, pooling: "sum" };
  const job = await client.run({
    dataset: "chains",
    name: "pna",
    seed: 0,
    task: { target: "size" },
    model,
    stop: { epochs: 60 },
    optimizer: { learningRate: 0.01 },
    checkpoint: { keep: "last" },
  });
  expect(job).toMatchObject({ status: "succeeded", spec: { task: { kind: "graph-classification" } } });
  expect(job.result?.metrics?.train?.acc).toBeGreaterThan(0.85);
  expect((await predict({ molecules: [bent] }, "pna"))[0].label).toMatch(/long|short/);
});

it("answers alike for SMILES, a table of them, stored ids and JSON without positions", async () => {
  const smiles = [
    "CCO",
    "C#N",
    "CC(=O)[O-]",
    "F/C=C\\F",
    "c1ccccc1",
    "CCN",
    "CCCl",
    "CCCO",
    "CCCN",
    "C1CC1",
    "NO",
    "CO",
  ];
  const molecules = ["id,smiles,y", ...smiles.map((text, i) => `s${i},${text},${i + 0.5}`)];
  await client.ok("POST", "/v1/datasets", { body: form({ name: "assay", molecules }) });
  await client.run({
    dataset: "assay",
    name: "assay",
    seed: 0,
    split: { kind: "random" },
    model: { hidden: 8 },
    stop: { epochs: 1 },
  });
  const [broken, ...answers] = await predict({ smiles: ["C1CC", ...smiles] }, "assay");
  expect(broken).toMatchObject({ id: "C1CC", error: { code: "invalid-molecule" } });
  expect(answers.map(({ id }) => id)).toEqual(smiles);
  const values = answers.map((answer) => ({ y: expect.closeTo(answer.values?.y ?? Number.NaN, 4) }));
  const rows = smiles.map((text, i) => ({ ...answers[i], id: `s${i}`, smiles: text, values: values[i] }));
  expect(await predict({ nodes: rows.map(({ id }) => id) }, "assay")).toEqual(rows);
  const body = form({ molecules: [...molecules, "bad,C1CC,"] });
  const { predictions } = await client.ok("POST", "/v1/models/assay/predict", { body });
  expect(predictions).toMatchObject([...rows, { id: "bad", error: { code: "invalid-molecule" } }]);
  const { explanations } = await client.ok("POST", "/v1/models/assay/explain", {
    body: form({ molecules: ["smiles", "[Na+].[O-]CC"] }),
  });
  expect(explanations[0].atoms.map(({ element, index }) => element + index).sort()).toEqual(["C2", "C3", "O1"]);

  const acetate = {
    elements: [..."CCOO"],
    bonds: [
      [0, 1, 1],
      [1, 2, 2],
      [1, 3, 1],
    ],
    charges: [0, 0, 0, -1],
  };
  const given = await predict(
    { molecules: [acetate, { ...acetate, charges: [-1] }, { elements: [..."CO"] }] },
    "assay",
  );
  expect(given).toMatchObject([{ values: values[2] }, ...Array(2).fill({ error: { code: "invalid-molecule" } })]);
  expect((await predict({ molecules: [acetate] }))[0].error?.code).toBe("no-geometry");

  const inputs = [{ name: "smiles", datatype: "BYTES", shape: [1], data: ["OCC"] }];
  const { outputs } = await client.ok("POST", "/oip/v2/models/assay/infer", { json: { inputs } });
  expect(outputs).toMatchObject([{ data: [values[0].y] }]);
  const job = await client.run({ type: "inference", model: "assay" });
  const csv = (await client.request("GET", `/v1/jobs/${job.id}/output?format=csv`)).text.trim().split("\n");
  expect(csv.map((line) => line.split(",")[1])).toEqual(["smiles", ...smiles]);
});

it("chooses a model that suits the molecules, and refuses what cannot work", async () => {
  const task = { target: "noise" };
  expect((await plan({ dataset: "chains", task })).body).toMatchObject({
    spec: { task: { kind: "graph-regression", metric: "mae" }, model: { kind: "se3-transformer", layers: 3 } },
    warnings: [expect.stringContaining("in minutes")],
  });
  expect((await plan({ dataset: "chains", task: { target: "energy" }, preset: "se3-qm9" })).body).toMatchObject({
    spec: {
      model: { layers: 7, degrees: 4 },
      sampler: { batchSize: 240 },
      split: { train: { fraction: 0.764 }, seed: 0 },
    },
    estimate: { stepsPerEpoch: 1 },
  });
  expect((await plan({ dataset: "drawn" })).body).toMatchObject({ spec: { model: { kind: "dmpnn" } } });
  expectProblem(await plan({ dataset: "drawn", model: SE3 }), 422, "no-geometry", "bent");
  expectProblem(await plan({ dataset: "chains", task, model: { ...SE3, heads: 3 } }), 422, "heads-mismatch");
  expectProblem(await plan({ dataset: "chains", task: { ...task, kind: "node-regression" } }), 422, "task-mismatch");
  expectProblem(await plan({ dataset: "chains", type: "profile" }), 422, "task-mismatch");
  expectProblem(await plan({ dataset: "graph", task: { kind: "graph-regression" } }), 422, "task-mismatch");
  expectProblem(await plan({ dataset: "graph", model: SE3 }), 422, "needs-molecules");
  expectProblem(await plan({ dataset: "graph", preset: "se3-qm9" }), 422, "preset-mismatch");
  expectProblem(await plan({ dataset: "graph", type: "inference", model: "se3" }), 422, "task-mismatch");
});
