import { describe, expect, it } from "vitest";
import { check } from "../../../src/api/validation.js";
import { resolveTrainSpec } from "../../../src/planning/train.js";
import { TrainRequest } from "../../../src/spec/job-request.js";
import { modelName, questionOf } from "../../../src/spec/model-names.js";
import { refusal } from "./specs.js";

const column = (name: string, type: string) => ({ name, type, width: 1, missing: 0 });
const START = Date.UTC(2024, 0, 1) / 1000;
const YEAR = 365 * 86_400;
const table = (name: string, count: number, columns, isTimed = true) => ({
  name,
  count,
  columns: [...columns, ...(isTimed ? [column("at", "date")] : [])],
  ...(isTimed && { time: "at", period: { earliest: START, latest: START + YEAR, span: YEAR } }),
});
const inDegree = { min: 0, median: 1, mean: 1, max: 9 };
const reference = (src: string, name: string, dst: string) => ({
  src,
  name,
  dst,
  count: 5000,
  reference: true,
  inDegree,
  columns: [],
});
const report = {
  nodeTypes: [
    table("customers", 1000, [column("age", "number")], false),
    table("products", 50, [column("price", "number")], false),
    table("orders", 5000, [{ ...column("channel", "category"), classes: [{ value: "store", count: 5000 }] }]),
    table("lines", 5000, [column("quantity", "number"), column("note", "text")]),
    table("gifts", 5000, [column("worth", "number")]),
  ],
  relations: [
    reference("orders", "customer_id", "customers"),
    reference("lines", "order_id", "orders"),
    reference("lines", "product_id", "products"),
    reference("gifts", "giver", "customers"),
    reference("gifts", "receiver", "customers"),
    reference("gifts", "order_id", "orders"),
  ],
  files: [],
};
const resolve = (request) =>
  resolveTrainSpec({ dataset: "shop", seed: 1, ...request }, { id: "ds_1", name: "shop", report }).spec;
const plan = (forecast, task = {}, more = {}) =>
  resolve({
    task: { nodeType: "customers", ...task, forecast: { of: "count", table: "orders", window: "30d", ...forecast } },
    ...more,
  });

describe("planning a forecast", () => {
  it("shows every default, in a spec that is its own request", () => {
    const spec = plan({ of: "sum", table: "lines", column: "quantity" });
    expect(spec).toMatchObject({
      task: {
        kind: "node-regression",
        target: "sum_quantity",
        asOf: "own",
        labelDelay: "30d",
        forecast: { path: ["order_id", "customer_id"], every: "30d" },
      },
      split: { kind: "time", train: { fraction: 0.8 }, val: { fraction: 0.1 }, test: { fraction: 0.1 } },
      features: { labels: true },
    });
    expect(resolve(spec)).toEqual(spec);
    expect(plan({ above: 0 }, { nodeType: undefined }).task).toMatchObject({
      kind: "node-classification",
      nodeType: "customers",
    });
    expect(plan({ table: "gifts", path: ["order_id", "customer_id"] }).task.forecast.path).toHaveLength(2);
  });

  it("warns of a word that no row has, and names a mistyped condition", () => {
    const request = (channel) => ({
      dataset: "shop",
      task: { forecast: { of: "count", table: "orders", window: "9d", where: { channel } } },
    });
    const warnings = (channel) => resolveTrainSpec(request(channel), { id: "ds_1", name: "shop", report }).warnings;
    expect(warnings({ not: ["Store", null] })).toEqual([]);
    expect(warnings({ not: "stores" })).toEqual([expect.stringContaining('The nearest is "store"')]);
    expect(() => check(TrainRequest, request({ abve: 1 }))).toThrow('Did you mean "above"?');
  });

  it("tells forecasts apart by what they predict", () => {
    const question = (forecast) => questionOf(plan(forecast).task);
    expect(question({ every: "7d" })).toEqual(question({}));
    for (const other of [{ window: "7d" }, { where: { channel: "web" } }, { active: "9d" }, { table: "lines" }])
      expect(question(other)).not.toEqual(question({}));
    expect(modelName(plan({ above: 0 }), 1)).toBe("shop-count-orders-30d-above-0");
  });

  it.each([
    [{ table: "gifts" }, "ambiguous-path", "path", '["giver"] or ["receiver"]. Choose one in task.forecast.path'],
    [{ path: ["buyer"] }, "no-path", "path", '"customer_id" to "customers"'],
    [{ table: "lines", path: ["product_id"] }, "no-path", "path", 'to "products"'],
    [{ table: "order" }, "unknown-table", "table", '"orders", "lines", "gifts"'],
    [{ table: "products" }, "untimed-table", "table", "has no times"],
    [{ of: "sum", table: "lines" }, "no-column", "column", '"quantity"'],
    [{ of: "sum", table: "lines", column: "note" }, "unusable-column", "column", "holds text"],
    [{ column: "channel" }, "inapplicable-option", "column", "takes no column"],
    [{ where: { chanel: "web" } }, "unknown-column", "where", '"channel"'],
    [{ where: { channel: { above: 1 } } }, "invalid-condition", "where", "holds text"],
    [{ where: { at: { above: "May" } } }, "invalid-condition", "where", "a time"],
    [{ every: "0d" }, "invalid-value", "every", "longer"],
    [{ window: "122d" }, "too-little-history", "window", "from 2024-01-01 to 2024-12-31"],
  ])("refuses %j", (forecast, code, field, words) => {
    expect(() => plan(forecast)).toThrow(refusal(code, `/task/forecast/${field}`, words));
  });

  it.each([
    [{ nodeType: "products" }, {}, "no-path", "/task/forecast/table", "No chain"],
    [{ asOf: "end" }, {}, "inapplicable-option", "/task/asOf", "its own window"],
    [{ after: "1d" }, {}, "inapplicable-option", "/task/after", "Remove it"],
    [{ labelDelay: "1d" }, {}, "inapplicable-option", "/task/labelDelay", "is the window"],
    [{ target: "age" }, {}, "conflicting-options", "/task/target", "its own target"],
    [{ kind: "node-classification" }, {}, "task-mismatch", "/task/kind", "without task.forecast.above"],
    [{}, { split: { kind: "random" } }, "unusable-split", "/split", "overlap"],
  ])("refuses %j with %j", (task, more, code, pointer, words) => {
    expect(() => plan({}, task, more)).toThrow(refusal(code, pointer, words));
  });
});
