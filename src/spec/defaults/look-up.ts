// Finds what a request names in a dataset's report, or refuses the request.

import { findNamed } from "../by-name.js";
import { nearestName } from "../nearest.js";
import { unworkable } from "../problem.js";
import type { ColumnReport, DatasetReport, NodeTypeReport, RelationReport } from "../report.js";

export interface DatasetFacts {
  id: string;
  name: string;
  report: DatasetReport;
}

export function findNodeType(report: DatasetReport, name: string | undefined, pointer: string): NodeTypeReport {
  const { nodeTypes } = report;
  const found =
    name === undefined
      ? (nodeTypes.find(({ label }) => label !== undefined) ?? nodeTypes.find(({ labels }) => labels) ?? nodeTypes[0])
      : nodeTypes.find((type) => type.name === name);
  if (found) return found;
  const known = nodeTypes.map((type) => `"${type.name}"`).join(", ");
  throw unworkable("unknown-node-type", pointer, `The dataset has no node type "${name}". It has ${known}.`);
}

export function findColumn(nodes: NodeTypeReport, name: string, pointer: string): ColumnReport {
  const found = findNamed(nodes.columns, name);
  if (found) return found;
  const nearest = nearestName(
    name,
    nodes.columns.map((column) => column.name),
  );
  const hint = nearest === undefined ? "Upload a nodes table that has it." : `The nearest is "${nearest}".`;
  throw unworkable("unknown-column", pointer, `The dataset's nodes have no column "${name}". ${hint}`);
}

export const isNumeric = ({ type }: Pick<ColumnReport, "type">): boolean => type === "number" || type === "vector";

type Named = Pick<RelationReport, "src" | "name" | "dst" | "reverse">;

export const tripleOf = ({ src, name, dst }: Named): string[] => [src, name, dst];

export const isRelation = (relation: Named, triple: string[]): boolean =>
  tripleOf(relation).every((part, i) => part === triple[i]);

export const isSymmetric = ({ src, name, dst, reverse }: Named): boolean => src === dst && reverse === name;

/** Without a name, the largest that was uploaded. */
export function findRelation(
  { relations }: DatasetReport,
  triple?: string[],
  pointer = "/task/relation",
): RelationReport {
  const found = triple
    ? relations.find((relation) => isRelation(relation, triple))
    : relations.filter(({ added }) => !added).toSorted((a, b) => b.count - a.count)[0];
  if (found) return found;
  if (relations.length === 0)
    throw unworkable("task-mismatch", pointer, "The dataset has no edges to predict. Name a graph.");
  const known = relations.map((relation) => JSON.stringify(tripleOf(relation))).join(", ");
  throw unworkable(
    "unknown-relation",
    pointer,
    `The dataset has no relation ${JSON.stringify(triple)}. It has ${known}.`,
  );
}
