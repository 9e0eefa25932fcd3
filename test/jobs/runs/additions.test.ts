// The oracle for `add` is an exact pass over an upload that has the same rows.

import * as tf from "@tensorflow/tfjs-core";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { growthRules } from "../../../src/datasets/base/growth-rules.js";
import { openDataset } from "../../../src/datasets/store/open.js";
import { readTensorFile } from "../../../src/engine/storage/safetensors.js";
import { predictNodes } from "../../../src/engine/tasks/node/predictions.js";
import { GrownDataset } from "../../../src/jobs/runs/additions.js";
import { loadPredictor } from "../../../src/jobs/runs/predict.js";
import { resolveQuestion } from "../../../src/planning/question.js";
import type { Question } from "../../../src/spec/prediction.js";
import { importSource, newFolder, sourceOf } from "../../datasets/uploads.js";
import { Draws } from "../../engine/draws.js";
import { LAYERED_KINDS } from "../../engine/models/specs.js";
import { trained } from "./in-process.js";

const cell = (value) => (Array.isArray(value) ? value.join(" ") : (value ?? ""));
const tableOf = (rows) => {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  return [columns, ...rows.map((row) => columns.map((name) => cell(row[name])))].join("\n");
};

/** `tables` holds rows by part, and `partOf` says where an added node or edge goes. */
async function served(tables, request, options = {}, partOf = (row) => ("id" in row ? "nodes" : "edges")) {
  const upload = async (own) => {
    const source = sourceOf(Object.fromEntries(Object.keys(own).map((part) => [part, tableOf(own[part])])), options);
    return { source, ...(await importSource(source)) };
  };
  const dataset = await upload(tables);
  const { modelFile, spec } = await trained(dataset, { stop: { epochs: 2 }, ...request });
  const load = (datasetFolder) =>
    loadPredictor({ modelFile, datasetFolder, trainedFolder: dataset.folder, scratchFolder: newFolder() });
  const [model, rules] = [await load(dataset.folder), growthRules(dataset.source, dataset.report)];
  const ask = async (question: Question) => model.predict({ ...resolveQuestion(spec.task, question), rules });

  async function expectExact(add, ...questions: Question[]) {
    const grown = structuredClone(tables);
    for (const row of [...(add.nodes ?? []), ...(add.edges ?? [])]) {
      const [{ values = {}, type: _, relation: __, ...ends }, rows] = [row, grown[partOf(row)]];
      const known = "id" in row && rows.find(({ id }) => id === row.id);
      if (known) for (const [name, value] of Object.entries(values)) known[name] = value ?? known[name];
      else rows.push({ ...ends, ...values });
    }
    const whole = await load((await upload(grown)).folder);
    // A model may keep what it works out for a question without additions.
    for (const question of questions) await whole.predict(resolveQuestion(spec.task, question));
    const live = tf.memory().numTensors;
    for (const question of questions) {
      const expected = await whole.predict(resolveQuestion(spec.task, question));
      expect(expected.filter(({ error }) => error)).toEqual([]);
      const near = (_, value) =>
        typeof value === "number" ? expect.closeTo(value, 4.7 - Math.log10(1 + Math.abs(value))) : value;
      expect(await ask({ ...question, add })).toEqual(JSON.parse(JSON.stringify(expected), near));
    }
    expect(tf.memory().numTensors).toBe(live);
    whole.dispose();
  }
  return { dataset, model, modelFile, rules, ask, expectExact };
}

const SIZE = 60;
const ids = Array.from({ length: SIZE }, (_, v) => `n${v}`);

/** Few enough edges that a change reaches only some nodes. */
function sparseGraph(valuesOf = (_v, [x, y]) => ({ x, y })) {
  const draws = new Draws(3);
  return {
    nodes: ids.map((id, v) => ({ id, label: `c${v % 3}`, ...valuesOf(v, [...draws.floats(2)]) })),
    edges: Array.from({ length: 80 }, () => [...draws.integers(2, SIZE)]).map(([u, v]) => ({
      src: ids[u],
      dst: ids[v],
    })),
  };
}

const anyId = fc.constantFrom(...ids, ...Array(10).fill(["new", "other"]).flat());
const values = fc.record({ x: fc.integer({ min: -3, max: 3 }), y: fc.option(fc.integer({ min: -3, max: 3 })) });
const additions = fc
  .tuple(values, fc.subarray(ids.slice(0, 4)), fc.array(fc.record({ src: anyId, dst: anyId }), { maxLength: 5 }))
  .map(([own, changed, edges]) => ({
    nodes: [{ id: "other" }, ...["new", ...changed].map((id) => ({ id, values: { ...own } }))],
    edges,
  }));

describe.each(LAYERED_KINDS)("%s", (kind) => {
  it.each(["none", "batch"])(
    "answers with additions as it does on an upload that has them, with norm %s",
    async (norm) => {
      const model = { kind, layers: 3, hidden: 8, norm };
      const { expectExact } = await served(sparseGraph(), { model }, { undirected: kind.length % 2 === 1 });
      await fc.assert(
        fc.asyncProperty(additions, fc.array(anyId, { minLength: 1, maxLength: 3 }), (add, few) =>
          expectExact(add, { nodes: ["new", "other", ...ids], embeddings: true }, { nodes: few }),
        ),
        { seed: 11, numRuns: 3 },
      );
    },
  );
});

describe.each(["both", "undirected"])("with direction %s", (direction) => {
  const near = fc.constantFrom("n0", "n1", "n2", "new");
  const cells = fc.record(
    { weight: fc.integer({ min: 1, max: 9 }), way: fc.constantFrom("wire", "card", "cash") },
    { requiredKeys: [] },
  );
  const stored = [
    ...sparseGraph().edges,
    ...["01", "10", "12", "22"].map(([u, v]) => ({ src: `n${u}`, dst: `n${v}` })),
  ];

  it.each([
    ["no columns", "gcn", {}],
    ["columns", "gin", {}],
    ["columns", "appnp", { duplicateEdges: "merge" }],
    ["columns", "sage", { undirected: true, duplicateEdges: "merge" }],
  ])("answers as an upload does for edges with %s, under %s and %j", async (columns, kind, options) => {
    const hasColumns = columns === "columns";
    const edges = stored.map((edge, e) => ({
      ...edge,
      ...(hasColumns && { weight: 1 + (e % 5), way: e % 2 ? "wire" : "card" }),
    }));
    const { expectExact } = await served(
      { ...sparseGraph(), edges },
      { model: { kind, layers: 2, hidden: 8, direction } },
      options,
    );
    const added = fc.array(fc.record({ src: near, dst: near, ...(hasColumns && { values: cells }) }), {
      minLength: 3,
      maxLength: 8,
    });
    await fc.assert(
      fc.asyncProperty(added, (more) =>
        expectExact({ nodes: [{ id: "new" }], edges: more }, { nodes: ["new", ...ids], embeddings: true }),
      ),
      { seed: 5, numRuns: 5 },
    );
  });
});

const newcomer = (own, ends = ["n1", "n2"]) => ({
  nodes: [{ id: "new", values: own }],
  edges: ends.flatMap((id) => [
    { src: id, dst: "new" },
    { src: "new", dst: id },
  ]),
});
const everyone = { nodes: ["new", ...ids], embeddings: true };

it("keeps no history of GAS, and nothing of an earlier question", async () => {
  const request = { model: { kind: "gcn", layers: 3, hidden: 8 }, sampler: { kind: "gas", parts: 4, batchSize: 2 } };
  const { ask, expectExact } = await served(sparseGraph(), request);
  const before = await ask({ nodes: ids });
  const add = newcomer({ x: 1, y: 2 });
  add.nodes.push({ id: "n1", values: { x: 9 } });
  await expectExact(add, everyone);
  expect(await ask({ nodes: ids, add })).not.toEqual(before);
  expect(await ask({ nodes: ids })).toEqual(before);
  expect(await ask({ nodes: ids, add: {} })).toEqual(before);
  expect(await ask({ nodes: ["new"] })).toMatchObject([{ error: { code: "unknown-node" } }]);
});

it("reads sparse features", async () => {
  const words = (v) => Object.fromEntries(Array.from({ length: 30 }, (_, w) => [`w${w}`, Number(w === v % 30)]));
  const request = { model: { kind: "sage", layers: 1 }, features: { scaling: "row" } };
  const { dataset, expectExact } = await served(sparseGraph(words), request);
  expect(dataset.nodes.numbers[0].matrix.layout).toBe("sparse");
  const add = newcomer({ ...words(4), w7: 2 });
  add.nodes.push({ id: "n3", values: { w9: 1 } });
  await expectExact(add, everyone);
});

describe("on a table of people's own", () => {
  const account = (v, [x, y]) => ({
    amount: v % 7 === 0 ? undefined : 500 + 100 * x,
    region: ["DE", "US", "NA"][v % 3 || v % 2],
    active: v % 2 ? "yes" : "no",
    opened: `2023-0${1 + (v % 9)}-1${v % 10}`,
    note: `call number ${v} about loan ${v % 4}`,
    place: [x, y],
  });
  const tables = sparseGraph(account);
  tables.edges = tables.edges.map((edge, e) => ({ ...edge, weight: 1 + (e % 5) }));
  const setUp = () => served(tables, { model: { kind: "sage", layers: 2, hidden: 8 } }, { duplicateEdges: "merge" });

  it("encodes every type of cell, blanks, new categories and degrees", async () => {
    const { expectExact } = await setUp();
    const own = { place: [1, null], note: "a call about a loan", opened: "2024-02-29", active: true, amount: "12.5" };
    const add = newcomer({ ...own, region: "NA" });
    add.nodes.push({ id: "blank" }, { id: "n5", values: { region: "FR", amount: null } });
    add.edges.push({ ...tables.edges[0], weight: undefined, values: { weight: 50 } });
    add.edges.push({ src: "n8", dst: "blank", values: { weight: 7 } }, { src: "n8", dst: "blank" });
    add.nodes[0].values.place = [1, 3];
    await expectExact(add, { ...everyone, nodes: ["blank", ...everyone.nodes] });
  });

  it("refuses what an upload would, and points at it", async () => {
    const { ask } = await setUp();
    const refusal = async (add) => {
      const { code, errors, message } = await ask({ nodes: ["n1"], add }).catch((error) => error);
      return `${code} ${errors[0].pointer} ${message}`;
    };
    const node = (own) => ({ nodes: [{ id: "new", values: own }] });
    expect(await refusal(node({ amuont: 1 }))).toMatch(/^unknown-column \/add\/nodes\/0\/values .*"amount"\?/);
    for (const amount of ["1,5", "inf", 1e39, [1, 2]])
      expect(await refusal(node({ amount }))).toMatch(/^invalid-value \/add\/nodes\/0\/values\/amount /);
    expect(await refusal(node({ place: [1] }))).toContain("a list of 2 numbers");
    for (const active of ["maybe", 2, [1]]) expect(await refusal(node({ active }))).toContain("Send true or false");
    expect(await refusal(node({ opened: "01/02/2024" }))).toContain("ISO 8601");
    expect(await refusal({ nodes: [{ id: "a" }, { id: "a" }] })).toMatch(/^duplicate-node \/add\/nodes\/1\/id /);
    expect(await refusal({ nodes: [{ id: "a", type: "constructor" }] })).toMatch(/^unknown-node-type /);
    expect(await refusal({ edges: [{ src: "n1", dst: "ghost" }] })).toMatch(
      /^unknown-nodes \/add\/edges\/0\/dst .*ghost/,
    );
    expect(await refusal({ edges: [{ src: "n1", dst: "n2", relation: "pays" }] })).toMatch(/^unknown-relation /);
  });
});

it.each(["drop", "create"])("follows the upload's unknownNodes: %s", async (unknownNodes) => {
  const { expectExact } = await served(sparseGraph(), {}, { unknownNodes });
  const nodes = unknownNodes === "create" ? ["ghost", ...ids] : ids;
  await expectExact({ edges: [{ src: "ghost", dst: "n2" }] }, { nodes });
});

describe("on a typed graph", () => {
  const draws = new Draws(8);
  const pairs = (count, sizes) =>
    Array.from({ length: count }, () => ({
      src: `${draws.integers(1, sizes[0])}`,
      dst: `${draws.integers(1, sizes[1])}`,
    }));
  const users = Array.from({ length: 30 }, (_, v) => ({ id: `${v}`, label: `c${v % 2}`, age: 20 + ((7 * v) % 11) }));
  const tables = {
    "nodes.user": users,
    "edges.user.buys.item": pairs(70, [30, 12]),
    "edges.item.in.shop": pairs(12, [12, 3]),
  };
  const partOf = ({ id, relation }) =>
    id ? "nodes.user" : relation === "in" ? "edges.item.in.shop" : "edges.user.buys.item";
  const relation = ["user", "buys", "item"];
  const add = {
    nodes: [{ id: "new", values: { age: 40 } }],
    edges: [
      ...["1", "2", "novel"].map((dst) => ({ src: "new", dst, relation })),
      { src: "novel", dst: "0", relation: "in" },
    ],
  };

  it.each(LAYERED_KINDS)("%s hears added reverses, and gives a new node the mean embedding", async (kind) => {
    const { expectExact } = await served(tables, { model: { kind, layers: 3, hidden: 4 } }, {}, partOf);
    await expectExact(add, { nodes: ["new", ...users.map(({ id }) => id)] }, { nodes: ["new"], embeddings: true });
  });

  it.each(["distmult", "neighbors"])("scores pairs, and ranks new items for new users, under %s", async (decoder) => {
    const task = { kind: "link-prediction", relation, decoder };
    const request = { task, model: { hidden: 8 }, split: { val: { count: 0 } } };
    const { ask, expectExact } = await served(tables, request, {}, partOf);
    await expectExact(
      add,
      {
        pairs: [
          ["new", "3"],
          ["0", "novel"],
          ["0", "1"],
        ],
      },
      { nodes: ["new", "4", "new"], topK: 20 },
      { nodes: ["new"], embeddings: true },
    );
    const [{ top }] = await ask({
      nodes: ["novel"],
      nodeType: "item",
      topK: 50,
      add: { ...add, nodes: [{ id: "new", type: "user" }] },
    });
    expect(top.map(({ id }) => id).sort()).toEqual(users.map(({ id }) => id).sort());
    expect(
      await ask({ nodes: ["1"], nodeType: "item", add: { ...add, nodes: [{ id: "new" }] } }).catch(String),
    ).toContain('/add/nodes/0 is of type "item". Add one with "type": "user"');
  });
});

it("joins an added edge with its mirror image, and keeps every other", async () => {
  const tables = sparseGraph();
  tables.edges = tables.edges.map((edge, e) => ({ ...edge, weight: 1 + (e % 2), note: "paid" }));
  const { expectExact } = await served(tables, { model: { kind: "gin", hidden: 8 } }, { undirected: true });
  const edges = tables.edges.slice(0, 3).flatMap(({ src, dst, ...values }, e) => [
    { src: dst, dst: src, values: e === 0 ? { ...values, note: "owed" } : values },
    { src: e === 1 ? dst : src, dst: e === 1 ? src : dst, values },
  ]);
  await expectExact({ edges: [...edges, { src: "n1", dst: "n1" }] }, { ...everyone, nodes: ids });
});

it.each([
  [{}, true],
  [{ kind: "gcn", layers: 2 }, false],
])("links a newcomer within one type, with %j", async (model, undirected) => {
  // Without validation links, the default decoder's weight of the common neighbours is above zero.
  const request = { task: { kind: "link-prediction" }, model: { hidden: 8, ...model }, split: { val: { count: 0 } } };
  const { expectExact } = await served(sparseGraph(), request, { undirected });
  await expectExact(
    newcomer({ x: 1, y: 0 }),
    {
      pairs: [
        ["new", "n7"],
        ["n1", "n2"],
      ],
    },
    { nodes: ["n1", "new"], topK: 5 },
    { nodes: ["n1", "new"], topK: SIZE, known: "include" },
    { nodes: ["n7"], where: { x: { above: 0 } }, exclude: ["n2"] },
    everyone,
  );
});

it.each([false, true])("links a newcomer as of a time, undirected: %s", async (undirected) => {
  const { edges } = sparseGraph();
  const tables = { edges: edges.map(({ src, dst }, e) => ({ src, dst, time: e })) };
  const request = { task: { kind: "link-prediction" }, model: { hidden: 8 }, sampler: { batchSize: 16 } };
  const { expectExact } = await served(tables, request, { undirected });
  const [{ src, dst }] = edges;
  const add = {
    edges: [
      { src: "new", dst, values: { time: 20.5 } },
      { src, dst: "new", values: { time: 1000 } },
    ],
  };
  const questions = [undefined, 30].flatMap((asOf) => [
    { pairs: [["new", src]], asOf },
    { nodes: [src, "new"], topK: 3, embeddings: true, asOf },
  ]);
  await expectExact(add, ...questions);
});

it("computes only the rows that have changed and are needed", async () => {
  const chain = {
    nodes: ids.map((id, v) => ({ id, label: `c${v % 2}`, x: v % 7 })),
    edges: ids.slice(1).map((dst, v) => ({ src: ids[v], dst })),
  };
  const { dataset, modelFile, rules } = await served(chain, {
    model: { kind: "sage", layers: 3, hidden: 4, direction: "in" },
  });
  const add = { nodes: [{ id: "new" }], edges: [{ src: "new", dst: "n10" }] };
  const { growth } = new GrownDataset(openDataset(dataset.folder), add, rules, { nodeType: "node" });
  const data = openDataset(dataset.folder).graph;
  const { layers } = predictNodes({ file: readTensorFile(modelFile), data, scratchFolder: newFolder(), growing: true });
  const recomputed = (v) => tf.tidy(() => layers.rows({ node: Int32Array.of(v) }, growth).recomputed);
  // n10 needs itself three times and the newcomer twice; n12 hears of it only along n10, n11, n12.
  expect([9, 10, 11, 12, 13].map(recomputed)).toEqual([0, 5, 5, 3, 0]);
});

describe("with bins, rare values and embeddings", () => {
  const places = (v, [x, y]) => ({ x: 50 + 9 * x, y, stamp: 1.7e9 + v, zip: `z${v % 300}` });
  const draws = new Draws(8);
  const tables = sparseGraph(places);
  for (let v = SIZE; v < 1500; v++)
    tables.nodes.push({ id: `n${v}`, label: `c${v % 3}`, ...places(v, [...draws.floats(2)]) });
  tables.edges = tables.edges.map((edge, e) => ({ ...edge, fee: e % 17 }));
  const encodings = { columns: ["x", "y", "stamp", "zip"], bins: 4, categories: 1000, degree: true };

  it.each([
    ["sage", 1, { ...encodings, embedding: 4 }],
    ["gat", 2, encodings],
    ["gcnii", 2, { columns: ["x"], embedding: 4 }],
    ["gin", 2, { columns: [], embedding: 4, degree: true }],
  ])("%s answers as it does on an upload that has the additions", async (kind, layers, features) => {
    const { expectExact } = await served(tables, { model: { kind, layers, hidden: 8 }, features });
    const add = newcomer({ x: 47, y: null, stamp: 1.7e9 + 701, zip: "z250" });
    add.nodes.push({ id: "n3", values: { x: 1000, zip: "unheard of" } });
    add.edges.push({ src: "n3", dst: "n4", values: { fee: 6.5 } });
    await expectExact(add, everyone);
  });
});
