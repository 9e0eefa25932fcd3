import type { TrainRequest } from "../job-request.js";
import type { TaskSpec } from "../job-spec.js";
import { nearestName } from "../nearest.js";
import { unworkable } from "../problem.js";
import type { ColumnReport, DatasetReport, NodeTypeReport } from "../report.js";

export interface DatasetFacts {
  id: string;
  name: string;
  report: DatasetReport;
}

export const MAX_CLASSES = 100_000;

export function findNodeType(report: DatasetReport, name: string | undefined, pointer: string): NodeTypeReport {
  const { nodeTypes } = report;
  const found =
    name === undefined
      ? (nodeTypes.find(({ label }) => label !== undefined) ?? nodeTypes[0])
      : nodeTypes.find((type) => type.name === name);
  if (found) return found;
  const known = nodeTypes.map((type) => `"${type.name}"`).join(", ");
  throw unworkable("unknown-node-type", pointer, `The dataset has no node type "${name}". It has ${known}.`);
}

export function findColumn(nodes: NodeTypeReport, name: string, pointer: string): ColumnReport {
  const found = nodes.columns.find((column) => column.name === name);
  if (found) return found;
  const nearest = nearestName(
    name,
    nodes.columns.map((column) => column.name),
  );
  const hint = nearest === undefined ? "Upload a nodes table that has it." : `The nearest is "${nearest}".`;
  throw unworkable("unknown-column", pointer, `The dataset's nodes have no column "${name}". ${hint}`);
}

export function resolveTask(request: TrainRequest["task"] = {}, nodes: NodeTypeReport): TaskSpec {
  const refuse = (code: string, detail: string): Error => unworkable(code, "/task/target", detail);
  const target = request.target ?? nodes.label;
  if (target === undefined) {
    throw refuse("no-target", 'The nodes have no column called "label". Name the one to predict in task.target.');
  }
  const column = findColumn(nodes, target, "/task/target");
  if (column.missing === nodes.count) {
    throw refuse("no-labels", `Column "${target}" is blank for every node. Label some nodes, or name another column.`);
  }
  if (column.type === "vector") {
    throw refuse(
      "unusable-target",
      `Column "${target}" holds ${column.width} values a node. Name one that holds a class.`,
    );
  }
  if (column.distinct !== undefined && (column.distinct < 2 || column.distinct > MAX_CLASSES)) {
    const detail = `Column "${target}" has ${column.distinct} distinct values; classification takes 2 to ${MAX_CLASSES}.`;
    throw refuse("unusable-target", `${detail} Name another column in task.target.`);
  }
  return { kind: "node-classification", metric: "acc", ...request, target, nodeType: nodes.name };
}
