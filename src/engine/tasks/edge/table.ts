// A relation's edges as a table of examples.

import { SPLIT_NAMES } from "../../../spec/cells.js";
import { findRelation, isRelation } from "../../../spec/defaults/look-up.js";
import type { SplitName } from "../../../spec/defaults/split.js";
import { refuseSplit, resolveSplit } from "../../../spec/defaults/split.js";
import type { TrainRequest } from "../../../spec/job-request.js";
import type { SplitSpec } from "../../../spec/job-spec.js";
import type { ColumnReport, DatasetReport, NodeTypeReport, RelationReport } from "../../../spec/report.js";
import type { ColumnTask, TaskRequest } from "../../../spec/requests/task.js";
import {
  REGRESSION_OPTIONS,
  RELATION_OPTIONS,
  SHARED_TASK_OPTIONS,
  TARGET_OPTIONS,
  TIME_OPTIONS,
} from "../../../spec/requests/task.js";
import { sum } from "../../../spec/sums.js";
import { rowsUpTo } from "../../graph/block.js";
import { readCells } from "../../graph/columns/cells.js";
import type { GraphData, NodeSet, Relation } from "../../graph/data.js";
import { SPLIT_CODES } from "../../graph/data.js";
import { pairsOf } from "../../graph/pairs.js";
import type { StoredRelation } from "../../graph/whole.js";
import { wholeGraph } from "../../graph/whole.js";
import { mostSeen } from "../../splits/earlier-parts.js";
import { findPair } from "../../splits/links.js";
import type { Split } from "../../splits/nodes.js";
import { partsOfNodes, splitNodes } from "../../splits/nodes.js";
import { labelledCount } from "../../targets/defaults.js";
import { isRegressionLoss } from "../../targets/loss-defaults.js";

const isSplitColumn = ({ name, type }: ColumnReport): boolean => type === "category" && name.toLowerCase() === "split";
const partNamed = (cell: string): "none" | SplitName | undefined => SPLIT_NAMES.get(cell.trim().toLowerCase());

const holds = ({ columns }: { columns: ColumnReport[] }, name: string): boolean =>
  columns.some((column) => column.name === name);

/** The relation that a request means: the one that it names, or else the largest upload that has its target. */
export function relationFor({ relation, target }: TaskRequest, report: DatasetReport): RelationReport | undefined {
  if (relation) return findRelation(report, relation);
  const [column] = [target ?? []].flat();
  const having = report.relations.filter(
    (known) => !known.added && (column === undefined ? known.label !== undefined : holds(known, column)),
  );
  return having.toSorted((a, b) => b.count - a.count)[0];
}

/** Whether a request that names no kind means edges. A node's column of the same name comes first. */
export function claimsEdges(request: TaskRequest, report: DatasetReport): boolean {
  const [column] = [request.target ?? []].flat();
  if (request.relation) return column !== undefined;
  const isTarget = (table: Pick<NodeTypeReport, "label" | "columns">): boolean =>
    column === undefined ? table.label !== undefined : holds(table, column);
  const ofNodes = report.nodeTypes.some(
    (nodes) => isTarget(nodes) || (nodes.labels && (column === undefined || isTarget(nodes.labels))),
  );
  const ofOthers = Object.keys(request).some((option) => !(option in SHARED_TASK_OPTIONS || option in EDGE_OPTIONS));
  const ofLinks = request.loss !== undefined && !isRegressionLoss(request.loss);
  return !ofNodes && !ofOthers && !ofLinks && relationFor(request, report) !== undefined;
}

export const EDGE_OPTIONS = { ...RELATION_OPTIONS, ...TARGET_OPTIONS, ...REGRESSION_OPTIONS, ...TIME_OPTIONS };

/** With the sizes of the split that `splitColumn`, or by default a column called split, gives. */
export function edgesReport(relation: RelationReport, splitColumn?: string): NodeTypeReport & { splitColumn?: string } {
  const { src, count, label, time, columns } = relation;
  const marked = columns.find((column) =>
    splitColumn === undefined ? isSplitColumn(column) : column.name === splitColumn,
  );
  const sizeOf = (part: SplitName): number =>
    sum((marked?.classes ?? []).filter(({ value }) => partNamed(value) === part).map((found) => found.count));
  const split = marked && { train: sizeOf("train"), val: sizeOf("val"), test: sizeOf("test") };
  return { name: src, count, label, time, columns, split, splitColumn: marked?.name };
}

export function resolveEdgeSplit(
  request: TrainRequest["split"] = {},
  relation: RelationReport,
  task: ColumnTask,
  seed: number,
): { split: SplitSpec; trainCount: number } {
  const isGiven = request.kind === "given";
  const table = edgesReport(relation, isGiven ? request.column : undefined);
  const asked = isGiven ? { ...request, column: undefined } : request;
  const { split, trainCount } = resolveSplit(asked, table, labelledCount(task, table), seed, true, "edge");
  return { split: split.kind === "given" ? { ...split, column: table.splitColumn } : split, trainCount };
}

function givenCodes(table: NodeSet, column: string): Uint8Array {
  const { names, codes } = readCells(table, column);
  const parts = names.map(partNamed);
  if (parts.includes(undefined))
    throw refuseSplit(
      `The edge column "${column}" holds "${names[parts.indexOf(undefined)]}". A given split is marked train, val or test.`,
    );
  const splitCodes = parts.map((part) => SPLIT_CODES[part ?? "none"]);
  return new Uint8Array(codes.length).map((_, row) => (codes[row] < 0 ? SPLIT_CODES.none : splitCodes[codes[row]]));
}

/** At random, all the edges between two nodes fall in one part, since one may be a copy or the mirror image of another. */
export function splitEdges(
  table: NodeSet,
  edges: StoredRelation,
  strata: Int32Array,
  spec: SplitSpec,
  earlierParts?: Uint8Array,
  labelDelay = 0,
): Split {
  if (spec.kind === "given")
    return splitNodes({ ...table, split: givenCodes(table, spec.column ?? "split") }, strata, spec, undefined, "edge");
  if (spec.kind !== "random") return splitNodes(table, strata, spec, earlierParts, "edge", labelDelay);

  const { sources, destinations } = pairsOf(edges);
  const oneType = edges.src === edges.dst;
  const pairOf = sources.map((u, row) =>
    oneType && u > destinations[row] ? findPair(edges, destinations[row], u) : findPair(edges, u, destinations[row]),
  );
  // A pair goes by its first labelled row.
  const pairStrata = new Int32Array(strata.length).fill(-1);
  const earlier = earlierParts && new Uint8Array(strata.length);
  for (const [row, pair] of pairOf.entries()) {
    if (pairStrata[pair] < 0) pairStrata[pair] = strata[row];
    if (earlier) earlier[pair] = mostSeen(earlier[pair], earlierParts[row]);
  }
  const parts = partsOfNodes(splitNodes(table, pairStrata, spec, earlier, "edge"), table.count);
  const rowsIn = (name: SplitName): Int32Array =>
    rowsUpTo(table.count).filter((row) => strata[row] >= 0 && parts[pairOf[row]] === SPLIT_CODES[name]);
  return { train: rowsIn("train"), val: rowsIn("val"), test: rowsIn("test") };
}

/** A lone relation may go by another name in each dataset. */
export function storedEdges(data: GraphData, triple: string[] = []): { relation: Relation; edges: StoredRelation } {
  const r = data.relations.length === 1 ? 0 : data.relations.findIndex((relation) => isRelation(relation, triple));
  return { relation: data.relations[r], edges: wholeGraph(data).relations[r] };
}
