import { expect, it } from "vitest";
import { isMultiLabel, labelledCount } from "../../../src/engine/targets/defaults.js";
import { resolveFeatures } from "../../../src/engine/tasks/feature-defaults.js";
import { node } from "../../../src/engine/tasks/node/definition.js";
import type { TrainRequest } from "../../../src/spec/job-request.js";
import type { ColumnTask } from "../../../src/spec/requests/task.js";
import { column, factsOf, LABEL } from "./reports.js";

const wholeLabel = (name: string, distinct: number, missing = 0) =>
  column(name, { type: "category", numbers: "integers", distinct, missing });

const { report } = factsOf({
  count: 100_000,
  columns: [
    LABEL,
    column("tags", { type: "category", distinct: 200_000, labels: 40 }),
    column("tag", { type: "category", distinct: 2, labels: 1 }),
    column("spam", { numbers: "binary", distinct: 2, missing: 10 }),
    column("bot", { numbers: "binary", distinct: 2, missing: 30 }),
    column("marks", { type: "vector", width: 5, numbers: "binary" }),
    column("words", { type: "vector", width: 10_000, numbers: "fractions" }),
    column("price", { numbers: "fractions" }),
    column("stars", { numbers: "integers", distinct: 5 }),
    column("views", { numbers: "integers" }),
    wholeLabel("venue", 349),
    wholeLabel("salary", 1001),
    wholeLabel("age", 50, 99_900),
  ],
});
const [nodes] = report.nodeTypes;
const resolveTask = (request: TrainRequest["task"] = {}) => node.resolve(request, report, true) as ColumnTask;

it.each<[TrainRequest["task"], string, string]>([
  [{}, "classes", "acc"],
  [{ target: "stars" }, "classes", "acc"],
  [{ target: ["spam"] }, "classes", "acc"],
  [{ target: "venue" }, "classes", "acc"],
  [{ target: "price", kind: "node-classification" }, "classes", "acc"],
  [{ target: "tags" }, "labels", "acc"],
  [{ target: "marks", metric: "macro_f1" }, "labels", "macro_f1"],
  [{ target: ["spam", "bot"] }, "labels", "acc"],
  [{ target: "price" }, "values", "rmse"],
  [{ target: "views", metric: "r2" }, "values", "r2"],
  [{ target: "salary" }, "values", "rmse"],
  [{ target: "age" }, "values", "rmse"],
  [{ target: "venue", kind: "node-regression" }, "values", "rmse"],
  [{ target: ["spam", "stars"] }, "values", "loss"],
])("takes %j as %s, judged by %s", (request, expected, metric) => {
  const task = resolveTask(request);
  const single = task.kind === "node-regression" ? "values" : "classes";
  expect([isMultiLabel(task, nodes) ? "labels" : single, task.metric]).toEqual([expected, metric]);
  expect(resolveTask(task)).toEqual(task);
});

it.each<[TrainRequest["task"], string, string]>([
  [{ metric: "mae" }, "unusable-metric", "acc, macro_f1, ap, auc, loss"],
  [{ target: "price", metric: "acc" }, "unusable-metric", "mae, rmse, r2, loss"],
  [{ kind: "node-regression" }, "unusable-target", '"label" holds text'],
  [{ target: ["spam", "tags"] }, "unusable-target", '"tags" holds text'],
  [{ target: ["spam", "stars"], kind: "node-classification" }, "unusable-target", "other than 0 and 1"],
  [{ target: "tag" }, "unusable-target", "1 distinct labels"],
  [{ target: "words" }, "unusable-target", "100000 × 10000"],
])("refuses %j with %s", (request, code, words) => {
  expect(() => resolveTask(request)).toThrow(
    expect.objectContaining({ code, message: expect.stringContaining(words) }),
  );
});

it("counts the fullest target's nodes, and keeps every target out of the features", () => {
  const task = resolveTask({ target: ["bot", "spam"] });
  expect(labelledCount(task, nodes)).toBe(99_990);
  expect(resolveFeatures({ scaling: "none" }, report, task).columns).toEqual([
    "marks",
    "words",
    "price",
    "stars",
    "views",
  ]);
  expect(() => resolveFeatures({ columns: ["spam"] }, report, task)).toThrow('"spam" is the target');
});
