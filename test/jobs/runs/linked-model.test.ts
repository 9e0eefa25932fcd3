// The default model of linked tables: its routes, its summaries, and its promise about time.
import { describe, expect, it } from "vitest";
import { rowsUpTo } from "../../../src/engine/graph/block.js";
import { HISTORY_KEY, unpackSubgraphModel } from "../../../src/engine/network/subgraph/description.js";
import { IndexedGraph } from "../../../src/engine/network/subgraph/graph.js";
import { layersThrough, routesFrom } from "../../../src/engine/network/subgraph/routes.js";
import { summaryWidth } from "../../../src/engine/network/subgraph/summaries.js";
import { readTensorFile, writeTensorFile } from "../../../src/engine/storage/safetensors.js";
import { inspectModel } from "../../../src/jobs/runs/predict.js";
import { newFolder } from "../../datasets/uploads.js";
import { expectWithin } from "../../engine/closeness.js";
import { ask, day, numbersOf, random, upload } from "./events.js";
import { fileBits, specOf, start, trained } from "./in-process.js";

const range = (count: number): number[] => Array.from({ length: count }, (_, i) => i);
const total = (values: number[]): number => values.reduce((a, b) => a + b, 0);
const secondsOf = (n: number): number => Date.parse(day(n)) / 1000;

function shop(seed: number, size = 40) {
  const next = random(seed);
  const products = range(60).map((p) => ({ product_id: `p${p}`, kind: next(3) ? "tool" : "toy" }));
  const orders = range(6 * size).map((o) => ({
    order_id: `o${o}`,
    customer_id: `c${o % size}`,
    placed_at: day(next(120)),
  }));
  const lines = range(9 * size).map((i) => ({
    line_id: `l${i}`,
    order_id: `o${next(orders.length)}`,
    product_id: `p${next(60)}`,
    quantity: 1 + next(9),
  }));
  const customers = range(size).map((c) => ({ customer_id: `c${c}`, age: 20 + next(50) }));
  return { customers, products, orders, lines };
}

const asParts = (tables) => Object.fromEntries(Object.entries(tables).map(([name, rows]) => [`tables.${name}`, rows]));
const tables = shop(1);
const dataset = await upload(asParts(tables));
const forecast = { of: "sum", table: "lines", column: "quantity", window: "10d", where: { quantity: { above: 3 } } };
const BRIEF = { task: { nodeType: "customers", forecast }, model: { hidden: 8 }, stop: { steps: 6 } };
const run = await trained(dataset, BRIEF);
const customers = tables.customers.map(({ customer_id }) => customer_id);

describe("routes", () => {
  const references = ["orders customers", "lines orders", "lines products", "products brands", "reviews products"]
    .map((pair) => pair.split(" "))
    .map(([src, dst]) => ({ src, name: dst, dst, reference: true }));
  const named = (list): string[] => list.map(({ src, dst }) => `${src} ${dst}`);

  it("go down to an example's rows, and from there only up", () => {
    const { down, up } = routesFrom(references, ["customers"]);
    expect(named(down)).toEqual(["orders customers", "lines orders"]);
    expect(named(up)).toEqual(["lines products", "products brands", "reviews products"]);
    expect(["customers", "orders", "products"].map((end) => layersThrough(references, [end]))).toEqual([3, 2, 2]);
  });

  it("lead out of a link table by either of its two references to one table", () => {
    const follows = ["follower", "followed"].map((name) => ({ src: "follows", name, dst: "users", reference: true }));
    expect(routesFrom(follows, ["users"])).toEqual({ down: follows, up: follows });
  });
});

describe("a model of linked tables", () => {
  it("counts and sums each customer's lines over each span, as a scan of the rows does", () => {
    const source = {
      data: dataset.graph,
      idOf: (type, node) => dataset.idsOfType(type).idOf(node),
      scratchFolder: newFolder(),
    };
    const graph = new IndexedGraph(source, unpackSubgraphModel(readTensorFile(run.modelFile)));
    const index = graph.summaries.find(({ summary }) => summary.type === "customers" && summary.table === "lines");
    const { summary } = index;
    const days = customers.map((_, c) => 3 * c);
    const sheet = {
      values: new Float32Array(days.length * summaryWidth(summary)),
      width: summaryWidth(summary),
      column: 0,
    };
    const rows = { nodes: rowsUpTo(days.length), groups: rowsUpTo(days.length) };
    index.write(rows, Float64Array.from(days, secondsOf), graph.history.clock, sheet);
    expect(summary.windows).toEqual([10, 30].map((length) => length * 86_400).concat(summary.windows.slice(2)));
    for (const [c, id] of customers.entries()) {
      const sumsOver = (length: number): number[] => {
        const isIn = (order): boolean =>
          order.customer_id === id && order.placed_at <= day(days[c]) && order.placed_at > day(days[c] - length);
        const all = tables.lines
          .filter((line) => isIn(tables.orders[line.order_id.slice(1)]))
          .map((line) => line.quantity);
        const large = all.filter((quantity) => quantity > 3);
        const { unit } = summary.summed[0];
        return [all.length, total(all) / unit, large.length, total(large) / unit].map(Math.log1p);
      };
      const written = sheet.values.subarray(c * sheet.width);
      const windowsAt = 2 + 4 + summary.averaged.length;
      expectWithin(written.subarray(2, 6), sumsOver(999), 1e-4);
      expectWithin(written.subarray(windowsAt, windowsAt + 8), [...sumsOver(10), ...sumsOver(30)], 1e-4);
    }
  });

  it.each([2, 3, 4])("gives the same answers whatever rows come later, with seed %i", async (seed) => {
    const next = random(seed);
    const on = day(40 + next(60));
    const isLater = (id: string): boolean => tables.orders[id.slice(1)].placed_at > on;
    const changed = {
      ...tables,
      orders: tables.orders.map((order) =>
        isLater(order.order_id) ? { ...order, customer_id: `c${next(40)}` } : order,
      ),
      lines: tables.lines
        .filter((line) => !isLater(line.order_id) || next(3))
        .map((line) => (isLater(line.order_id) ? { ...line, product_id: "p1", quantity: 500 } : line)),
    };
    const other = await upload(asParts(changed));
    const answers = (data, asOf) => numbersOf(ask(run, data, { nodes: customers, asOf }, dataset));
    expectWithin(answers(other, on), answers(dataset, on), 1e-4);
    expect(answers(other, day(119))).not.toEqual(answers(dataset, day(119)));
  });

  it("reads added and corrected rows as if they had been uploaded, and then forgets them", async () => {
    const order = { order_id: "new", customer_id: "c1", placed_at: day(121) };
    const added = [
      { line_id: "new1", order_id: "new", product_id: "p2", quantity: 8 },
      { line_id: "new2", order_id: "o2", product_id: "p3", quantity: 2 },
    ];
    const corrected = { ...tables.lines[0], quantity: 40 };
    const grown = {
      ...tables,
      orders: [...tables.orders, order],
      lines: [corrected, ...tables.lines.slice(1), ...added],
    };
    const add = {
      nodes: [
        { type: "orders", id: "new", values: { placed_at: order.placed_at, customer_id: "c1" } },
        ...added.map(({ line_id, ...values }) => ({ type: "lines", id: line_id, values })),
        { type: "lines", id: "l0", values: { quantity: 40 } },
      ],
    };
    const question = { nodes: customers, asOf: day(121) };
    const [before, withRows, after] = ask(run, dataset, [question, { ...question, add }, question]).map(numbersOf);
    expectWithin(withRows, numbersOf(ask(run, await upload(asParts(grown)), question, dataset)), 1e-4);
    expect(withRows[1]).not.toBe(before[1]);
    expect(after).toEqual(before);
  });

  it("cannot tell two extreme values apart once its inputs are clipped", async () => {
    const clipped = await trained(dataset, { ...BRIEF, features: { clip: 2 } });
    const aged = (age: number) => ({
      nodes: ["c1"],
      add: { nodes: [{ type: "customers", id: "c1", values: { age } }] },
    });
    const answers = (model) => ask(model, dataset, [aged(100), aged(140)]).map((found) => numbersOf(found)[0]);
    expect([clipped, run].map((model) => new Set(answers(model)).size)).toEqual([1, 2]);
  });

  it("resumes exactly, and is a sound file", async () => {
    const spec = specOf(dataset, BRIEF);
    const cut = start(spec, dataset, { cancelAfterStep: 3 });
    await cut.outcome.catch(() => {});
    const resumed = await start(spec, dataset, { checkpointFile: cut.checkpoints.at(-1).file }).outcome;
    expect(fileBits(resumed.model.file)).toBe(fileBits(run.modelFile));
    await inspectModel(run.modelFile);
  });

  it.each([
    [{ path: ["orders.nothing.customers"] }, "follows no references"],
    [{ table: "products" }, "follows no references"],
    [{ averaged: [999] }, "reads inputs that it does not have"],
  ])("is refused as a file whose summary has %j", async (change, fault) => {
    const file = readTensorFile(run.modelFile);
    const history = JSON.parse(file.metadata[HISTORY_KEY]);
    Object.assign(
      history.summaries.find(({ averaged }) => averaged.length === 1),
      change,
    );
    const damaged = `${newFolder()}/damaged.safetensors`;
    writeTensorFile(damaged, { ...file, metadata: { ...file.metadata, [HISTORY_KEY]: JSON.stringify(history) } });
    await expect(inspectModel(damaged)).rejects.toThrow(fault);
  });

  it("reaches through a link table, for a column without times", async () => {
    // A customer is fond if it has bought a toy, which only the products' table tells.
    const large = shop(7, 500);
    const toys = new Set(large.products.filter(({ kind }) => kind === "toy").map(({ product_id }) => product_id));
    large.lines = large.lines.filter((line) => Number(line.order_id.slice(1)) < 500).slice(0, 600);
    const fond = new Set(
      large.lines.filter((line) => toys.has(line.product_id)).map((line) => `c${line.order_id.slice(1)}`),
    );
    const labelled = large.customers.map((row) => ({ ...row, fond: fond.has(row.customer_id) ? "yes" : "no" }));
    const data = await upload(asParts({ ...large, orders: large.orders.slice(0, 500), customers: labelled }));
    const request = { task: { nodeType: "customers", target: "fond" }, model: { hidden: 32 }, stop: { steps: 120 } };
    const { spec, result } = await trained(data, request);
    expect([spec.model.layers, spec.features.summaries]).toEqual([3, true]);
    expect(result.metrics.test.auc).toBeGreaterThan(0.97);
  });
});

it("keeps the running average of the weights that it trained", async () => {
  const weightsAfter = async (steps: number, averageSteps: number) => {
    const request = { ...BRIEF, stop: { steps }, optimizer: { averageSteps }, checkpoint: { keep: "last" } };
    return readTensorFile((await trained(dataset, request)).modelFile).tensors["input.orders.weight"].values;
  };
  const [first, second, averaged] = [await weightsAfter(1, 0), await weightsAfter(2, 0), await weightsAfter(2, 50)];
  expect(first).not.toEqual(second);
  expectWithin(
    averaged,
    first.map((value, i) => value / 5 + (4 * second[i]) / 5),
    1e-6,
  );
});
