import fs from "node:fs";
import path from "node:path";
import zlib from "node:zlib";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { encodeStrings, splitBody } from "../../src/api/inference-protocol/binary.js";
import { askFor, chooseOutputs, describeOutputs } from "../../src/api/inference-protocol/outputs.js";
import { readElements, toQuestion } from "../../src/api/inference-protocol/request.js";
import { type RunningServer, startServer } from "../../src/api/server.js";
import { readSettings } from "../../src/cli/settings.js";
import { Predictor } from "../../src/jobs/predictor/predictor.js";
import { LIMITS } from "../../src/spec/limits.js";
import { Problem } from "../../src/spec/problem.js";
import { freshStorage, type Storage } from "../db/databases.js";
import { Client, communities, expectProblem, form } from "./client.js";
import { toTensors } from "./tensors.js";

const NONE = Buffer.alloc(0);
const nodes = (...data) => ({ name: "nodes", datatype: "BYTES", shape: [data.length], data });
const named = (...names) => names.map((name) => ({ name }));
const binary = (count, size, datatype = "BYTES") => ({
  name: "nodes",
  datatype,
  shape: [count],
  parameters: { binary_data_size: size },
});

describe("binary tensors", () => {
  const seeded = { seed: 10, numRuns: 300 };
  const ids = fc.array(fc.string({ unit: "binary", maxLength: 6 }), { maxLength: 6 });
  const read = (bytes, count, datatype?) => readElements(binary(count, bytes.length, datatype), bytes);

  it("have Triton's layout", () => {
    expect(encodeStrings(["a", "", "é"]).toString("hex")).toBe("01000000610000000002000000c3a9");
    expect(read(Buffer.from("ffffffffffffffff0100000000002000", "hex"), 2, "INT64")).toEqual([
      "-1",
      "9007199254740993",
    ]);
    expect(read(Buffer.from("ffffffff", "hex"), 1, "UINT32")).toEqual(["4294967295"]);
    expect(read(encodeStrings(["\uFEFFa"]), 1)).toEqual(["\uFEFFa"]);
    expect(() => read(Buffer.from("0100000061" + "01000000e9", "hex"), 2)).toThrow("Element 1 is not UTF-8");
    expect(() => read(Buffer.alloc(12), 2, "INT64")).toThrow("take 16 bytes, not 12");
  });

  it("carry any ids, and are refused when cut short or when a size lies", () => {
    const offBy = fc.integer({ min: -9, max: 9 }).filter((by) => by !== 0);
    const property = fc.property(ids, offBy, (sent, by) => {
      const bytes = encodeStrings(sent);
      const head = Buffer.from(JSON.stringify(binary(sent.length, bytes.length)));
      const receive = (body, length) => {
        const { json, tail } = splitBody(body, length);
        return readElements(json, tail);
      };
      const body = Buffer.concat([head, bytes]);
      expect(receive(body, head.length)).toEqual(sent);
      expect(() => receive(body, head.length + by)).toThrow(Problem);
      expect(() => receive(body.subarray(0, -Math.abs(by)), head.length)).toThrow(Problem);
      expect(() => readElements(binary(sent.length, bytes.length + by), bytes)).toThrow(Problem);
      if (sent.length + by >= 0) expect(() => read(bytes, sent.length + by)).toThrow(Problem);
      if (sent.length > 0) expect(() => read(bytes.subarray(0, -Math.abs(by)), sent.length)).toThrow(Problem);
    });
    fc.assert(property, seeded);
  });

  it("are read exactly or refused, whichever byte is damaged", () => {
    const property = fc.property(ids, fc.nat(), fc.nat(255), (sent, at, value) => {
      const bytes = encodeStrings(["n1", ...sent]);
      bytes[at % bytes.length] = value;
      let received: string[];
      try {
        received = read(bytes, sent.length + 1);
      } catch (error) {
        return void expect(error).toMatchObject({ status: 400, code: "invalid-tensor" });
      }
      expect(encodeStrings(received)).toEqual(bytes);
    });
    fc.assert(property, seeded);
  });
});

describe("tensors of each task", () => {
  const model = (kind, classes = []) => ({
    spec: { task: { kind, relation: ["u", "buys", "i"] } },
    classes,
    valueType: "FP32",
  });
  const link = model("link-prediction");
  const tensors = async (own, request, predictions) =>
    Object.fromEntries(
      (await toTensors(own, chooseOutputs(own, { inputs: [nodes()], ...request }), predictions)).outputs.map(
        ({ name, shape, data }) => [name, [shape, data]],
      ),
    );

  it("keep the model's order of classes and targets, and join labels", async () => {
    expect(await tensors(model("node-regression", ["10", "2"]), {}, [{ values: { 2: 0.5, 10: 7 } }])).toEqual({
      values: [
        [1, 2],
        [7, 0.5],
      ],
    });
    const predictions = [
      { labels: ["b", "a"], probabilities: { a: 0.6, b: 0.9 } },
      { labels: [], probabilities: { a: 0.1, b: 0.2 } },
    ];
    expect(await tensors(model("node-classification", ["b", "a"]), {}, predictions)).toEqual({
      label: [[2], ["b|a", ""]],
      probabilities: [
        [2, 2],
        [0.9, 0.6, 0.2, 0.1],
      ],
    });
  });

  it("add intervals and sets to a request with a coverage", async () => {
    const request = { parameters: { coverage: 0.9 } };
    const values = model("node-regression", ["y"]);
    const { low, high } = await tensors(values, request, [{ values: { y: 2 }, intervals: { y: [1, 4] } }]);
    expect([low[1], high[1]]).toEqual([[1], [4]]);
    expect((await tensors(model("node-classification", ["a", "b"]), request, [{ set: ["b", "a"] }])).set[1]).toEqual([
      "b|a",
    ]);
    await expect(tensors(values, { outputs: [{ name: "low" }] }, [])).rejects.toThrow('needs the parameter "coverage"');
  });

  it("pad a link model's short lists, and score its pairs", async () => {
    const top = [
      { id: "i1", score: 2 },
      { id: "i2", score: 0 },
    ];
    expect(await tensors(link, {}, [{ top: top.slice(1) }, { top }])).toEqual({
      top_ids: [
        [2, 2],
        ["i2", "", "i1", "i2"],
      ],
      top_scores: [
        [2, 2],
        [0, null, 2, 0],
      ],
    });
    const inputs = [
      {
        name: "pairs",
        datatype: "INT32",
        shape: [2, 2],
        data: [
          [1, 2],
          [3, 4],
        ],
      },
    ];
    expect(toQuestion(link.spec.task, { inputs }, NONE)).toEqual({
      pairs: [
        ["1", "2"],
        ["3", "4"],
      ],
    });
    expect(await tensors(link, { inputs }, [{ score: 1 }, { score: -1 }])).toEqual({ score: [[2], [1, -1]] });
    await expect(tensors(link, { outputs: named("score") }, [])).rejects.toThrow('no output "score" for "nodes"');
  });

  it("give each binary tensor's size before its bytes", async () => {
    const chosen = chooseOutputs(link, { inputs: [nodes()], parameters: { binary_data_output: true } });
    const top = [
      { id: "é", score: 2 },
      { id: "ab", score: 1 },
    ];
    const { outputs, blobs } = await toTensors(link, chosen, [{ top: top.slice(1) }, { top }]);
    expect(blobs[0].toString("hex")).toBe("020000006162" + "00000000" + "02000000c3a9" + "020000006162");
    expect(blobs[1]).toEqual(Buffer.from(Float32Array.of(1, Number.NaN, 2, 1).buffer));
    expect(outputs.map(({ parameters }) => parameters.binary_data_size)).toEqual([22, 16]);
  });

  it("take filters as JSON text, and mark the fallbacks", async () => {
    const filters = { candidates: ["i1"], exclude: [], where: { stock: { above: 0 } } };
    const texts = Object.fromEntries(Object.entries(filters).map(([name, value]) => [name, JSON.stringify(value)]));
    const request = { inputs: [nodes("u", "v")], parameters: { ...texts, unknown: "popular" } };
    expect(toQuestion(link.spec.task, request, NONE)).toEqual({ nodes: ["u", "v"], ...filters, unknown: "popular" });
    expect(() => toQuestion(link.spec.task, { ...request, parameters: { exclude: "{}" } }, NONE)).toThrow(/exclude/);
    const predictions = [{ top: [] }, { top: [], fallback: true }];
    expect((await tensors(link, request, predictions)).fallback).toEqual([[2], [0, 1]]);
  });

  it("rank partners beside embeddings only when both are asked for", () => {
    const ask = (...names) => askFor(link, chooseOutputs(link, { inputs: [nodes()], outputs: named(...names) }), {});
    expect(ask("embedding")).toEqual({ embeddings: true });
    expect(ask("embedding", "top_ids")).toEqual({ embeddings: true, topK: 10 });
  });

  it("take edges as JSON text, and a time to read them at", () => {
    const edge = { src: "a", dst: "b", values: { amount: 5 } };
    const request = { inputs: [{ ...nodes(JSON.stringify(edge)), name: "edges" }], parameters: { asOf: "2024-03-01" } };
    expect(toQuestion({ kind: "edge-classification" }, request, NONE)).toEqual({ edges: [edge], asOf: "2024-03-01" });
  });

  it("take molecules as JSON text", () => {
    const own = model("graph-regression", ["homo"]);
    const ask = (one) => toQuestion(own.spec.task, { inputs: [{ ...nodes(one), name: "molecules" }] }, NONE);
    const atom = { elements: ["O"], positions: [[0, 0, 0]] };
    expect(ask(JSON.stringify(atom))).toEqual({ molecules: [atom] });
    expect(() => ask("CCO")).toThrow("Molecule 0 is not valid JSON");
    expect(() => ask('{"bonds":[]}')).toThrow('"inputs.0.data.0.elements" is required');
    expect(describeOutputs(own)[0]).toEqual({ name: "values", datatype: "FP32", shape: [-1, 1] });
  });
});

describe("over HTTP", () => {
  const INFER = "/oip/v2/models/served/infer";
  let storage: Storage;
  let server: RunningServer;
  let client: Client;
  const infer = (json, route = INFER) => client.request("POST", route, { json });

  beforeAll(async () => {
    storage = await freshStorage("embedded");
    server = await startServer(readSettings({ port: "0", "data-dir": storage.dataDir, "log-level": "silent" }, {}));
    client = new Client(server.url);
    await client.ok("POST", "/v1/datasets", { body: form({ name: "served", ...communities(30) }) });
    await client.run({ dataset: "served", seed: 0, stop: { steps: 2 }, baselines: false });
  });

  afterAll(async () => {
    await server.close();
    await storage.dispose();
  });

  it("describes the server and a model", async () => {
    expect(await client.ok("GET", "/oip/v2")).toMatchObject({
      extensions: expect.arrayContaining(["binary_tensor_data"]),
    });
    expect(await client.ok("GET", "/oip/v2/health/live")).toEqual({ live: true });
    expect(await client.ok("GET", "/oip/v2/health/ready")).toEqual({ ready: true });
    expect(await client.ok("GET", "/oip/v2/models/served/versions/1/ready")).toEqual({ name: "served", ready: true });
    const { versions, inputs, outputs } = await client.ok("GET", "/oip/v2/models/served");
    expect([versions, inputs]).toEqual([["1"], [{ name: "nodes", datatype: "BYTES", shape: [-1] }]]);
    expect(outputs[1]).toEqual({ name: "probabilities", datatype: "FP32", shape: [-1, 3] });
  });

  it.each([
    ["FP32", 0],
    ["FP64", 1_700_000_000],
  ])("says %s in the metadata and the replies of a target near %d", async (datatype, base) => {
    const nodeRows = Array.from({ length: 30 }, (_, v) => `n${v},${base + 3 * v}.25,${v}`);
    const parts = { name: datatype, nodes: ["id,amount,x", ...nodeRows], edges: communities(30).edges };
    await client.ok("POST", "/v1/datasets", { body: form(parts) });
    const task = { kind: "node-regression", target: "amount" };
    await client.run({ dataset: datatype, task, stop: { steps: 2 }, baselines: false });
    const described = await client.ok("GET", `/oip/v2/models/${datatype}`);
    const answered = await infer({ inputs: [nodes("n1")] }, `/oip/v2/models/${datatype}/infer`);
    expect([described.outputs[0], answered.body.outputs[0]]).toMatchObject([{ datatype }, { datatype }]);
  });

  it("answers as predict does, in JSON and in bytes", async () => {
    const json = { nodes: ["n2", "n1"], embeddings: true };
    const { predictions } = await client.ok("POST", "/v1/models/served/predict", { json });
    const labels = predictions.map(({ label }) => label);
    const odds = predictions.flatMap(({ probabilities: { x, y, z } }) => [x, y, z]);
    const plain = await infer({ id: "é", inputs: [nodes("n2", "n1")], parameters: { embeddings: true } });
    expect(plain.body).toMatchObject({ id: "é", model_name: "served", model_version: "1" });
    expect(plain.body.outputs.map(({ data }) => data)).toEqual([labels, odds, predictions.flatMap((p) => p.embedding)]);

    const outputs = [
      { name: "probabilities" },
      { name: "classes", parameters: { binary_data: false } },
      { name: "label" },
    ];
    const parameters = { binary_data_output: true };
    const head = Buffer.from(JSON.stringify({ id: "é", inputs: [binary(2, 12)], outputs, parameters }));
    const reply = await client.request("POST", INFER, {
      body: zlib.gzipSync(Buffer.concat([head, encodeStrings(json.nodes)])),
      headers: { "content-encoding": "gzip", "inference-header-content-length": String(head.length) },
    });
    const { json: answer, tail } = splitBody(reply.bytes, Number(reply.headers.get("inference-header-content-length")));
    expect(answer.outputs.map((one) => one.data ?? one.parameters.binary_data_size)).toEqual([24, [..."xyz"], 10]);
    expect(odds.map((_, i) => tail.readFloatLE(4 * i))).toEqual(odds.map(Math.fround));
    expect(tail.subarray(24)).toEqual(encodeStrings(labels));
  });

  it("finds a version by its alias, and scores a node that the request adds", async () => {
    await client.ok("PUT", "/v1/models/served/aliases/prod", { json: { version: 1 } });
    const add = { nodes: [{ id: "new", values: { a: 1, b: 0, c: 0 } }], edges: [{ src: "n3", dst: "new" }] };
    const { predictions } = await client.ok("POST", "/v1/models/served/predict", { json: { nodes: ["new"], add } });
    const json = { inputs: [nodes("new")], parameters: { add: JSON.stringify(add) } };
    expect((await infer(json, "/oip/v2/models/served/versions/prod/infer")).body).toMatchObject({
      model_version: "1",
      outputs: [{ data: [predictions[0].label] }, { data: Object.values(predictions[0].probabilities) }],
    });
  });

  it("fails on an unknown id, unless the client reads errors", async () => {
    const inputs = [nodes("n1", "ghost")];
    expectProblem(await infer({ inputs }), 422, "unknown-node", "1 of 2", 'Item 1 ("ghost")', '"error"');
    const { body } = await infer({ inputs, outputs: named("label", "probabilities", "error") });
    const [label, odds, error] = body.outputs.map(({ data }) => data);
    expect([label[1], odds.slice(3), error[0]]).toEqual(["", [null, null, null], ""]);
    expect(label[0] + error[1]).toMatch(/^[xyz]unknown-node: /);
    expect((await infer({ inputs: [nodes()] })).body.outputs.map(({ shape }) => shape)).toEqual([[0], [0, 3]]);
  });

  it("gives every refusal an error that the protocol's clients show", async () => {
    const inputs = [nodes("n1")];
    const changed = (fields) => infer({ inputs: [{ ...inputs[0], ...fields }] });
    const sent = (body, headers) => client.request("POST", INFER, { body, headers });
    const oversized = zlib.deflateSync(Buffer.alloc(LIMITS.jsonBodyBytes + 1), { level: 1 });
    for (const [reply, status, code, words] of [
      [await infer({ inputs }, "/oip/v2/models/served/versions/9/infer"), 404, "model-not-found", "served@9"],
      [await client.request("GET", "/oip/v2/models/served/config"), 404, "route-not-found", "/config"],
      [await infer({ inputs, parameters: { dataset: "other" } }), 404, "dataset-not-found", "other"],
      [await infer({ inputs, parameters: { topk: 3 } }), 400, "unknown-field", '"topK"'],
      [await infer({ inputs, parameters: { topK: 3 } }), 422, "task-mismatch", "topK"],
      [await infer({ inputs, outputs: named("labels") }), 400, "invalid-tensor", "label, probabilities"],
      [await infer({ inputs, outputs: named("label", "label") }), 400, "invalid-tensor", "twice"],
      [await changed({ name: "input0" }), 400, "invalid-tensor", '"nodes"'],
      [await changed({ shape: [2] }), 400, "invalid-tensor", "takes 2 elements"],
      [await changed({ shape: [1, 2] }), 400, "invalid-tensor", "[n] or [n, 1]"],
      [await changed({ shape: [2 ** 40] }), 413, "too-many-items", "several calls"],
      [await changed({ data: [1] }), 400, "invalid-tensor", "not a string"],
      [await changed({ datatype: "INT64", data: [2 ** 53] }), 400, "invalid-tensor", "2^53"],
      [await changed({ data: undefined }), 400, "invalid-tensor", "either"],
      [await sent(undefined, {}), 400, "invalid-json", "The body"],
      [await sent("{}", { "inference-header-content-length": "x" }), 400, "invalid-field", "header"],
      [await sent("{}", { "content-encoding": "gzip" }), 400, "invalid-encoding", "gzip"],
      [await sent("{}", { "content-encoding": "br" }), 415, "unsupported-media-type", "gzip"],
      [await sent(oversized, { "content-encoding": "deflate" }), 413, "body-too-large", "inflated"],
      [await sent("{}", { origin: "http://other.example" }), 403, "foreign-origin", "other.example"],
    ]) {
      expectProblem(reply, status, code, words);
      expect(reply.body.error).toBe(reply.body.detail);
    }
    const { headers } = await sent("{}", { accept: "application/json, application/problem+json" });
    expect(headers.get("content-type")).toContain("application/problem+json");
  });

  it("answers as the native route does when the reply is too long to hold", async () => {
    const ids = Array.from({ length: 6000 }, (_, i) => `n${i % 30}`);
    const native = await client.request("POST", "/v1/models/served/predict", {
      json: { nodes: ids, embeddings: true },
    });
    const reply = await infer({ inputs: [nodes(...ids)], outputs: named("embedding", "label") });
    for (const { headers } of [native, reply]) expect(headers.get("transfer-encoding")).toBe("chunked");
    const { predictions } = native.body;
    expect(predictions.map(({ id }) => id).join()).toBe(ids.join());
    expect(reply.body.outputs[0].data.join()).toBe(predictions.flatMap(({ embedding }) => embedding).join());
    expect(reply.body.outputs[1].data.join()).toBe(predictions.map(({ label }) => label).join());
  });

  it("says that a dataset is gone if another server deletes it under a question, and damaged only if it stands", async () => {
    const upload = (name) => client.ok("POST", "/v1/datasets", { body: form({ name, ...communities(30) }) });
    const [deleted, damaged] = await Promise.all([upload("deleted"), upload("damaged")]);
    const ask = ({ id }) => infer({ inputs: [nodes("n1")], parameters: { dataset: id } });
    const { pieces } = Predictor.prototype;
    // This server's predictor would not be told.
    vi.spyOn(Predictor.prototype, "forget").mockResolvedValueOnce();
    vi.spyOn(Predictor.prototype, "pieces").mockImplementationOnce(async function* (...asked) {
      await client.ok("DELETE", `/v1/datasets/${deleted.id}`);
      yield* pieces.apply(this, asked);
    });
    expectProblem(await ask(deleted).finally(() => vi.restoreAllMocks()), 404, "dataset-not-found", deleted.id);
    fs.rmSync(path.join(storage.dataDir, "datasets", damaged.id), { recursive: true });
    const { detail } = expectProblem(await ask(damaged), 500, "damaged-data", "backup");
    expect(detail).not.toContain(storage.dataDir);
  });
});
