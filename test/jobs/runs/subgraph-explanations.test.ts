// Explanations and importance of the models that read a subgraph for each example. An effect is checked against a plain
// prediction on a dataset that was uploaded without the cause.

import { expect, it } from "vitest";
import { growthRules } from "../../../src/datasets/base/growth-rules.js";
import { explain } from "../../../src/engine/serving/explain.js";
import { screened } from "../../../src/engine/tasks/halving.js";
import { loadPredictor } from "../../../src/jobs/runs/predict.js";
import { resolveQuestion } from "../../../src/planning/question.js";
import { newFolder } from "../../datasets/uploads.js";
import { ask, DAYS, day, payment, random, upload, world } from "./events.js";
import { trained } from "./in-process.js";
import { asGraph, asTables, dateOf, ordersOf, range } from "./list-shop.js";
import { roughly } from "./timed-link-answers.js";

const BRIEF = { model: { hidden: 8 }, sampler: { fanouts: [2, 3], batchSize: 32 }, stop: { steps: 8 } };
const NOW = 40;
const SPENT = { of: "sum", table: "edge", column: "amount", path: ["src"], window: "7d" };
const { nodes, edges } = world(3);
const dataset = await upload({ nodes, edges });

async function explained(run, on, question, trainedOn = on) {
  const files = { modelFile: run.modelFile, datasetFolder: on.folder, trainedFolder: trainedOn.folder };
  const model = await loadPredictor({ ...files, scratchFolder: newFolder() });
  const rules = growthRules(on.source ?? {}, on.report);
  try {
    const asked = { ...resolveQuestion(run.spec.task, question), rules };
    const explanations = await explain(model, asked, { top: 100 });
    // An explanation leaves nothing behind.
    expect(explanations).toMatchObject(await model.predict(asked));
    return explanations;
  } finally {
    model.dispose();
  }
}

function quantityOf({ probabilities, values, score, top }, name: string): number {
  if (probabilities) return Math.log(probabilities[name] / (1 - probabilities[name]));
  return values?.[name] ?? score ?? top.find(({ id }) => id === name).score;
}

/** The effect is what the answer loses on the `changed` dataset. */
function expectEffect(run, trainedOn, changed, question, whole, { effect }, tolerance = 0.01): void {
  const [after] = ask(run, changed, question, trainedOn);
  const lost = quantityOf(whole, whole.explained) - quantityOf(after, whole.explained);
  expect(Math.abs(lost / effect - 1)).toBeLessThan(tolerance);
}

const isRow = (cause) => (edge) => edge.src === cause.src && edge.dst === cause.dst && cause.time.startsWith(edge.time);
const asked = { src: "a1", dst: "a2", time: day(NOW), values: { amount: 77, channel: "wire" } };

it.each([
  ["nodes", { target: "label" }, { nodes: ["a1"], asOf: day(NOW) }],
  ["a forecast", { forecast: SPENT }, { nodes: ["a1"], asOf: day(NOW) }],
  ["edges", { target: "fraud" }, { edges: [asked] }],
  ["links", { kind: "link-prediction", repeats: true }, { pairs: [["a1", "a2"]], asOf: day(NOW) }],
])("explains %s by the user's earlier rows, whatever comes later", async (name, task, question) => {
  const run = await trained(dataset, { ...BRIEF, task });
  const [whole] = await explained(run, dataset, question);
  expect(whole.edges.length).toBeGreaterThan(5);
  for (const cause of whole.edges) expect(edges.find(isRow(cause))?.time <= day(NOW)).toBe(true);
  for (const { column } of whole.features) expect({ ...nodes[0], ...edges[0] }).toHaveProperty(column);

  const cause = whole.edges.find((edge) => edges.filter(isRow(edge)).length === 1);
  const fewer = await upload({ nodes, edges: edges.filter((edge) => !isRow(cause)(edge)) });
  expectEffect(run, dataset, fewer, question, whole, cause);
  const { src, dst, ...values } = edges.find(isRow(cause));
  const [restored] = await explained(run, fewer, { ...question, add: { edges: [{ src, dst, values }] } }, dataset);
  expect(restored.edges.slice(0, 3)).toEqual(roughly(whole.edges.slice(0, 3)));

  for (const seed of [1, 2]) {
    const next = random(seed);
    const later = range(200).map(() => payment(next, `a${next(10)}`, `a${next(10)}`, NOW + 1 + next(DAYS)));
    const other = await upload({
      nodes: nodes.toReversed(),
      edges: [...later, ...edges.filter(({ time }) => time <= day(NOW))],
    });
    expect(await explained(run, other, question, dataset)).toEqual([whole]);
  }
  if (name === "edges") expect(whole.features).toContainEqual(expect.objectContaining({ column: "amount", value: 77 }));
});

it("finds a planted payment and its column, also beyond the drawn edges, and ranks that column first", async () => {
  const next = random(8);
  const accounts = range(600).map((v) => ({
    id: `a${v}`,
    time: day(10 + (v >> 3)),
    label: v % 2 ? "bad" : "good",
    age: next(50),
  }));
  const payers = range(30).map((v) => ({ id: `s${v}`, time: day(0), age: next(50) }));
  const culprits = accounts.map(() => next(6));
  const payments = accounts.flatMap(({ id }, v) =>
    range(6).map((k) => ({
      src: `s${(v + 5 * k) % 30}`,
      dst: id,
      time: day((v >> 3) + k),
      chargeback: Number(v % 2 === 1 && k === culprits[v]),
      fee: next(9),
    })),
  );
  const planted = await upload({ nodes: [...accounts, ...payers], edges: payments });
  const run = await trained(planted, {
    model: { hidden: 16, layers: 1, direction: "in" },
    sampler: { fanouts: [3], batchSize: 128 },
    optimizer: { learningRate: 0.02 },
    stop: { steps: 80, patience: null },
    importance: true,
  });
  const bad = range(10).map((i) => 501 + 2 * i);
  const explanations = await explained(run, planted, { nodes: bad.map((v) => `a${v}`) });
  expect(explanations.map(({ edges: [first] }) => first.src)).toEqual(
    bad.map((v) => payments[6 * v + culprits[v]].src),
  );
  for (const { label, features, edges: causes } of explanations)
    expect([label, features[0].column, features[0].effect > 0, causes[0].effect > 0]).toEqual([
      "bad",
      "chargeback",
      true,
      true,
    ]);
  const first = run.result.importance.slice(0, 2).map(({ column }) => column ?? "the relation");
  expect(first.sort()).toEqual(["chargeback", "the relation"]);
  expect(run.result.importance[1].drop).toBeGreaterThan(0.2);
});

it("explains an edge without times, whose relation is stored both ways", async () => {
  const next = random(4);
  const rows = range(120).map((e) => ({ src: `a${e % 20}`, dst: `b${e % 21}`, size: next(90), bad: next(2) }));
  const twoWay = await upload({ edges: rows }, { undirected: true });
  const run = await trained(twoWay, { ...BRIEF, task: { target: "bad" } });
  const question = { edges: [{ src: "a1", dst: "b1", values: { size: 5 } }] };
  const [whole] = await explained(run, twoWay, question);
  const pairOf = ({ src, dst }): string => [src, dst].sort().join();
  const pairs = whole.edges.map(pairOf);
  expect(new Set([...pairs, "a1,b1"]).size).toBe(pairs.length + 1);
  const fewer = await upload({ edges: rows.filter((row) => pairOf(row) !== pairs[0]) }, { undirected: true });
  expectEffect(run, twoWay, fewer, question, whole, whole.edges[0]);
});

const size = { customers: 30, products: 40 };
const shop = { ...size, orders: ordersOf(1, size, 0, 200) };
const ofShop = { nodes: ["c1"], asOf: dateOf(150) };

it("takes a linked row out of the summaries, and a column out of their sums and means", async () => {
  const tables = { source: {}, ...(await asTables(shop)) };
  const forecast = { of: "sum", table: "lines", column: "quantity", window: "30d" };
  const run = await trained(tables, {
    model: { hidden: 8 },
    stop: { steps: 8 },
    task: { nodeType: "customers", forecast },
  });
  const [whole] = await explained(run, tables, ofShop);
  const cause = whole.edges.find(({ srcType }) => srcType === "orders");
  const order = shop.orders.find(({ id }) => id === cause.src);
  expect(cause).toMatchObject({ dst: "c1", relation: "customer_id", time: dateOf(order.day) });
  const unlinked = shop.orders.map((other) => (other === order ? { ...order, customer: "" } : other));
  expectEffect(run, tables, { source: {}, ...(await asTables({ ...shop, orders: unlinked })) }, ofShop, whole, cause);
  expect(whole.features.map(({ nodeType, column }) => `${nodeType}.${column}`).sort()).toEqual([
    "customers.age",
    "lines.quantity",
    "orders.placed_at",
    "products.price",
  ]);
  // Training saw nearly the same mean.
  const lines = shop.orders.flatMap((other) => other.lines);
  const quantity = lines.reduce((total, line) => total + line.quantity, 0) / lines.length;
  const even = shop.orders.map((other) => ({ ...other, lines: other.lines.map((line) => ({ ...line, quantity })) }));
  const feature = whole.features.find(({ column }) => column === "quantity");
  expectEffect(
    run,
    tables,
    { source: {}, ...(await asTables({ ...shop, orders: even })) },
    ofShop,
    whole,
    feature,
    0.2,
  );
});

it.each([
  ["tables", asTables],
  ["a graph", asGraph],
])("explains the first item of a list on %s by the purchases of it", async (_, uploadOf) => {
  const stored = { source: {}, ...(await uploadOf(shop)) };
  const task = { nodeType: "customers", forecast: { of: "list", table: "lines", window: "30d" } };
  const run = await trained(stored, { ...BRIEF, task });
  const question = { ...ofShop, topK: 40 };
  const [whole] = await explained(run, stored, question);
  expect(whole.explained).toBe(whole.top[0].id);
  const cause = whole.edges.find(({ src, dst }) => dst === whole.explained && /^c1$|^o1-\d+-1-/.test(src));
  expect(cause.effect).toBeGreaterThan(0);
  const orders = shop.orders.map((order) => {
    if (order.customer !== "c1" || dateOf(order.day) !== cause.time) return order;
    const place =
      uploadOf === asTables
        ? Number(cause.src.split("-").at(-1))
        : order.lines.findIndex(({ product }) => product === cause.dst);
    const line = order.lines[place];
    return {
      ...order,
      lines:
        uploadOf === asTables ? order.lines.with(place, { ...line, product: "" }) : order.lines.toSpliced(place, 1),
    };
  });
  expectEffect(run, stored, { source: {}, ...(await uploadOf({ ...shop, orders })) }, question, whole, cause, 0.1);
});

it("finds the few edges that matter among thousands, in a few hundred tries", () => {
  const worth = new Map([5, 777, 778, 4999].map((item, i) => [item, i + 1]));
  let tries = 0;
  const found = screened(range(5000), { top: 10, alone: 96 }, (groups) => {
    tries += groups.length;
    return groups.map((group) => group.reduce((total, item) => total + (worth.get(item) ?? 1e-4), 0));
  });
  expect(
    found
      .filter(({ effect }) => effect >= 1)
      .map(({ item, effect }) => [item, effect])
      .sort(),
  ).toEqual([...worth].sort());
  expect(tries).toBeLessThan(400);
});

it("explains an ensemble of timed examples, and ranks its inputs", async () => {
  const run = await trained(dataset, {
    ...BRIEF,
    stop: { steps: 40 },
    task: { target: "fraud" },
    ensemble: 2,
    importance: true,
  });
  const [whole] = await explained(run, dataset, { edges: [asked] });
  expect(whole.features).toContainEqual(expect.objectContaining({ column: "channel", value: "wire" }));
  for (const cause of whole.edges) expect(edges.find(isRow(cause))?.time < day(NOW)).toBe(true);
  expect([whole.edges.length > 5, run.result.importance[0]]).toEqual([
    true,
    expect.objectContaining({ drop: expect.any(Number) }),
  ]);
});
