import type { DatasetFacts } from "../../../src/spec/defaults/look-up.js";
import type { ColumnReport, NodeTypeReport } from "../../../src/spec/report.js";

export const column = (name: string, fields: Partial<ColumnReport> = {}): ColumnReport => ({
  name,
  type: "number",
  width: 1,
  missing: 0,
  ...fields,
});

export const LABEL = column("label", { type: "category", distinct: 7 });

/** A dataset of Cora's size, unless `nodes` says otherwise. */
export function factsOf(nodes: Partial<NodeTypeReport> = {}): DatasetFacts {
  const columns = [
    column("age"),
    LABEL,
    column("words", { type: "vector", width: 1433 }),
    column("city", { type: "category", distinct: 3 }),
  ];
  const split = { train: 140, val: 500, test: 1000 };
  const nodeTypes = [{ name: "node", count: 2708, label: "label", split, columns, ...nodes }];
  return { id: "ds_1", name: "papers", report: { nodeTypes, relations: [], files: [] } };
}
