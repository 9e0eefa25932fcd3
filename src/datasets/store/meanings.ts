// The engine reads a dataset's folder and not its report, so what the import found out about columns is kept in both.
import { findNamed } from "../../spec/by-name.js";
import type { ColumnReport, DatasetReport } from "../../spec/report.js";
import type { StoredColumns, StoredGraph } from "./manifest.js";

function withTypes<T extends StoredColumns>(stored: T, columns: ColumnReport[]): T {
  const categories = stored.categories.map((category) => {
    const type = findNamed(columns, category.name)?.type;
    return { ...category, holds: type === "boolean" || type === "text" ? type : undefined };
  });
  return { ...stored, categories };
}

export const withMeanings = (graph: StoredGraph, report: DatasetReport): StoredGraph => ({
  ...graph,
  nodeTypes: graph.nodeTypes.map((nodes, t) => {
    const { columns, time, labels } = report.nodeTypes[t];
    return {
      ...withTypes(nodes, columns),
      time,
      labels: nodes.labels && withTypes(nodes.labels, labels?.columns ?? []),
    };
  }),
  relations: graph.relations.map((relation, r) => ({
    ...withTypes(relation, report.relations[r].columns),
    weight: report.relations[r].weight,
    time: report.relations[r].time,
  })),
});
