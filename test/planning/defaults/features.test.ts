import { expect, it } from "vitest";
import { featureWarnings } from "../../../src/engine/tasks/feature-defaults.js";
import { resolveTrainSpec } from "../../../src/planning/train.js";
import type { TrainRequest } from "../../../src/spec/job-request.js";
import type { ColumnReport } from "../../../src/spec/report.js";
import { column, factsOf, LABEL } from "./reports.js";

type Features = TrainRequest["features"];

const specOf = (features: Features, columns: ColumnReport[]) =>
  resolveTrainSpec({ dataset: "papers", features }, factsOf({ columns })).spec;
const AGE = column("age");

it.each<[Features, ColumnReport[], object]>([
  [undefined, [LABEL], { columns: [], embedding: 64 }],
  [{ embedding: 8 }, [LABEL], { columns: [], embedding: 8 }],
  [{ columns: [] }, [LABEL, AGE], { columns: [], embedding: 64 }],
  [undefined, [LABEL, AGE], { columns: ["age"] }],
])("learns embeddings only without columns, given %j", (request, columns, expected) => {
  const { features } = specOf(request, columns);
  expect(features).toStrictEqual({ ...expected, scaling: "auto" });
  expect(specOf(features, columns).features).toStrictEqual(features);
});

it.each<Features>([{ embedding: 8 }, { embedding: 8, columns: ["age"] }])("takes %j beside a column", (request) => {
  expect(specOf(request, [LABEL, AGE]).features).toMatchObject({ columns: [AGE.name], ...request.features });
});

it("warns of the useless columns that the default leaves out", () => {
  const warningsOf = (request: Features, categories: string) => {
    const columns = [
      LABEL,
      AGE,
      ...[...categories].map((name) => column(name, { type: "category", useless: "id-like" })),
    ];
    return featureWarnings(request, factsOf({ columns }).report, specOf(request, columns).task);
  };
  expect(warningsOf(undefined, "ab")).toEqual([expect.stringContaining('features: "a" (id-like), "b" (id-like). ')]);
  expect(warningsOf({}, "abcdefg")).toEqual([expect.stringContaining('"e" (id-like) and 2 more. ')]);
  expect(warningsOf({ columns: ["age"] }, "ab")).toEqual([]);
  expect(warningsOf(undefined, "")).toEqual([]);
});

it("refuses thousands of rare values where PNA would square them", () => {
  const facts = factsOf({ columns: [LABEL, column("shop", { type: "category", distinct: 2100 })] });
  const plan = (categories: number, residual: boolean) => () =>
    resolveTrainSpec({ dataset: "papers", features: { categories }, model: { kind: "pna", residual } }, facts);
  expect(plan(5000, false)).toThrow("features.categories adds up to 2000 inputs");
  expect(plan(5000, true)).not.toThrow();
  expect(plan(500, false)).not.toThrow();
});
